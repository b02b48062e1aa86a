"""Cross-validation on the data's own homology partitions."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import torch

from tsignal_plugin.errors import ChoiceError, InputError
from tsignal_plugin.labels import ORGANISMS
from tsignal_plugin.model.store import CONFIG, read_config
from tsignal_plugin.outputs import open_outputs
from tsignal_plugin.predictor import Predictor
from tsignal_plugin.reading.labelled import Record
from tsignal_plugin.reading.protein import Protein
from tsignal_plugin.reading.text import open_text
from tsignal_plugin.training.job import Job
from tsignal_plugin.training.run import train
from tsignal_plugin.training.teach import use_feature_cache
from tsignal_plugin.writers import COLUMNS, table_row

log = logging.getLogger(__name__)

CALLS = "calls.tsv.gz"


def fold_folder(root: str | Path, partition: str) -> Path:
    return Path(root) / f"fold-{quote(partition, safe='')}"


def _fair(root: str | None, partition: str) -> str | None:
    """The fold of another cross-validation that has not seen this partition."""
    if root is None:
        return None
    folder = fold_folder(root, partition)
    if partition in read_config(folder / CONFIG).partitions:
        raise InputError(f"{folder}: this model was trained on partition {partition}, the test")
    return str(folder)


def write_calls(
    predictor: Predictor, records: Sequence[Record], path: Path, cache: Path, unknown: bool = False
) -> None:
    """Predict labelled records as a user would: each with its own group, or all as `unknown`."""
    rows = {}
    for organism in ORGANISMS:
        group = [r for r in records if ("unknown" if unknown else r.organism) == organism]
        proteins = [Protein(record.id, record.id, record.sequence) for record in group]
        heads = [protein.head for protein in proteins]
        settled = predictor.model.settle(heads, organism) if predictor.screen else {}
        if predictor.run.precision != "fp32":
            use_feature_cache(predictor.model, set(heads) - set(settled), cache)
        for record, result in zip(group, predictor.results(proteins, organism), strict=True):
            rows[record] = table_row(result.prediction)
    with open_outputs([str(path)], []) as (file,):
        print(*COLUMNS, sep="\t", file=file)
        file.writelines(rows[record] + "\n" for record in records)


def merge_calls(tables: Sequence[Path], path: Path) -> None:
    with open_outputs([str(path)], []) as (merged,):
        print(*COLUMNS, sep="\t", file=merged)
        for table in tables:
            with open_text(table) as file:
                rows = file.readlines()[1:]
            merged.writelines(rows)


def crossval(job: Job, only: Sequence[str] | None, test_folds: bool) -> None:
    partitions = sorted({record.partition for record in job.records})
    if len(partitions) < 2:
        raise InputError("cross-validation needs records in at least two partitions")
    for partition in only or ():
        if partition not in partitions:
            raise ChoiceError("partition", partition, partitions)
    for partition in only or partitions:
        log.info("holding out partition %s", partition)
        test = [record for record in job.records if record.partition == partition]
        unseen = {record.sequence for record in test}
        fold = replace(
            job,
            records=[record for record in job.records if record.sequence not in unseen],
            teacher=_fair(job.teacher, partition),
            join=_fair(job.join, partition),
            folder=fold_folder(job.folder, partition),
        )
        train(fold)
        (fold.folder / CALLS).unlink(missing_ok=True)  # the model may have changed
        if not test_folds:
            continue
        predictor = Predictor(
            fold.folder,
            device=job.device,
            threads=torch.get_num_threads(),
            cache=job.registry.cache,
            registry=job.registry.site,
        )
        write_calls(predictor, test, fold.folder / CALLS, job.registry.cache)

    tables = [fold_folder(job.folder, partition) / CALLS for partition in partitions]
    if all(table.exists() for table in tables):
        merge_calls(tables, job.folder / CALLS)
        log.info("every fold is done; score %s with `tsignal evaluate`", job.folder / CALLS)

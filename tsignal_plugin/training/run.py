"""One training run, from records to a model folder."""

import logging

from tsignal_plugin import __version__
from tsignal_plugin.errors import InputError
from tsignal_plugin.model.interface import Model
from tsignal_plugin.model.store import CARD, CONFIG, read_config, save_model
from tsignal_plugin.training.data import distinct
from tsignal_plugin.training.job import Job, claim_folder
from tsignal_plugin.training.recipe import NNRecipe, Recipe
from tsignal_plugin.training.signalp3_hmm import train_hmm
from tsignal_plugin.training.signalp3_nn import train_nn
from tsignal_plugin.training.tsignal import train_tsignal

log = logging.getLogger(__name__)


def _write_card(job: Job, scores: str) -> None:
    card = (
        f"# {job.folder.resolve().name}\n\n"
        f"Trained by tsignal {__version__} from {len(job.records):,} labelled proteins. "
        f"Add here where they came from,\nwho labelled them, and their terms.\n\n{scores}"
        f"## Recipe\n\n```json\n{job.recipe.model_dump_json(indent=2)}\n```\n"
    )
    if not (job.folder / CARD).exists():  # its owner may have added to it
        (job.folder / CARD).write_text(card, "utf-8")


def train(job: Job) -> None:
    recipe, scores = job.recipe, ""
    model: Model
    if isinstance(recipe, Recipe):
        model, validation = train_tsignal(job, recipe)
        log.info("validation: %s", validation)
        scores = f"Validation: {validation}\n\n"
    else:
        if job.teacher or job.join or job.unlabelled:
            raise InputError("--teacher, --join and --unlabelled are for TSignal's recipes only")
        records = [record for record in distinct(job.records) if record.kind in ("SP", "OTHER")]
        if len({record.kind for record in records}) < 2:
            raise InputError("SignalP 3.0 needs both SP and NO_SP records")
        claim_folder(job)  # it trains in a minute, so there is nothing to resume
        model = (
            train_nn(records, recipe)
            if isinstance(recipe, NNRecipe)
            else train_hmm(records, recipe)
        )

    partitions = {record.partition for record in job.records}
    for other in filter(None, (job.teacher, job.join)):
        partitions.update(read_config(job.registry.locate(other)[CONFIG]).partitions)
    model.config = model.config.model_copy(update={"partitions": tuple(sorted(partitions))})
    save_model(model, job.folder)
    _write_card(job, scores)
    log.info("saved %s", job.folder)

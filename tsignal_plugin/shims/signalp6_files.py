"""SignalP 6.0's output folder."""

import argparse
import json
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from textwrap import indent

from tsignal_plugin.errors import InputError
from tsignal_plugin.files import whole_file
from tsignal_plugin.labels import KINDS, WINDOW, Kind
from tsignal_plugin.outputs import open_outputs
from tsignal_plugin.prediction import Prediction, Result, Run, Site
from tsignal_plugin.reading.formats import read_inputs
from tsignal_plugin.regions import peptide_regions
from tsignal_plugin.shims.common import (
    FileNames,
    gff_row,
    load,
    mature_entry,
    peptide_row,
    save_plot,
    timestamp,
)

SOURCE = "SignalP-6.0"
FILES = (
    "prediction_results.txt",
    "processed_entries.fasta",
    "output.gff3",
    "region_output.gff3",
    "output.json",
)
PATHWAYS = {
    "SP": "Sec/SPI",
    "LIPO": "Sec/SPII",
    "TAT": "Tat/SPI",
    "TATLIPO": "Tat/SPII",
    "PILIN": "Sec/SPIII",
}
LONG_NAMES = {
    "OTHER": "Other",
    "SP": "Signal Peptide (Sec/SPI)",
    "LIPO": "Lipoprotein signal peptide (Sec/SPII)",
    "TAT": "TAT signal peptide (Tat/SPI)",
    "TATLIPO": "TAT Lipoprotein signal peptide (Tat/SPII)",
    "PILIN": "Pilin-like signal peptide (Sec/SPIII)",
}
PARTS = {
    "SP": "n h c",
    "LIPO": "n h cys",
    "TAT": "n RR h c",
    "TATLIPO": "n RR h cys",
    "PILIN": "P cons. h",
}
COLUMNS = [f"{PATHWAYS[kind]} {part}" for kind, parts in PARTS.items() for part in parts.split()]
# Each of our regions as SignalP's column and letter. It counts the lipobox with the h-region.
REGIONS = {
    "n-region": ("n", "N"),
    "h-region": ("h", "H"),
    "lipobox": ("h", "H"),
    "c-region": ("c", "C"),
    "lipid-modified cysteine": ("cys", "c"),
    "twin-arginine motif": ("RR", "R"),
}
IMAGES = {"png": ["png"], "eps": ["eps"], "all": ["png", "eps"]}


def _parts(sequence: str, kind: Kind, length: int) -> dict[int, tuple[str, str]]:
    """The column and letter of each position that a peptide of this length covers."""
    if kind == "PILIN":
        return dict.fromkeys(range(1, length + 1), ("P", "P"))
    regions = peptide_regions(sequence, kind, length)
    return {
        i: REGIONS[region.name] for region in regions for i in range(region.start, region.end + 1)
    }


def residue_table(prediction: Prediction, sequence: str) -> str:
    p = prediction
    sites = (
        [Site(signal_length=p.signal_length, probability=p.site_probability or 0)]
        if p.signal_length
        else []
    )
    readings = [
        (_parts(sequence, p.prediction, s.signal_length), s.probability)
        for s in (*sites, *p.alternative_sites)
    ]
    lines = [f"# Name={p.id}", "\t".join(["# pos", "aa", "label", "Other", *COLUMNS])]
    nothing = "\t0.000000" * len(COLUMNS)
    for position, residue in enumerate(sequence[:WINDOW], 1):
        if not readings:
            lines.append(f"{position}\t{residue}\tO\t{p.probability:.6f}{nothing}")
            continue
        values = dict.fromkeys(COLUMNS, 0.0)
        for parts, probability in readings:
            if position in parts:
                values[f"{PATHWAYS[p.prediction]} {parts[position][0]}"] += (
                    p.probability * probability
                )
        letter = readings[0][0].get(position, ("", "O"))[1]
        numbers = (f"{x:.6f}" for x in (max(0, 1 - sum(values.values())), *values.values()))
        lines.append("\t".join([str(position), residue, letter, *numbers]))
    return "\n".join(lines) + "\n"


def _region_rows(p: Prediction) -> str:
    lipobox = any(region.name == "lipobox" for region in p.regions)
    return "".join(
        gff_row(
            p.id,
            SOURCE,
            r.name,
            r.start,
            p.signal_length or 0 if lipobox and r.name == "h-region" else r.end,
        )
        for r in p.regions
        if r.name != "lipobox"
    )


def _own_files(result: Result, run: Run, stem: str, format: str) -> dict[str, str]:
    paths = dict.fromkeys(["Plot_eps", "Plot_png", "Plot_txt"], "")
    if format != "none":
        paths["Plot_txt"] = f"{stem}.txt"
        with whole_file(Path(paths["Plot_txt"])) as temporary:
            temporary.write_text(residue_table(result.prediction, result.protein.sequence), "utf-8")
    for image in IMAGES.get(format, ()):
        if save_plot(result, run, Path(f"{stem}.{image}")):
            paths[f"Plot_{image}"] = f"{stem}.{image}"
    return paths


def write_folder(arguments: argparse.Namespace, model: str | Path) -> None:
    organism = "other" if arguments.organism == "other" else "eukarya"
    kinds = KINDS if organism == "other" else KINDS[:2]
    proteins = read_inputs([arguments.fastafile])
    try:
        os.makedirs(arguments.output_dir, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{arguments.output_dir}: cannot make this folder: {error.strerror}"
        ) from error
    paths = [os.path.join(arguments.output_dir, name) for name in FILES]
    with (
        open_outputs(paths, [arguments.fastafile]) as (table, mature, gff, regions, summary),
        tempfile.TemporaryFile("w+", encoding="utf-8", dir=arguments.output_dir) as entries,
    ):
        predictor = load("SignalP 6.0", model, organism, arguments.torch_num_threads)
        headings = ["OTHER", *(f"{kind}({PATHWAYS[kind]})" for kind in kinds[1:])]
        print(f"# {SOURCE}\tOrganism: {organism.title()}\tTimestamp: {timestamp()}", file=table)
        print("# ID", "Prediction", *headings, "CS Position", sep="\t", file=table)
        for file in (gff, regions):
            print("## gff-version 3", file=file)

        names, seen = FileNames(), Counter[str]()
        for result in predictor.results(proteins, tracks=arguments.format in IMAGES):
            p, k = result.prediction, result.prediction.signal_length
            site = f"CS pos: {k}-{k + 1}. Pr: {p.site_probability:.4f}" if k else ""
            print(
                p.id,
                p.prediction,
                *(f"{p.probabilities[kind]:.6f}" for kind in kinds),
                site,
                sep="\t",
                file=table,
            )
            if k:
                mature.write(mature_entry(result))
                gff.write(peptide_row(p, SOURCE, p.probability))
                regions.write(_region_rows(p))
            stem = os.path.join(arguments.output_dir, f"output_{names.stem(p.id)}_plot")
            entry = {
                "Name": p.id,
                **_own_files(result, predictor.run, stem, arguments.format),
                "Prediction": LONG_NAMES[p.prediction],
                "Likelihood": [round(p.probabilities[kind], 4) for kind in kinds],
                "Protein_types": [LONG_NAMES[kind] for kind in kinds],
                "CS_pos": f"Cleavage site between pos. {k} and {k + 1}. Probability "
                f"{p.site_probability:.6f}"
                if k
                else "",
            }
            entries.write(",\n" if seen else "\n")
            seen[p.id] += 1
            key = p.id if seen[p.id] == 1 else f"{p.id} ({seen[p.id]})"  # no ID has a space
            entries.write(indent(f"{json.dumps(key)}: {json.dumps(entry, indent=2)}", " " * 4))

        # The count comes first in the file, so the entries have waited on disk.
        opening = {
            "INFO": {"failedjobs": 0, "size": seen.total()},
            **dict(zip(["CSV_FILE", "MATURE_FILE", "GFF_FILE"], paths, strict=False)),
            "ZIP_FILE": "",
        }
        closing = {
            "FORMAT": arguments.format,
            "ORG": organism,
            "MODE": arguments.mode,
            "REGION_GFF_FILE": paths[3],
        }
        summary.write(json.dumps(opening, indent=2).removesuffix("\n}") + ',\n  "SEQUENCES": {')
        entries.seek(0)
        shutil.copyfileobj(entries, summary)
        summary.write("\n  }," + json.dumps(closing, indent=2).removeprefix("{"))

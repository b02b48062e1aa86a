"""One self-contained HTML page for a run."""

import heapq
import json
from collections import Counter, defaultdict
from importlib.resources import files
from typing import Any

from tsignal_plugin.labels import WINDOW
from tsignal_plugin.prediction import Prediction
from tsignal_plugin.reading.protein import Protein
from tsignal_plugin.writers import Counts

MAX_ROWS = 50_000
LOGO = range(-15, 5)  # residues around the cut; 0 is the first of the mature protein


class Report(Counts):
    """The summaries count every protein. Past MAX_ROWS, the table drops OTHER rows first."""

    def start(self) -> str:
        self.lengths: dict[str, Counter[int]] = defaultdict(Counter)
        self.logos: dict[str, list[Counter[str]]] = defaultdict(lambda: [Counter() for _ in LOGO])
        self.rows: list[tuple[bool, int, str]] = []  # a heap, with the next to be dropped on top
        return super().start()

    def format(self, protein: Protein, prediction: Prediction) -> str:
        p, site = prediction, prediction.signal_length or 0
        if site:
            self.lengths[p.prediction][site] += 1
            for column, offset in zip(self.logos[p.prediction], LOGO, strict=True):
                if 0 <= site + offset < len(protein.sequence):
                    column[protein.sequence[site + offset]] += 1
        if site or len(self.rows) < MAX_ROWS:
            sites = [(site, p.site_probability or 0)] if site else []
            sites += [(other.signal_length, other.probability) for other in p.alternative_sites]
            row = [
                self.count,
                self.name(protein),
                protein.header.removeprefix(protein.id).strip()[:120],
                p.prediction,
                [round(value, 3) for value in p.probabilities.values()],
                [(length, round(value, 3)) for length, value in sites],
                [(region.name, region.start, region.end) for region in (*p.regions, *p.topology)],
                protein.sequence[:WINDOW],
                p.note,
            ]
            push = heapq.heappush if len(self.rows) < MAX_ROWS else heapq.heappushpop
            push(self.rows, (bool(site), -self.count, _script_safe(row)))
        return super().format(protein, prediction)

    def end(self) -> str:
        summary = {
            "run": self.provenance,
            "counts": self.kinds,
            "fragments": self.fragments,
            "lengths": self.lengths,
            "logos": self.logos,
            "logoStart": LOGO.start,
        }
        rows = ",\n".join(text for *_, text in sorted(self.rows, key=lambda row: -row[1]))
        page, script = (
            files("tsignal_plugin").joinpath(f"report.{x}").read_text("utf-8")
            for x in ("html", "js")
        )
        data = f'{{"summary":{_script_safe(summary)},"rows":[{rows}]}}'
        return page.replace("/*SCRIPT*/", script).replace("/*DATA*/", data)  # users' text last


def _script_safe(value: Any) -> str:
    """JSON that cannot close the script element which holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")

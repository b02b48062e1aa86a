"""`tsignal audit`."""

import argparse
import logging
from collections import Counter

from tsignal_plugin.cli.options import Commands, add_predictor, load_predictor

log = logging.getLogger(__name__)


def add_commands(commands: Commands) -> None:
    summary = "find doubtful signal peptide annotations and start codons"
    parser = commands.add_parser("audit", help=summary, description=summary.capitalize())
    parser.set_defaults(command=run_audit)
    parser.add_argument(
        "input",
        metavar="INPUT",
        help="Swiss-Prot text or three-line records; any other proteins get the start-codon "
        "check alone",
    )
    parser.add_argument(
        "-o", "--output", default="-", metavar="TABLE", help="default: standard output"
    )
    add_predictor(parser)


def run_audit(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from tsignal_plugin.audit import Finding, audit
    from tsignal_plugin.outputs import open_outputs
    from tsignal_plugin.reading.annotations import read_annotated
    from tsignal_plugin.reading.text import check_readable

    check_readable(arguments.input)
    checks: Counter[str] = Counter()
    flagged = []
    with open_outputs([arguments.output], [arguments.input]) as (table,):
        results = audit(load_predictor(arguments), read_annotated(arguments.input))
        print(*Finding._fields, sep="\t", file=table)
        for findings in tqdm(
            results, unit=" proteins", disable=table.isatty() or None, leave=False
        ):
            flagged.append(bool(findings))
            for finding in findings:
                checks[finding.check] += 1
                print(*finding, sep="\t", file=table)
    by_check = "".join(f"; {count} {check}" for check, count in checks.most_common())
    log.info("%d of %d proteins flagged%s", sum(flagged), len(flagged), by_check)

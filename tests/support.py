"""Sequences and helpers that the tests share."""

import csv
import hashlib
import io
import json
import random
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from Bio import SeqIO

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "proteins.faa"
DEFAULT = ROOT / "weights_registry" / "default"
TSIGNAL = str(Path(sys.executable).with_name("tsignal"))
KNOWN = {record.id: str(record.seq) for record in SeqIO.parse(EXAMPLE, "fasta")}
GOOD = KNOWN["P01308"][:54]  # preproinsulin, cut after residue 24
OMPA, LPP, TORA, PILIN, TRXA, ATPF = list(KNOWN.values())[1:]
RESIDUES = "ACDEFGHIKLMNPQRSTVWY"
AWKWARD_IDS = ["a/b", "a_b", "../x", "<b>x</b>", "a;b=c", "=1+1", '"q', "µ-toxin", "x" * 300]


def fasta(pairs):
    return "".join(f">{name}\n{sequence}\n" for name, sequence in pairs)


def rows(table):
    return list(csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE))


def mutants(count, changes=3, seed=0):
    """The known proteins with a few residues replaced, in several lengths."""
    generator = random.Random(seed)
    result = []
    for _ in range(count):
        residues = list(generator.choice(list(KNOWN.values()))[: generator.choice([50, 80, 80])])
        for position in generator.sample(range(1, 45), changes):
            residues[position] = generator.choice(RESIDUES)
        result.append("".join(residues))
    return result


@contextmanager
def serve(respond):
    """A server on loopback. Yields its URL and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            respond(self)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def send_default(handler, change=lambda data: data):
    """Answer with a file of the default model."""
    data = (DEFAULT / handler.path.lstrip("/")).read_bytes()
    handler.send_response(200)
    handler.send_header("Content-Length", str(len(data)))
    handler.end_headers()
    handler.wfile.write(change(data))


def site_registry(path, url, name="remote"):
    """A registry in which `name` is the default model, downloaded from `url`."""
    files = {
        file.name: {
            "size": file.stat().st_size,
            "sha256": hashlib.sha256(file.read_bytes()).hexdigest(),
            "url": f"{url}/{file.name}",
        }
        for file in sorted(DEFAULT.iterdir())
        if file.suffix != ".md"
    }
    path.write_text(json.dumps({"format_version": 1, "models": {name: {"files": files}}}))
    return path


def swissprot(accession, sequence, signal=None, lineage="Eukaryota; Metazoa"):
    feature = f"FT   SIGNAL          1..{signal}\n" if signal else ""
    return (
        f"ID   TEST_ENTRY              Reviewed;         {len(sequence)} AA.\n"
        f"AC   {accession};\nDE   RecName: Full=A test entry;\nOS   Some organism.\n"
        f"OC   {lineage}.\n{feature}"
        f"SQ   SEQUENCE   {len(sequence)} AA;  1000 MW;  0000000000000000 CRC64;\n"
        f"     {sequence}\n//\n"
    )

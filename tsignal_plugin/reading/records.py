"""Proteins from whatever a Python caller passes as `records`."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord

from tsignal_plugin.errors import InputError
from tsignal_plugin.reading.formats import from_seqrecord, read_proteins
from tsignal_plugin.reading.protein import Protein, clean, refuse_nucleotides

Sequence: TypeAlias = str | Seq | MutableSeq | SeqRecord
Records: TypeAlias = Sequence | Path | Mapping[str, Sequence] | Iterable[Sequence | Path]

# A folder, an underscore, or an extension. In an aligned sequence, gaps part capitals.
_FILE_NAME = re.compile(r".*[/\\_].*|.*\.[a-z][a-z0-9]{0,7}|.*[^.]\.(?:FA|FAA|FASTA|GBK?|TXT|GZ)")


def _is_file(item: object) -> bool:
    if isinstance(item, str):
        return len(item) < 4096 and (
            bool(_FILE_NAME.fullmatch(item)) or (not item.isalpha() and os.path.isfile(item))
        )
    return isinstance(item, os.PathLike)


def _protein(name: str, sequence: object) -> Protein:
    if isinstance(sequence, SeqRecord):
        sequence = sequence.seq
    if not isinstance(sequence, str | Seq | MutableSeq):
        raise InputError(f"record {name} is a {type(sequence).__name__}, not a sequence")
    if _is_file(sequence):
        raise InputError(f"record {name} is {sequence!r}, which is a file's name, not a sequence")
    return clean(name, name, str(sequence))


def _proteins(records: Records) -> Iterator[Protein]:
    if hasattr(records, "items"):  # a mapping, or a pandas Series
        yield from (_protein(str(name), sequence) for name, sequence in records.items())
        return
    items = (
        [records]
        if isinstance(records, str | Seq | MutableSeq | SeqRecord | os.PathLike)
        else records
    )
    for number, item in enumerate(items, 1):
        if isinstance(item, SeqRecord):
            yield from_seqrecord(item, number)
        elif _is_file(item):
            yield from read_proteins(Path(str(item)).expanduser())
        else:
            yield _protein(str(number), item)


def as_proteins(records: Records) -> Iterator[Protein]:
    return refuse_nucleotides(_proteins(records), "records")

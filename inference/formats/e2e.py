"""The E2E challenge's table: a record `mr`, as `name[Zizzi], area[riverside]`, and a text `ref`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from inference.errors import InputError
from inference.files import read_table
from inference.formats.records import opening

_HEADER = re.compile(r'(?im)(^|[,;\t|])[ "]*mr[ "]*([,;\t|]|\r?$)')
_FIELD = re.compile(r"\s*([^\[\],;]+?)\s*\[\s*([^\[\]]*?)\s*\]\s*[,;]?")
LONGEST_RECORD = 10_000  # Characters.


def looks_like_records(path: Path) -> bool:
    return any(map(_HEADER.search, opening(path).splitlines()[:50]))


def rows(path: Path, required: Sequence[str] = ()) -> Iterator[tuple[int, dict[str, str], str]]:
    """Each row's line, fields and text."""
    for line, cells in read_table(path, ["mr", *required]):
        if len(cells["mr"]) > LONGEST_RECORD:
            raise InputError(f"{path}, line {line}: mr is over {LONGEST_RECORD:,} characters.")
        fields: dict[str, str] = {}
        end, record = 0, " ".join(cells["mr"].split())
        while found := _FIELD.match(record, end):
            (name, value), end = found.groups(), found.end()
            if value:
                fields[name] = f"{fields[name]}, {value}" if name in fields else value
        if not fields or end < len(record):
            raise InputError(f"{path}, line {line}: write mr as name[Zizzi], area[riverside].")
        yield line, fields, " ".join(cells.get("ref", "").split())


def title_of(fields: dict[str, str]) -> str:
    return fields.get("name") or next(iter(fields.values()))


def sentences_of(fields: dict[str, str]) -> tuple[str, ...]:
    return tuple(f"{name}: {value}" for name, value in fields.items())

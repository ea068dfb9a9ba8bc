"""Files with a document in each row: JSON, CSV and Parquet."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError
from pydantic_core import from_json
lazy import pyarrow
lazy import pyarrow.parquet

from inference.errors import InputError
from inference.files import explain, open_seekable, read_lines, read_table, read_text
from inference.formats import e2e
from inference.knowledge.document import Document, Notes

_EXPECTED = {"revid", "wikipedia_id", "wikipedia_title"}  # From WikiExtractor and KILT.


class _Record(BaseModel, coerce_numbers_to_str=True):
    title: str = Field(pattern=r"\S", validation_alias=AliasChoices("title", "wikipedia_title"))
    text: str | list[str] | None = None
    id: str | None = Field(None, validation_alias=AliasChoices("id", "wikipedia_id"))
    url: str | None = None
    fields: dict[str, str | bool | None] | None = None


_KNOWN = {*_Record.model_fields, *_EXPECTED}


def _document(row: Any, path: Path, place: str, notes: Notes) -> Document:
    place = f"{path}, {place}"
    if not isinstance(row, dict):
        raise InputError(f'{place}: expected an object with "title" and "text".')
    if not _KNOWN.issuperset(row):
        row = {key.strip().lower(): value for key, value in row.items()}
        for key in sorted(row.keys() - _KNOWN):
            notes.say(f"{path}: {key!r} was not used. Only title, text, id, url and fields are.")
    try:
        record = _Record.model_validate(row)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["loc"][0] == "text":
            raise InputError(f"{place}: the text must be a string, or a list of them.") from None
        if problem["loc"] == ("title",) and not str(row.get("title") or "").strip():
            raise InputError(f"{place}: the title is missing or empty.") from None
        raise InputError(f"{place}: {explain(error)}") from None
    fields = {
        name: json.dumps(value) if isinstance(value, bool) else value
        for name, value in (record.fields or {}).items()
        if value is not None
    }
    if "text" not in row and not fields:
        raise InputError(f'{place}: there is no "text". The row has: {", ".join(row)}.')
    text = "\n".join(record.text) if isinstance(record.text, list) else record.text or ""
    if fields and not text.strip():
        text = "\n".join(f"{name}: {value}" for name, value in fields.items())
    url = record.url or ""
    extracted = "wikipedia.org/wiki?curid=" in url  # WikiExtractor's JSON.
    if extracted:
        text = text.removeprefix(f"{record.title}\n")
    return Document(record.title, text, record.id or "", url, fields, place, extracted)


def _read_json_lines(path: Path, notes: Notes) -> Iterator[Document]:
    for number, line in read_lines(path):
        try:
            row = from_json(line)
        except ValueError as error:
            cause = str(error).partition(" at line")[0]
            raise InputError(
                f"{path}, line {number}: not JSON ({cause}). Each line needs one whole object."
            ) from None
        yield _document(row, path, f"line {number}", notes)


def read_json(path: Path, notes: Notes) -> Iterator[Document]:
    """A row on each line, a list of rows, or one row. People give all three either suffix."""
    with closing(read_lines(path)) as lines:
        first = next(lines, (0, "{}"))[1].strip()
    if first not in ("[", "{") and not re.match(r"\[\s*(\{|\]$)", first):
        yield from _read_json_lines(path, notes)
        return
    try:
        rows = from_json(read_text(path))
    except ValueError as error:
        raise InputError(f"{path} is not JSON: {error}.") from None
    for number, row in enumerate(rows if isinstance(rows, list) else [rows], 1):
        yield _document(row, path, f"item {number}", notes)


def read_csv(path: Path, notes: Notes) -> Iterator[Document]:
    if e2e.looks_like_records(path):
        yield from _read_e2e(path, notes)
        return
    for number, cells in read_table(path, ["title", "text"]):
        row: dict[str, Any] = dict(cells)
        try:
            row["fields"] = from_json(cells.get("fields") or "null")
        except ValueError:
            raise InputError(f"{path}, line {number}: fields must be a JSON object.") from None
        yield _document(row, path, f"line {number}", notes)


def _read_e2e(path: Path, notes: Notes) -> Iterator[Document]:
    """A record is one passage, however many descriptions it has."""
    met = set()
    for line, fields, text in e2e.rows(path):
        if text:
            notes.say(f"{path}: each record was kept once. The texts in ref are for training only.")
        if (key := frozenset(fields.items())) not in met:
            met.add(key)
            yield _document(
                {"title": e2e.title_of(fields), "fields": fields}, path, f"line {line}", notes
            )


def read_parquet(path: Path, notes: Notes) -> Iterator[Document]:
    with open_seekable(path) as file:
        try:
            table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            batches = table.iter_batches(500, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
            for number, row in enumerate(rows, 1):
                document = _document(row, path, f"row {number}", notes)
                document.wikipedia = "wikipedia.org/wiki" in document.url
                yield document
        except pyarrow.ArrowException as error:
            raise InputError(f"Cannot read {path} as Parquet: {error}") from None

"""JSON records in and out, one at a time."""

import sqlite3
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

import ijson
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json
from xopen import xopen

from inference.errors import InputError
from inference.files import explain, open_text, read_lines

CHUNK = 1 << 16


def encode(value: Any) -> bytes:
    """In ASCII, no reader can take U+2028 for the end of a line, or need telling the encoding."""
    return to_json(value, ensure_ascii=True, inf_nan_mode="null")


def write_lines(out: Path, lines: Iterable[bytes]) -> None:
    with xopen(out, "wb", threads=0) as file:
        for line in lines:
            file.write(line + b"\n")


def opening(path: Path) -> str:
    """How the file starts, without white space in front."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} cannot be read twice. Save it as a file first.")
    with open_text(path) as file:
        return file.read(CHUNK).lstrip()


def records[T](
    path: Path, kind: type[T], extra: Literal["forbid"] | None = None
) -> Generator[tuple[str, T]]:
    """The records of JSON Lines, or of one JSON array, each with its place."""
    adapter, place = TypeAdapter(kind), str(path)
    try:
        if opening(path).startswith("["):
            for number, item in enumerate(_items(path), 1):
                place = f"{path}, dialogue {number}"
                yield place, adapter.validate_python(item, extra=extra)
        else:
            for number, line in read_lines(path):
                place = f"{path}, line {number}"
                yield place, adapter.validate_json(line, extra=extra)
    except ValidationError as error:
        broken = error.errors()[0]["type"] == "json_invalid"
        hint = ". The file must have one dialogue a line, or be one JSON array." * broken
        raise InputError(f"{place}: {explain(error)}{hint}") from None


def _items(path: Path) -> Iterator[Any]:
    found, count = ijson.sendable_list(), 0
    parser = ijson.items_coro(found, "item", use_float=True)
    with open_text(path) as file:
        try:
            while chunk := file.read(CHUNK):
                parser.send(chunk.encode())
                yield from found
                count += len(found)
                found.clear()
            parser.close()
        except (ijson.JSONError, UnicodeEncodeError) as error:
            cause = " ".join(str(error).split()[:30]).partition(" (right here)")[0]
            number = count + len(found) + 1
            raise InputError(f"{path}, dialogue {number}: this is not JSON ({cause}).") from None
    yield from found


def scratch(schema: str) -> closing[sqlite3.Connection]:
    """A database for what would not fit in memory. Its file is gone once it is closed."""
    database = sqlite3.connect("")
    database.executescript(f"PRAGMA journal_mode=OFF; PRAGMA cache_size=-20000; {schema}")
    return closing(database)

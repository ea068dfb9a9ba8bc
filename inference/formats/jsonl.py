"""Our own format: one dialogue a line, with nothing left out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, TypeAdapter, WithJsonSchema

from inference.dialogue import Dialogue
from inference.formats.export import Export
from inference.formats.records import records, write_lines

VERSION = 1
_DIALOGUE = TypeAdapter(Dialogue)
_FIELDS = [one.name for one in fields(Dialogue)]


def _known(version: int) -> int:
    if version != VERSION:
        raise ValueError(f"this wizardlab reads version {VERSION}. Upgrade it to read {version}")
    return version


@dataclass(frozen=True, slots=True)
class Line(Dialogue):
    """One dialogue, as a line of wizardlab's `jsonl` format holds it."""

    version: Annotated[int, AfterValidator(_known), WithJsonSchema({"const": VERSION})] = field(
        kw_only=True
    )


def schema() -> dict[str, Any]:
    draft = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": draft, **TypeAdapter(Line).json_schema(), "title": "wizardlab dialogue"}


def line(dialogue: Dialogue) -> bytes:
    return b'{"version":%d,%s' % (VERSION, _DIALOGUE.dump_json(dialogue, ensure_ascii=True)[1:])


def write(dialogues: Iterable[Dialogue], out: Path, export: Export) -> None:
    write_lines(out, map(line, dialogues))


def read(path: Path) -> Iterator[tuple[str, Dialogue]]:
    # A key that we do not know would be lost without a word.
    for place, found in records(path, Line, extra="forbid"):
        yield place, Dialogue(*(getattr(found, name) for name in _FIELDS))

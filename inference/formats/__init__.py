"""Dialogue file formats, one module each.

One that is written has `write(dialogues, out, export)`. One that cannot hold every dialogue has
`unfit(dialogue)`, which gives the reason. One that is read has `read(path)`, which yields each
dialogue with its place in the file, and `files(folder)` if it reads folders.
"""

import importlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Literal

from inference.dialogue import Dialogue
from inference.errors import InputError
from inference.formats.export import Export
lazy from inference.formats.checks import problem_of
lazy from inference.formats.output import drafted
lazy from inference.formats.recognising import recognise

# How much of the knowledge a writer looks at. Fetching no more saves most of an export's time.
Needs = Literal["texts", "picks", "panels"]


@dataclass(frozen=True)
class Format:
    summary: str
    folder: bool = False
    readable: bool = True
    writable: bool = True
    needs: Needs = "picks"


FORMATS = {
    "jsonl": Format("Everything, one dialogue a line", needs="panels"),
    "csv": Format("Tables of dialogues, turns, ratings and participants", folder=True),
    "wow": Format("The Wizard of Wikipedia folder, with its splits", folder=True, needs="panels"),
    "hf": Format("Parquet splits and a data card", folder=True, readable=False, needs="panels"),
    "messages": Format("Chat fine-tuning rows, with the knowledge"),
    "kilt": Format("A row for each Wizard turn, with provenance", readable=False),
    "parlai": Format("ParlAI conversations"),
    "acute": Format("ACUTE-Eval pairs of systems", readable=False, needs="texts"),
    "ubuntu": Format("Response pairs and 1-in-10 ranking rows", folder=True, needs="texts"),
    "irc": Format("A raw chat log", writable=False),
}
WRITERS = tuple(name for name in FORMATS if FORMATS[name].writable)
READERS = tuple(name for name in FORMATS if FORMATS[name].readable)


def _module(kind: str, known: Sequence[str]) -> ModuleType:
    if kind not in known:
        raise InputError(f"The format must be one of {', '.join(known)}, and not {kind!r}.")
    return importlib.import_module(f"{__name__}.{kind}")


def write(kind: str, dialogues: Iterable[Dialogue], out: Path, export: Export | None = None) -> int:
    """Returns how many were written. `export` has the options, and is told what was left out."""
    module, export = _module(kind, WRITERS), export or Export()
    taken = export.taking(dialogues, getattr(module, "unfit", lambda dialogue: None))
    with drafted(out, kind, folder=FORMATS[kind].folder, overwrite=export.overwrite) as draft:
        module.write(taken, draft, export)
    return export.counts["dialogues"]


def files(kind: str, paths: Sequence[Path]) -> list[Path]:
    """The files that `paths` stand for, each once."""
    module, found = _module(kind, READERS), []
    for path in paths:
        if not path.is_dir():
            found.append(path)
        elif not hasattr(module, "files"):
            raise InputError(f"{path} is a folder, and the format {kind} is a file.")
        elif inside := module.files(path):
            found += inside
        else:
            raise InputError(f"{path} holds no file of the format {kind}.")
    read_with = {side for path in found for side in getattr(module, "beside", lambda _: ())(path)}
    return [path for path in dict.fromkeys(found) if path not in read_with]


def read(path: str | os.PathLike[str], format: str | None = None) -> Iterator[Dialogue]:
    """The dialogues of a file or folder, one at a time. The format is recognised if not given."""
    kind = format or recognise(Path(path))
    for file in files(kind, [Path(path)]):
        for place, dialogue in _module(kind, READERS).read(file):
            if problem := problem_of(dialogue):
                raise InputError(f"{place}: {problem}.")
            yield dialogue

"""Telling which format a file or folder is in."""

import re
from contextlib import closing
from pathlib import Path
from typing import Any

from inference.disentangling.log import looks_like_a_log
from inference.errors import InputError
from inference.formats import READERS, files
from inference.formats.records import opening, records
from inference.formats.ubuntu_reader import RAW_LINE

# The first of these keys that a record has tells its format.
KEYS = {
    "seats": "jsonl",
    "chosen_topic": "wow",
    "dialog": "parlai",
    "messages": "messages",
    "conversations": "messages",
}


def recognise(path: Path) -> str:
    if kind := _of_folder(path) if path.is_dir() else _of_file(path):
        return kind
    raise InputError(f"{path} is in none of the formats that can be read: {', '.join(READERS)}.")


def _of_folder(folder: Path) -> str | None:
    for kind in ("wow", "ubuntu", "csv", "irc"):
        try:
            if _of_file(files(kind, [folder])[0]) == kind:
                return kind
        except InputError:
            continue
    return None


def _of_file(path: Path) -> str | None:
    if looks_like_a_log(path):
        return "irc"
    start = opening(path)
    if not start or re.fullmatch(r"\[\s*\]\s*", start):
        return "wow" if start else "jsonl"
    if start.startswith(("{", "[")):
        with closing(records(path, dict[str, Any])) as found:
            first = next(found)[1]
        return next((kind for key, kind in KEYS.items() if key in first), None)
    if "__eou__" in start or "__EOS__" in start or RAW_LINE.match(start):
        return "ubuntu"
    if re.match(r'"?context"?[,;\t]"?(utterance|response|ground)', start, re.IGNORECASE):
        return "ubuntu"
    return "csv" if re.search(r'(?im)(^|[,;\t|])[ "]*text[ "]*([,;\t|]|$)', start) else None

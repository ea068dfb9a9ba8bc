"""The real turns that the Wizard benchmarks share."""

import gzip
import json
import os
import sys
from pathlib import Path
from typing import Any

from inference.dialogue import Passage, Request

Row = dict[str, Any]


def data() -> Path:
    return Path(os.environ.get("WIZARDLAB_DATA") or sys.exit("Set WIZARDLAB_DATA."))


def rows(name: str) -> list[Row]:
    with gzip.open(data() / "wow" / f"{name}.jsonl.gz") as file:
        return [json.loads(line) for line in file]


def given_sentence(row: Row) -> Request:
    """A turn whose panel is the sentence that the person picked."""
    passages = (Passage("", (row["sentence"],)),) if row["sentence"] else ()
    return Request(turns=tuple(row["turns"]), passages=passages)

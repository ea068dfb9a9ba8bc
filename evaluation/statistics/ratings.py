"""Ratings, and reading them from a table that was collected anywhere."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from evaluation.statistics.scale import Scale
from inference.errors import InputError
from inference.files import read_table

NAMES = ("dialogue", "system", "rater", "measure")
MOST_SYSTEMS = 200  # Every pair is compared, so more means that the columns are mixed up.
DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Rating(NamedTuple):
    dialogue: str
    system: str
    rater: str
    measure: str
    score: float
    turn: str = ""  # Empty for a rating of the whole dialogue.


def read_ratings(path: Path, scale: Scale) -> tuple[list[Rating], list[str]]:
    """The file's ratings, and a note for each name that it spells in more than one way."""
    columns: dict[str, list[str]] = {name: [] for name in NAMES}
    scores, turns = [], []
    parsed: dict[str, float] = {}
    for line, row in read_table(path, (*NAMES, "score")):
        try:
            for name, column in columns.items():
                if not row[name]:
                    raise InputError(f"the {name} is empty.")
                column.append(row[name])
            if row["score"] not in parsed:
                parsed[row["score"]] = parse_score(row["score"], scale)
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        scores.append(parsed[row["score"]])
        turns.append(row.get("turn", ""))
    if not scores:
        raise InputError(f"{path} has a header, but no ratings.")

    notes = []
    for name in ("system", "rater", "measure"):
        if usual := _usual_spellings(columns[name]):
            columns[name] = [usual.get(cell, cell) for cell in columns[name]]
            odd, right = next(iter(usual.items()))
            more = f", and {len(usual) - 1} more likewise" if len(usual) > 1 else ""
            notes.append(f"The {name} {odd!r} was read as {right!r}{more}.")
    if (count := len(set(columns["system"]))) > MOST_SYSTEMS:
        raise InputError(
            f"{path} names {count:,} systems, and at most {MOST_SYSTEMS} can be compared. "
            "Check that the system column is the right one."
        )
    return list(map(Rating._make, zip(*columns.values(), scores, turns, strict=True))), notes


def parse_score(cell: str, scale: Scale) -> float:
    if not cell:
        raise InputError("the score is empty. Remove the row if no score was given.")
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").replace(",", ".")
    if not DECIMAL.fullmatch(text):
        raise InputError(f"the score {cell[:40]!r} is not a number.")
    if THOUSANDS.fullmatch(cell) and scale.low <= int(cell.replace(",", "")) <= scale.high:
        raise InputError(f"the score {cell} could be {text} or {cell.replace(',', '')}. Write one.")
    if not scale.low <= (score := float(text)) <= scale.high:
        raise InputError(
            f"the score {cell} is off the scale, {scale}. "
            "For another scale, give --scale, as in --scale 0-100."
        )
    return score


def _plain(name: str) -> str:
    visible = "".join(char for char in name if char.isprintable() or char.isspace())
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


def _usual_spellings(cells: Sequence[str]) -> dict[str, str]:
    """From each name that differs from a commoner one only in how it was typed, to that one."""
    commonest: dict[str, str] = {}
    usual = {
        cell: commonest.setdefault(_plain(cell), cell) for cell, _ in Counter(cells).most_common()
    }
    return {cell: spelling for cell, spelling in usual.items() if cell != spelling}

"""Reading a table of turns, with the tables of dialogues and ratings that stand beside it."""

import itertools
import marshal
import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from inference.dialogue import Dialogue, Rating, Seat, Turn
from inference.errors import InputError
from inference.files import read_table
from inference.formats.records import scratch
from inference.formats.tables import from_cell, moment, whole_number, yes_or_no
from inference.formats.turns import ROLES, Cast, from_particulars, grounding

TIMINGS = ("reply_ms", "typing_ms", "pick_ms", "panel_ms", "pasted_characters")
TURNS, DIALOGUES, RATINGS = "turns", "dialogues", "ratings"
REQUIRED = {DIALOGUES: ["dialogue"], TURNS: ["text"], RATINGS: ["dialogue", "measure", "score"]}
OTHER_NAMES = {
    "dialogue": ("dialogue_id", "dialog", "dialog_id", "conversation", "conversation_id"),
    "turn": ("turn_number", "turn_id", "turn_index"),
    "sent_at": ("timestamp",),
}
_SCHEMA = """
CREATE TABLE dialogue (name PRIMARY KEY);
CREATE TABLE row (dialogue, kind, line, cells, PRIMARY KEY (dialogue, kind, line)) WITHOUT ROWID;
"""

Row = dict[str, str]
Placed = tuple[str, Row]


def _tables(folder: Path) -> dict[str, Path]:
    found = (path for path in sorted(folder.iterdir(), reverse=True) if _is_table(path))
    return {path.name.lower().partition(".")[0]: path for path in found}


def _is_table(path: Path) -> bool:
    return bool(re.fullmatch(r"[^.~].*\.[ct]sv(\.(gz|bz2|xz))?", path.name, re.IGNORECASE))


def files(folder: Path) -> list[Path]:
    tables = _tables(folder)
    return [tables[TURNS]] if TURNS in tables else sorted(tables.values())


def beside(path: Path) -> list[Path]:
    """The other tables of an exported folder, if `path` is its table of turns."""
    if path.name.lower().partition(".")[0] != TURNS:
        return []
    tables = _tables(path.parent)
    return [tables[n] for n in (DIALOGUES, RATINGS, "comparisons", "participants") if n in tables]


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(f"{place}: {error}.") from None


def read(path: Path) -> Iterator[tuple[str, Dialogue]]:
    """Through a scratch database, since a spreadsheet may have sorted the rows in any order."""
    others = {side.name.lower().partition(".")[0]: side for side in beside(path)}
    paths = {kind: file for kind in REQUIRED if (file := (others | {TURNS: path}).get(kind))}
    with scratch(_SCHEMA) as rows:
        for kind, file in paths.items():
            _load(rows, kind, file)
        for (name,) in rows.execute("SELECT name FROM dialogue ORDER BY rowid"):
            found: dict[str, list[Placed]] = {kind: [] for kind in REQUIRED}
            query = "SELECT kind, line, cells FROM row WHERE dialogue = ? ORDER BY kind, line"
            for kind, line, cells in rows.execute(query, [name]):
                found[kind].append((f"{paths[kind]}, line {line}", marshal.loads(cells)))
            yield (found[TURNS] or found[DIALOGUES])[0][0], _dialogue(name, found)


def _load(rows: sqlite3.Connection, kind: str, path: Path) -> None:
    names: dict[str, str] = {}
    last = None
    for line, cells in read_table(path, REQUIRED[kind]):
        names = names or _names(path, list(cells))
        row = {names[name]: from_cell(cell) for name, cell in cells.items() if cell}
        if not (name := row.pop("dialogue", None)):
            raise InputError(f"{path}, line {line}: the column dialogue is empty.")
        if name.isdecimal():  # As typed with a Japanese keyboard, "１" is dialogue 1.
            name = unicodedata.normalize("NFKC", name)
        if name != last:
            added = rows.execute("INSERT OR IGNORE INTO dialogue VALUES (?)", [name]).rowcount
            if added and kind == RATINGS:
                raise InputError(f"{path}, line {line}: there is no dialogue {name[:80]!r}.")
        rows.execute("INSERT INTO row VALUES (?, ?, ?, ?)", (name, kind, line, marshal.dumps(row)))
        last = name


def _names(path: Path, header: list[str]) -> dict[str, str]:
    names = {name: re.sub(r"[ -]+", "_", name) for name in header}
    for ours, others in OTHER_NAMES.items():
        if ours not in names.values():
            names |= dict.fromkeys([key for key in names if names[key] in others][:1], ours)
    if "dialogue" not in names.values():
        has = ", ".join(header)[:200]
        raise InputError(f"{path}: the header has no column named dialogue. It has: {has}.")
    return names


def _in_order(rows: list[Placed]) -> tuple[list[Placed], dict[int, int]]:
    """The turns by their numbers if they have any, and the index that each number comes to."""
    if not any("turn" in row for _, row in rows):
        return rows, {number: number for number in range(len(rows))}
    numbered = []
    for place, row in rows:
        with _at(place):
            numbered.append((whole_number(row.pop("turn", ""), "turn"), place, row))
    numbered.sort(key=lambda one: one[0])  # Rows that share a number keep their order.
    indexes = {number: index for index, (number, _, _) in enumerate(numbered)}
    return [(place, row) for _, place, row in numbered], indexes


def _dialogue(name: str, found: dict[str, list[Placed]]) -> Dialogue:
    if len(found[DIALOGUES]) > 1:
        raise InputError(f"{found[DIALOGUES][1][0]}: the dialogue {name[:80]!r} is listed twice.")
    about_place, about = found[DIALOGUES][0] if found[DIALOGUES] else ("", {})
    rows, indexes = _in_order(found[TURNS])
    cast, turns, ratings = Cast(), [], []
    for (place, row), fallback in zip(rows, itertools.cycle(("speaker 1", "speaker 2"))):
        for key in ("topic", "system"):
            if key in row:
                about.setdefault(key, row.pop(key))
        with _at(place):
            turns.append(_turn(row, cast, fallback))
    for place, row in found[RATINGS]:
        with _at(place):
            ratings.append(_rating(row, indexes))
    fields: dict[str, Any] = from_particulars({**about, "id": name})
    fields |= {key: about.get(key, "") for key in ("study", "topic", "corpus")}
    if fields["ending"] == "running":
        fields["ending"] = None
    with _at(about_place):
        return Dialogue(
            **fields,
            seats=tuple(_judged(seat, about) for seat in cast.seats),
            turns=tuple(turns),
            ratings=tuple(ratings),
            ended_by=about.get("ended_by"),
            started_at=moment(about.get("started_at", "")),
            ended_at=moment(about.get("ended_at", "")),
            unseen=about.get("split", "").endswith("unseen"),
        )


def _turn(row: Row, cast: Cast, fallback: str) -> Turn:
    """Takes the cells that it knows out of `row`. The others are kept as extras."""
    role = row.pop("role", "")
    stand_in = yes_or_no(row.pop("stand_in", ""), "stand_in")
    name = row.pop("speaker", "") or role.lower() or fallback
    seat = cast.seat(name, ROLES.get(role.lower()), row.pop("model", None), stand_in)
    panel, pick = grounding(
        row.pop("title", None) if "sentence" in row else None, row.pop("sentence", None)
    )
    timings = {key: whole_number(row.pop(key), key) for key in TIMINGS if key in row}
    text, sent_at = row.pop("text", ""), moment(row.pop("sent_at", ""))
    flags = tuple(row.pop("flags", "").split())
    return Turn(seat, text, sent_at, panel, pick, timings, flags, dict(row))


def _rating(row: Row, indexes: dict[int, int]) -> Rating:
    turn = whole_number(row["turn"], "turn") if "turn" in row else None
    if turn is not None and turn not in indexes:
        raise ValueError(f"the dialogue has no turn {turn}")
    if "measure" not in row:
        raise ValueError("the column measure is empty")
    score = whole_number(row.get("score", ""), "score")
    return Rating(
        row.get("rater", ""), row["measure"], score, None if turn is None else indexes[turn]
    )


def _judged(seat: Seat, about: Row) -> Seat:
    """With what the table of dialogues says of whoever sat there."""
    if seat.name != about.get(seat.role or ""):
        return seat
    verdict: Any = about.get(f"{seat.role}_verdict", "").lower() or None
    if verdict not in (None, "approved", "rejected"):
        raise ValueError(f"the verdict {verdict[:40]!r} is neither approved nor rejected")
    asked = "may_release" in about and not seat.model
    return replace(
        seat,
        verdict=verdict,
        flags=tuple(about.get(f"{seat.role}_flags", "").split()),
        may_release=yes_or_no(about["may_release"], "may_release") if asked else None,
    )

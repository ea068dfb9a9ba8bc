"""ACUTE-Eval's pairings: for every two systems, their dialogues side by side."""

import itertools
import json
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from inference.dialogue import Dialogue
from inference.errors import InputError
from inference.formats.export import Export
from inference.formats.records import encode, scratch, write_lines
from inference.formats.turns import alternating, label, without_wizard

APPRENTICE = "human_evaluator"
MOST_SYSTEMS = 50

_SCHEMA = """
CREATE TABLE side (system, topic, drawn, dialogue);
CREATE INDEX by_topic ON side (system, topic, drawn);
"""
# The nth dialogue of a topic meets the other system's nth, and the rest meet in random order.
_PAIRS = """
WITH placed AS (
    SELECT rowid AS side, system = :b AS second, topic, drawn,
        row_number() OVER (PARTITION BY system, topic ORDER BY drawn) AS place
    FROM side WHERE system IN (:a, :b)
), met AS (
    SELECT max(side) FILTER (WHERE NOT second) AS one, max(side) FILTER (WHERE second) AS two,
        min(drawn) AS drawn
    FROM placed GROUP BY topic, place
), rest AS (
    SELECT one, two, row_number() OVER (PARTITION BY one IS NULL ORDER BY drawn) AS place
    FROM met WHERE one IS NULL OR two IS NULL
)
SELECT one, two FROM met WHERE one AND two
UNION ALL SELECT max(one), max(two) FROM rest GROUP BY place HAVING count(*) = 2
"""


def unfit(dialogue: Dialogue) -> str | None:
    if any(seat.left_at_turn is not None for seat in dialogue.seats):
        return "in which a stand-in took over"
    return without_wizard(dialogue)


def write(dialogues: Iterable[Dialogue], out: Path, export: Export) -> None:
    with scratch(_SCHEMA) as sides:
        sides.executemany(
            "INSERT INTO side VALUES (?, ?, ?, ?)", (_side(d, export) for d in dialogues)
        )
        systems = [name for (name,) in sides.execute("SELECT DISTINCT system FROM side ORDER BY 1")]
        if len(systems) > MOST_SYSTEMS:
            raise InputError(f"There are {len(systems):,} systems. Choose some with --system.")
        if len(systems) == 1:
            export.notes.append("There is one system, so its dialogues are paired as A and B.")
            sides.execute("UPDATE side SET system = system || ' ' || char(66 - rowid % 2)")
            systems = [f"{systems[0]} A", f"{systems[0]} B"]
        sides.execute("CREATE TABLE used (side INTEGER PRIMARY KEY)")
        write_lines(out, (encode(pair) for pair in _pairs(sides, systems)))
        (used,) = sides.execute("SELECT count(*) FROM used").fetchone()
    if alone := export.counts["dialogues"] - used:
        export.left_out["with no dialogue left to pair with"] = alone
        export.counts["dialogues"] = used


def _side(dialogue: Dialogue, export: Export) -> tuple[str, str, float, bytes]:
    turns = [(s.role == "wizard", s.turn.text, label(s.seat)) for s in alternating(dialogue)]
    system = dialogue.system or "unnamed"
    system += " (Wizard)" * (system == APPRENTICE)
    return system, dialogue.topic, export.draw("pair", dialogue.id), encode([dialogue.id, turns])


def _pairs(sides: sqlite3.Connection, systems: list[str]) -> Iterator[dict[str, Any]]:
    for names in itertools.combinations(systems, 2):
        for pair in sides.execute(_PAIRS, dict(zip("ab", names, strict=True))):
            ids, shown = [], []
            for name, side in zip(names, pair, strict=True):
                sides.execute("INSERT OR IGNORE INTO used VALUES (?)", [side])
                stored = sides.execute("SELECT dialogue FROM side WHERE rowid = ?", [side])
                dialogue, turns = json.loads(stored.fetchone()[0])
                acts = [
                    {"id": name if wizard else APPRENTICE, "text": text, **marks}
                    for wizard, text, marks in turns
                ]
                speakers = [name, APPRENTICE] if turns[0][0] else [APPRENTICE, name]
                ids.append(dialogue)
                shown.append({"speakers": speakers, "dialogue": acts})
            yield {
                "is_onboarding": False,
                "speakers_to_eval": names,
                "dialogue_ids": ids,
                "dialogue_dicts": shown,
            }

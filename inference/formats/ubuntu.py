"""The Ubuntu Dialogue Corpus's layouts: labelled pairs to train on, and 1-in-10 ranking rows.

Its readers take every column by position, so who said what is in a file of its own.
"""

import marshal
import random
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from inference.dialogue import Dialogue
from inference.formats.export import Export
from inference.formats.records import scratch
from inference.formats.tables import is_formula, table
from inference.formats.turns import alternating
from inference.formats.ubuntu_reader import CONTEXT, EOT, EOU, files, read

__all__ = ["files", "read", "unfit", "write"]

DISTRACTORS = 9
TRIES = 200
_RANKING = ("Context", "Ground Truth Utterance", *(f"Distractor_{n}" for n in range(DISTRACTORS)))
HEADERS = {"train": ("Context", "Utterance", "Label"), "valid": _RANKING, "test": _RANKING}
SOURCES = ("file", "row", "dialogue", "turn", "context_models", "response_models")
_SCHEMA = "CREATE TABLE dialogue (id, part, turns);" + "".join(
    f"CREATE TABLE {part} (text, model);" for part in HEADERS
)

Said = tuple[str, str]  # A turn's text, and its model or "-".


def unfit(dialogue: Dialogue) -> str | None:
    return "with fewer than three turns" if len(alternating(dialogue)) < 3 else None


def context_length(turns: int, chance: random.Random) -> int:
    """Lowe et al.'s draw, which makes a short context the likeliest."""
    longest = 10 * CONTEXT
    return min(turns - 1, longest // chance.randint(CONTEXT // 2, longest) + 1)


def write(dialogues: Iterable[Dialogue], out: Path, export: Export) -> None:
    with scratch(_SCHEMA) as stored, ExitStack() as stack:
        sizes = dict.fromkeys(HEADERS, 0)
        for dialogue in dialogues:
            part, turns = export.part_of(dialogue), _turns(dialogue)
            row = dialogue.id, part, marshal.dumps(turns)
            stored.execute("INSERT INTO dialogue VALUES (?, ?, ?)", row)
            stored.executemany(f"INSERT INTO {part} VALUES (?, ?)", turns)
            sizes[part] += len(turns)
        add = {
            part: stack.enter_context(table(out / f"{part}.csv", header, _cell, "utf-8"))
            for part, header in HEADERS.items()
        }
        add_source = stack.enter_context(table(out / "sources.csv", SOURCES))
        written = dict.fromkeys(HEADERS, 0)
        for name, part, packed in stored.execute("SELECT * FROM dialogue"):
            turns, before = marshal.loads(packed), written[part]
            chance = random.Random(export.draw("ubuntu", name))
            for number, replies, label in _examples(stored, sizes, part, turns, chance):
                context = turns[max(number - CONTEXT, 0) : number]
                joined = " ".join(f"{text} {EOT}" for text, _ in context)
                add[part]((joined, *(text for text, _ in replies), *label))
                written[part] += 1
                models = (" ".join(model for _, model in some) for some in (context, replies))
                add_source((f"{part}.csv", written[part], name, number, *models))
            if written[part] == before:
                export.left_out["with too few other replies to draw false ones from"] += 1
                export.counts["dialogues"] -= 1


def _cell(value: object) -> object:
    """A space keeps a spreadsheet from seeing a formula, and no tokeniser sees the space."""
    return f" {value}" if isinstance(value, str) and is_formula(value) else value


def _turns(dialogue: Dialogue) -> list[Said]:
    def marked(text: str) -> str:
        for mark in (EOU, EOT):  # Typed by a person, these would cut the turn.
            while mark in text:
                text = text.replace(mark, mark[1:-1])
        return " ".join(f"{' '.join(line.split())} {EOU}" for line in text.split("\n"))

    return [
        (marked(said.turn.text), "_".join((said.seat.model or "-").split()))
        for said in alternating(dialogue)
    ]


def _examples(
    stored: sqlite3.Connection,
    sizes: dict[str, int],
    part: str,
    turns: list[Said],
    chance: random.Random,
) -> Iterator[tuple[int, list[Said], tuple[int, ...]]]:
    """The index of the true reply, the replies to write, and their label if they have one."""

    def false(true: Said, count: int) -> list[Said]:
        found: dict[str, str] = {}
        # A small test split borrows from training, and never the other way round.
        for pool in dict.fromkeys((part, "train")):
            for _ in range(TRIES if sizes[pool] else 0):
                query = f"SELECT * FROM {pool} WHERE rowid = ?"
                text, model = stored.execute(query, [chance.randint(1, sizes[pool])]).fetchone()
                if text != true[0]:
                    found[text] = model
                if len(found) == count:
                    return list(found.items())
        return []

    if part == "train":
        for number in range(2, len(turns)):
            if wrong := false(turns[number], 1):
                yield number, [turns[number]], (1,)
                yield number, wrong, (0,)
    else:
        number = context_length(len(turns), chance)
        if wrong := false(turns[number], DISTRACTORS):
            yield number, [turns[number], *wrong], ()

"""The first half of an import: every file is read and checked into a scratch database.

The platform's database is not written, so a bad file leaves no trace and keeps no chat waiting.
"""

import hashlib
import marshal
import pickle
import re
import sqlite3
import uuid
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic_core import from_json, to_json

from inference import dialogue as plain
from wizard_app.studies.models import Study
from wizardlab.exchange.selecting import without_nul

SCHEMA = """
CREATE TABLE known (name PRIMARY KEY, content) WITHOUT ROWID;
CREATE TABLE copies (content PRIMARY KEY, count) WITHOUT ROWID;
CREATE TABLE passage (digest UNIQUE, title, sentences, source, fields);
CREATE TABLE dialogue (staged);
"""
DIGESTS_KEPT = 400_000
_NUL = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")


@dataclass
class Staged:
    """A dialogue's rows, as the values of columns. Seats and turns are named by their index."""

    dialogue: dict[str, Any]
    seats: list[dict[str, Any]]
    turns: list[tuple[Any, ...]]
    retrievals: list[tuple[Any, ...]]
    flags: list[tuple[int, int | None, str]]
    ratings: list[tuple[str, str, int, int | None]]


def name_hash(name: str) -> str:
    """The first half of `Dialogue.import_hash`. The second is a hash of what was said."""
    return hashlib.sha256(name.encode()).hexdigest()[:32]


def _utc(moment: datetime | None) -> datetime | None:
    return moment.replace(tzinfo=UTC) if moment and not moment.tzinfo else moment


class Stage:
    def __init__(self, database: sqlite3.Connection, study: Study | None) -> None:
        self.database = database
        self.counts: Counter[str] = Counter()
        self._digests_by_key: dict[bytes, str] = {}
        if study:
            held = study.dialogues.values_list("pk", "import_hash").iterator()
            known = ((h[:32], h[32:]) if h else (name_hash(str(pk)), None) for pk, h in held)
            database.executemany("INSERT OR IGNORE INTO known VALUES (?, ?)", known)

    def add(self, dialogues: Iterable[plain.Dialogue]) -> None:
        """Those of one file. Two that are alike in one file are two dialogues."""
        self.database.execute("DELETE FROM copies")
        for one in dialogues:
            said = to_json([one.topic, [turn.text for turn in one.turns]])
            content = hashlib.sha256(said).hexdigest()[:32]
            if name := self._free_name(without_nul(one.id), content):
                staged = self._staged(one, name, name_hash(name) + content)
                self.database.execute("INSERT INTO dialogue VALUES (?)", [pickle.dumps(staged)])
                self.counts[one.cohort] += 1
            self.counts["new" if name else "known"] += 1

    def _free_name(self, name: str, content: str) -> str | None:
        """The id to store it under, or None if the study has it."""
        execute = self.database.execute
        if not name:
            execute("INSERT OR IGNORE INTO copies VALUES (?, 0)", [content])
            execute("UPDATE copies SET count = count + 1 WHERE content = ?", [content])
            (copy,) = execute("SELECT count FROM copies WHERE content = ?", [content]).fetchone()
            name = str(uuid.uuid5(uuid.UUID(content), str(copy)))
        for candidate in (name, f"{name}-{content[:12]}"):
            key = name_hash(candidate)
            if execute("INSERT OR IGNORE INTO known VALUES (?, ?)", [key, content]).rowcount:
                self.counts["renamed"] += candidate != name
                return candidate
            # A dialogue that was held here has no hash, and is the one with this id.
            if execute("SELECT content FROM known WHERE name = ?", [key]).fetchone()[0] in (
                content,
                None,
            ):
                break
        return None

    def _text(self, text: str) -> str:
        if "\0" not in text:
            return text
        self.counts["nul"] += 1
        return without_nul(text)

    def _json(self, value: Any) -> str:
        text = to_json(value, inf_nan_mode="null").decode()
        if "\\u0000" in text:
            text, found = _NUL.subn("\\1\ufffd", text)
            self.counts["nul"] += found
        return text

    def _digest(self, passage: plain.Passage) -> str:
        """A passage comes many times, and this key costs far less than staging it again."""
        known, source = self._digests_by_key, passage.source
        parts = passage.title, passage.sentences, passage.fields, source.id, source.url
        key = hashlib.sha256(marshal.dumps((parts, source.offsets), 2)).digest()
        if (digest := known.get(key)) is None:
            if len(known) == DIGESTS_KEPT:
                known.clear()
            digest = known[key] = self._passage(passage)
        return digest

    def _passage(self, passage: plain.Passage) -> str:
        digest, source = passage.digest(), passage.source
        where = {"id": source.id, "url": source.url, "offsets": source.offsets}
        columns = map(self._json, (passage.sentences, where, passage.fields))
        row = digest, self._text(passage.title), *columns
        self.database.execute("INSERT OR IGNORE INTO passage VALUES (?, ?, ?, ?, ?)", row)
        return digest

    def _staged(self, one: plain.Dialogue, name: str, import_hash: str) -> Staged:
        text, turns = self._text, list(enumerate(one.turns))
        wizards = (s for s, role in zip(one.seats, one.roles, strict=True) if role == "wizard")
        kept = {
            **{key: getattr(one, key) for key in ("study", "corpus", "unseen", "split", "extra")},
            "id": name,
            "system": one.system or next((seat.model for seat in wizards), None) or "",
            "timed": one.started_at is not None,
            "comparisons": one.comparisons,
        }
        dialogue = {
            "cohort": one.cohort,
            "topic": text(one.topic),
            "topic_passage_id": one.topic_passage and self._digest(one.topic_passage),
            "offered_topics": self._json(one.offered_topics),
            "turn_count": len(turns),
            "ending": text(one.ending or ""),
            "ended_by": text(one.ended_by or ""),
            "started_at": _utc(one.started_at),
            "ended_at": _utc(one.ended_at),
            "import_hash": import_hash,
            "extra": self._json(kept),
        }
        panels = [*(turn.panel for turn in one.turns), one.unanswered_panel]
        return Staged(
            dialogue,
            [self._seat(seat) for seat in one.seats],
            [self._turn(number, turn) for number, turn in turns],
            [
                (number, group.reason, text(group.query), self._digests(group))
                for number, panel in enumerate(panels)
                for group in panel
            ],
            [(place, None, text(kind)) for place, s in enumerate(one.seats) for kind in s.flags]
            + [(turn.seat, number, text(kind)) for number, turn in turns for kind in turn.flags],
            [(text(r.rater), text(r.measure), r.score, r.turn) for r in one.ratings],
        )

    def _digests(self, group: plain.Retrieval) -> str:
        return to_json(list(map(self._digest, group.passages))).decode()

    def _seat(self, seat: plain.Seat) -> dict[str, Any]:
        kept: dict[str, Any] = {"kind": seat.kind, "may_release": seat.may_release}
        kept |= {key: v for key in ("consent", "answers", "extra") if (v := getattr(seat, key))}
        return {
            "role": seat.role or "",
            "name": self._text(seat.name),
            "stand_in": seat.stand_in,
            "left_at_turn": seat.left_at_turn,
            "verdict": seat.verdict or "",
            "extra": from_json(self._json(kept)),
        }

    def _turn(self, number: int, turn: plain.Turn) -> tuple[Any, ...]:
        pick = (turn.pick.passage, turn.pick.sentence) if turn.pick else (None, None)
        stored = self._text(turn.text), *pick, self._json(turn.timings), self._json(turn.extra)
        return turn.seat, _utc(turn.sent_at), number, *stored

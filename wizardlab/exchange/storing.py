"""The second half of an import: staged rows go into the database, a short transaction at a time."""

import itertools
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from evaluation.models import Assignment, Rating
from wizard_app.chat.models import Dialogue, Flag, Passage, Retrieval, Seat, State, Turn
from wizard_app.studies.models import Study
from wizardlab.exchange.panels import MOST_PARAMETERS
from wizardlab.exchange.staging import Staged

# In front of a dialogue's cohort until the whole import is stored. No page or export asks for it.
HIDDEN = "~"
# SQLite has one writer. One that waits may sleep 100 ms between tries, so the pause is longer.
HOLD_SECONDS, PAUSE_SECONDS = 0.3, 0.11

_TURN = "dialogue_id seat_id sent_at number text pick_passage pick_sentence timings extra".split()  # noqa: SIM905


def insert(
    model: type[Model], names: Sequence[str], rows: list[Sequence[Any]], otherwise: str = ""
) -> None:
    """Like `bulk_create` for values that are ready for the database, and several times as fast."""
    quote, meta = connection.ops.quote_name, model._meta
    rest = [f for f in meta.fields if f.attname not in names and f is not meta.auto_field]
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in rest]
    columns = [quote(name) for name in (*names, *(str(field.column) for field in rest))]
    head = f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)}) VALUES"
    marks, size = f"({', '.join(['%s'] * len(columns))})", MOST_PARAMETERS // len(columns)
    with connection.cursor() as cursor:
        for start in range(0, len(rows), size):
            some = rows[start : start + size]
            values = [value for row in some for value in (*row, *defaults)]
            cursor.execute(f"{head} {', '.join([marks] * len(some))} {otherwise}", values)


class Turns:
    """Transactions that take turns with the live chats."""

    def __init__(self) -> None:
        self.since = time.monotonic()

    @contextmanager
    def take(self) -> Iterator[None]:
        with transaction.atomic():
            yield
        if connection.vendor == "sqlite" and time.monotonic() - self.since > HOLD_SECONDS:
            time.sleep(PAUSE_SECONDS)
            self.since = time.monotonic()


def store_passages(rows: list[Sequence[Any]]) -> None:
    """Sorted, like a panel's, so that two transactions cannot deadlock."""
    names = "digest", "title", "sentences", "source", "fields"
    insert(Passage, names, sorted(rows, key=lambda row: row[0]), "ON CONFLICT DO NOTHING")


class Store:
    def __init__(self, study: Study) -> None:
        self.study, self.began = study, timezone.now()
        # Ids and times that rise keep a file's order, and let the indexes grow at one end.
        self._first = time.time_ns() << 64 | secrets.randbits(32) << 32
        self._numbers = itertools.count()

    def dialogues(self, batch: list[Staged]) -> None:
        moment = connection.ops.adapt_datetimefield_value
        numbers = [next(self._numbers) for _ in batch]
        ids = [UUID(int=self._first + number) for number in numbers]
        rows = [self._row(*one) for one in zip(batch, ids, numbers, strict=True)]
        insert(Dialogue, list(rows[0]), [list(row.values()) for row in rows])
        paired = list(zip(ids, batch, strict=True))
        seats = {pk: [Seat(dialogue_id=pk, **seat) for seat in one.seats] for pk, one in paired}
        Seat.objects.bulk_create(seat for some in seats.values() for seat in some)
        turns: list[Sequence[Any]] = []
        retrievals: list[Sequence[Any]] = []
        for pk, one in paired:
            key, places = pk.hex, [seat.pk for seat in seats[pk]]
            turns += [(key, places[seat], moment(sent), *rest) for seat, sent, *rest in one.turns]
            retrievals += [(key, *row) for row in one.retrievals]
        insert(Turn, _TURN, turns)
        insert(Retrieval, ("dialogue_id", "shown_for", "reason", "query", "passages"), retrievals)

        # Few dialogues have anything that points at a turn.
        pointing = [
            pk
            for pk, one in paired
            if any(f[1] is not None for f in one.flags)
            or any(r[3] is not None for r in one.ratings)
        ]
        stored = Turn.objects.filter(dialogue__in=pointing).values_list("dialogue", "number", "pk")
        turn_ids: dict[Any, int] = {(dialogue, number): pk for dialogue, number, pk in stored}
        flags: list[Sequence[Any]] = [
            (seats[pk][seat].pk, turn_ids.get((pk, turn)), kind)
            for pk, one in paired
            for seat, turn, kind in one.flags
        ]
        insert(Flag, ("seat_id", "turn_id", "kind"), flags)
        _store_ratings(paired, turn_ids)

    def _row(self, one: Staged, pk: UUID, number: int) -> dict[str, Any]:
        moment, given = connection.ops.adapt_datetimefield_value, one.dialogue
        return given | {
            "id": pk.hex,
            "study_id": self.study.pk,
            "state": State.ENDED.value,
            "cohort": HIDDEN + given["cohort"],
            "started_at": moment(
                given["started_at"] or self.began + timedelta(microseconds=number)
            ),
            "ended_at": moment(given["ended_at"]),
        }


def _store_ratings(paired: list[tuple[UUID, Staged]], turn_ids: dict[Any, int]) -> None:
    """An assignment holds one score a measure, so a rater who gave two has two assignments."""
    made: list[tuple[UUID, Assignment]] = []
    scores = []
    for pk, one in paired:
        open_ones: dict[str, tuple[Assignment, set[Any]]] = {}
        for rater, measure, score, turn in one.ratings:
            if rater not in open_ones or (measure, turn) in open_ones[rater][1]:
                open_ones[rater] = Assignment(rater=rater), set()
                made.append((pk, open_ones[rater][0]))
            assignment, given = open_ones[rater]
            given.add((measure, turn))
            scores.append((assignment, turn_ids.get((pk, turn)), measure, score))
    Assignment.objects.bulk_create(assignment for _, assignment in made)
    links: list[Sequence[Any]] = [(assignment.pk, pk.hex) for pk, assignment in made]
    insert(Assignment.dialogues.through, ("assignment_id", "dialogue_id"), links)
    rows: list[Sequence[Any]] = [(assignment.pk, *rest) for assignment, *rest in scores]
    insert(Rating, ("assignment_id", "turn_id", "measure", "score"), rows)

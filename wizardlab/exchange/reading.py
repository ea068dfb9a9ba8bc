"""Stored dialogues as plain ones, a batch at a time.

Rows are read as tuples, since a model instance for each would take most of an export's time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from uuid import UUID

from django.db.models import (
    Expression,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
)
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce, NullIf
from pydantic import TypeAdapter
from pydantic_core import from_json

from evaluation.models import Assignment, Rating
from inference import dialogue as plain
from inference.formats import Needs
from wizard_app.chat.models import Dialogue, Flag, Seat, Turn
from wizard_app.crowd.models import Role
from wizard_app.studies.config import HUMAN
from wizard_app.studies.models import Topic
from wizardlab.exchange.panels import Panels, as_text

BATCH = 100
_COMPARISONS = TypeAdapter(tuple[plain.Comparison, ...])

# Scores of a whole dialogue. Those of a comparison are scores of neither.
# Given `turn=None`, SQLite would start from that index, which holds nearly every rating.
OVERALL = ~Q(turn__gt=0) & Q(assignment__item__other=None)


def system() -> Expression:
    """A dialogue's system: the one it was imported with, its round's, or else its Wizard."""
    in_round = Assignment.objects.filter(dialogues=OuterRef("pk"), system__isnull=False)
    speaker = Coalesce("wizard__name", NullIf("name", Value("")), Value(HUMAN))
    wizards = Seat.objects.filter(dialogue=OuterRef("pk"), role=Role.WIZARD).values(its=speaker)
    return Coalesce(
        KT("extra__system"),
        Subquery(in_round.values("system__name")[:1]),
        Subquery(wizards[:1]),
        Value(""),
        output_field=TextField(),
    )


def dialogues(chosen: QuerySet[Dialogue]) -> Iterator[plain.Dialogue]:
    """In the order that they began, as they were typed."""
    reader = Reader()
    for ids in batches(chosen):
        yield from reader.read(ids)


def batches(chosen: QuerySet[Dialogue]) -> Iterator[list[UUID]]:
    """The ids are all fetched first, so no read stays open and later dialogues stay out."""
    packed = bytearray()
    for pk in chosen.order_by("started_at", "pk").values_list("pk", flat=True).iterator():
        packed += pk.bytes
    for start in range(0, len(packed), 16 * BATCH):
        some = bytes(packed[start : start + 16 * BATCH])
        yield [UUID(bytes=some[place : place + 16]) for place in range(0, len(some), 16)]


def _grouped(rows: Iterable[Any]) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[0]].append(row[1:])
    return groups


class Reader:
    """`shared` leaves out what may not leave the platform, even if erased since it was chosen."""

    def __init__(self, *, needs: Needs = "panels", shared: bool = False, released: bool = False):
        self.panels, self.shared, self.released = Panels(needs), shared, released

    def read(self, ids: list[UUID]) -> Iterator[plain.Dialogue]:
        # The dialogues' rows are read first, and what was stored after them is passed over. So
        # a running dialogue comes out as it stood at one moment.
        found = Dialogue.objects.filter(pk__in=ids).annotate(key=as_text("id"), system=system())
        rows: dict[UUID, Any] = {row.id: row for row in found.values_list(*_DIALOGUE, named=True)}
        topics = {row.topic for row in rows.values()}
        listed = Topic.objects.filter(study__in={row.study for row in rows.values()}, unseen=True)
        unseen = set(listed.filter(title__in=topics).values_list("study", "title"))
        key, ours = as_text("dialogue"), Q(dialogue__in=ids)
        turns = _grouped(
            Turn.objects.filter(ours).order_by("dialogue_id", "number").values_list(key, *_TURN)
        )
        seats = _grouped(Seat.objects.filter(ours).values_list(key, *_SEAT))
        flagged = Flag.objects.filter(seat__dialogue__in=ids).order_by("pk")
        flags = _grouped(
            ((s, t), kind) for s, t, kind in flagged.values_list("seat", "turn", "kind")
        )
        picks = {
            (row.key, number): turn[-2]
            for row in rows.values()
            for number, turn in enumerate(turns[row.key][: row.turn_count])
            if None not in turn[-2:]
        }
        panels = self.panels.of(ids, picks, {row.topic_passage for row in rows.values()} - {None})
        scores, comparisons = self._ratings(ids)

        for row in (rows[pk] for pk in ids if pk in rows):
            if row.erased and self.shared:
                continue
            places = {seat[0]: place for place, seat in enumerate(seats[row.key])}
            imported = row.import_hash is not None
            yield plain.Dialogue(
                seats=tuple(_seat(seat, flags, imported) for seat in seats[row.key]),
                turns=tuple(
                    plain.Turn(
                        places[seat],
                        text,
                        sent_at,
                        panels.get((row.key, number), ()),
                        plain.Pick(*pick) if panels and None not in pick else None,
                        from_json(timings),
                        tuple(kind for (kind,) in flags.get((seat, pk), ())),
                        from_json(extra),
                    )
                    for number, (pk, seat, text, sent_at, timings, extra, *pick) in enumerate(
                        turns[row.key][: row.turn_count]
                    )
                ),
                cohort=row.cohort,
                topic=row.topic,
                topic_passage=self.panels.passages.get(row.topic_passage),
                offered_topics=tuple(row.offered_topics),
                unanswered_panel=panels.get((row.key, row.turn_count), ()),
                ending=row.ending or None,
                ended_by=row.ended_by or None,
                ended_at=row.ended_at,
                ratings=tuple(scores[row.key]) if row.ending or imported else (),
                system=row.system,
                **_origin(row, (row.study, row.topic) in unseen, comparisons[row.key]),
            )

    def _ratings(
        self, ids: list[UUID]
    ) -> tuple[dict[str, list[plain.Rating]], dict[str, list[plain.Comparison]]]:
        found = Rating.objects.filter(assignment__dialogues__in=ids)
        if self.released:
            found = found.filter(Q(assignment__visit=None) | Q(assignment__visit__may_release=True))
        item = "assignment__item__"
        rows = found.values_list(
            as_text("assignment__dialogues"),
            Coalesce("assignment__visit__participant__pseudonym", "assignment__rater"),
            "measure",
            "score",
            "turn__number",
            as_text(f"{item}dialogue"),
            as_text(f"{item}other"),
        )
        scores, compared = defaultdict(list), []
        for key, rater, measure, score, turn, first, second in rows:
            if second is None:
                scores[key].append(plain.Rating(rater, measure, score, turn))
            else:
                result = (
                    "tied" if not score else "won" if (score == 1) == (key == first) else "lost"
                )
                compared.append(
                    (key, rater, measure, UUID(second if key == first else first), result)
                )
        others = Dialogue.objects.filter(pk__in={one[3] for one in compared}, erased=False)
        names = dict(others.values_list("pk", KT("extra__id")))
        comparisons = defaultdict(list)
        for key, rater, measure, other, result in compared:
            if other in names:
                name = names[other] or str(other)
                comparisons[key].append(plain.Comparison(rater, measure, name, result))  # type: ignore[arg-type]
        return scores, comparisons


_DIALOGUE = (
    *("id", "key", "system", "study__name", "cohort", "corpus__name", "corpus__number", "topic"),
    *("topic_passage", "offered_topics", "turn_count", "ending", "ended_by", "started_at"),
    *("ended_at", "erased", "import_hash", "extra", "study"),
)
_TURN = (
    *("pk", "seat", "text", "sent_at", as_text("timings"), as_text("extra")),
    *("pick_passage", "pick_sentence"),
)
_SEAT = (
    *("pk", "role", "name", "extra", "stand_in", "left_at_turn", "verdict"),
    *("visit__participant__pseudonym", "visit__consent", "visit__may_release", "visit__answers"),
    *("wizard__name", "wizard__kind", "wizard__revision", "wizard__settings"),
)


def _origin(row: Any, unseen: bool, comparisons: list[plain.Comparison]) -> dict[str, Any]:
    """The fields that an import keeps in `extra`, since here they are worked out."""
    if row.import_hash is None:
        return {
            "id": str(row.id),
            "study": row.study__name,
            "corpus": f"{row.corpus__name} v{row.corpus__number}" if row.corpus__name else "",
            "started_at": row.started_at,
            "unseen": unseen,
            "comparisons": tuple(comparisons),
            "extra": row.extra,
        }
    kept = row.extra
    return {
        **{key: kept[key] for key in ("id", "corpus", "unseen", "split", "extra")},
        "study": kept["study"] or row.study__name,
        "started_at": row.started_at if kept["timed"] else None,
        "comparisons": (*_COMPARISONS.validate_python(kept["comparisons"]), *comparisons),
    }


def _seat(row: Any, flags: dict[Any, list[Any]], imported: bool) -> plain.Seat:
    pk, role, name, extra, stand_in, left_at_turn, verdict, *speaker = row
    pseudonym, consent, may_release, answers, model, kind, revision, settings = speaker
    fields: dict[str, Any] = {"kind": "script", "name": name}
    if imported:
        fields |= extra
    elif pseudonym:
        fields = {"kind": "person", "name": pseudonym, "extra": extra, "answers": answers}
        fields |= {"consent": consent or "", "may_release": may_release}
    elif model:
        version = {"kind": kind, "revision": revision, "settings": settings}
        fields = {"kind": "model", "name": model, "extra": version}
    return plain.Seat(
        role=role or None,
        stand_in=stand_in,
        left_at_turn=left_at_turn,
        verdict=verdict or None,
        flags=tuple(kind for (kind,) in flags.get((pk, None), ())),
        **fields,
    )

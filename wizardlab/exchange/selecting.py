"""Which of a study's dialogues to take. The commands, the console and the API all ask here."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Avg, Case, Count, Exists, OuterRef, Q, QuerySet, Subquery, Value, When
from pydantic import BaseModel, Field, field_validator

from evaluation.models import Rating
from inference.dialogue import Participant
from wizard_app.chat.models import Dialogue, Ending, Seat, Turn
from wizard_app.crowd.models import Cohort
from wizard_app.studies.models import Study
from wizardlab.exchange import reading

COHORTS = (Cohort.REAL, Cohort.SIMULATED, Cohort.DEMO)
PEOPLE = ("person", "imported")  # The kinds of imported seat that may have been a person's.

_REJECTED = Q(verdict=Seat.Verdict.REJECTED)
_NOT_APPROVED = (Q(visit__isnull=False) | Q(extra__kind__in=PEOPLE)) & ~Q(verdict="approved")
_NO_RELEASE = (
    Q(visit__may_release=False)
    | Q(extra__may_release=False)
    | Q(extra__kind__in=PEOPLE, extra__may_release=None)
)


def without_nul(text: str) -> str:
    """PostgreSQL can neither store nor look for that character."""
    return text.replace("\0", "\ufffd")


class Selection(BaseModel, frozen=True, allow_inf_nan=False):
    simulated: bool = Field(False, description="Add the simulated dialogues.")
    demo: bool = Field(False, description="Add the previews that staff held.")
    rejected: bool = Field(False, description="Add those in which someone's work was rejected.")
    released: bool = Field(False, description="Only those that both partners agreed to release.")
    complete: bool = Field(False, description="Only those that were completed.")
    approved: bool = Field(False, description="Only those in which everyone's work was approved.")
    min_rating: float | None = Field(None, description="The lowest mean score on `measure`.")
    measure: str = Field("engagement", max_length=80)
    since: date | None = Field(None, description="The first day on which they began, in UTC.")
    until: date | None = Field(None, description="The last day on which they began, in UTC.")
    system: list[str] = Field([], description="A round's system, a model Wizard, or `human`.")
    search: str = Field("", max_length=200, description="Text in the topic or in a message.")

    @field_validator("measure", "search", "system")
    @classmethod
    def _storable(cls, value: Any) -> Any:
        return without_nul(value.strip()) if isinstance(value, str) else [*map(without_nul, value)]

    def cohorts(self, study: Study) -> list[Cohort]:
        wanted = True, self.simulated, self.demo or study.is_demo
        return [cohort for cohort, taken in zip(COHORTS, wanted, strict=True) if taken]

    def reasons(self, study: Study) -> dict[str, Q]:
        """Why a dialogue would be left out. It is counted under the first reason that applies."""
        first = datetime.combine(self.since or date.min, time.min, UTC)
        last = datetime.combine(self.until or date.max, time.max, UTC)
        cohorts = self.cohorts(study)
        every = (
            ("erased", True, Q(erased=True)),
            *((str(one), one not in cohorts, Q(cohort=one)) for one in COHORTS),
            ("rejected", not self.rejected, _has_seat(_REJECTED)),
            ("without consent to release", self.released, _has_seat(_NO_RELEASE)),
            ("not completed", self.complete, ~Q(ending=Ending.COMPLETED)),
            ("not approved", self.approved, _has_seat(_NOT_APPROVED)),
            ("outside the dates", self.since or self.until, ~Q(started_at__range=(first, last))),
            ("of other systems", self.system, ~Q(of_system__in=self.system)),
            (
                f"with {self.measure} unrated or lower",
                self.min_rating is not None,
                ~Q(Exists(mean_score(self.measure).filter(mean__gte=self.min_rating or 0))),
            ),
            ("without the text searched for", self.search, ~_mentions(self.search)),
        )
        return {reason: condition for reason, applies, condition in every if applies}

    def of(self, study: Study, cohort: str | None = None) -> QuerySet[Dialogue]:
        chosen = _candidates(study, [cohort] if cohort else self.cohorts(study))
        return chosen.filter(*(~condition for condition in self.reasons(study).values()))

    def left_out(self, study: Study) -> dict[str, int]:
        reasons = self.reasons(study)
        first = Case(*(When(one, then=Value(why)) for why, one in reasons.items()))
        counts = dict(_candidates(study, COHORTS).values_list(first).annotate(Count("pk")))
        return {why: counts[why] for why in reasons if why in counts}

    def participants(self, study: Study, start: int = 0) -> Iterator[Participant]:
        """A row for each visit, and then for each imported seat that came with answers."""
        cohorts = self.cohorts(study)
        visits = study.visits.filter(cohort__in=cohorts, participant__erased=False)
        if self.released:
            visits = visits.filter(may_release=True)
        if not self.rejected:
            visits = visits.exclude(Exists(Seat.objects.filter(_REJECTED, visit=OuterRef("pk"))))
        columns = "participant__pseudonym", "cohort", "outcome", "consent", "may_release", "answers"
        rows = visits.order_by("arrived_at", "participant__pseudonym").values_list(*columns)
        for name, cohort, outcome, consent, may_release, answers in rows[start:].iterator():
            yield Participant(name, cohort, outcome or None, consent or "", may_release, answers)
        imported = self.of(study).exclude(import_hash=None)
        seats = Seat.objects.filter(dialogue__in=imported, extra__has_key="answers")
        rest = seats.values_list("name", "dialogue__cohort", "extra")[
            max(start - rows.count(), 0) :
        ]
        for name, cohort, kept in rest.iterator():
            consent = kept.get("consent", "")
            yield Participant(name, cohort, None, consent, kept["may_release"], kept["answers"])


def _candidates(study: Study, cohorts: Sequence[str]) -> QuerySet[Dialogue]:
    return Dialogue.objects.filter(study=study, cohort__in=cohorts).alias(
        of_system=reading.system()
    )


def _has_seat(condition: Q) -> Q:
    return Q(Exists(Seat.objects.filter(condition, dialogue=OuterRef("pk"))))


def refused_release(chosen: QuerySet[Dialogue]) -> int:
    return chosen.filter(
        _has_seat(Q(visit__may_release=False) | Q(extra__may_release=False))
    ).count()


def mean_score(measure: str) -> Any:
    """The outer dialogue's mean on the measure, as a query of at most one row."""
    scores = Rating.objects.filter(
        reading.OVERALL, assignment__dialogues=OuterRef("pk"), measure__iexact=measure
    )
    return (
        scores.order_by().values("assignment__dialogues").annotate(mean=Avg("score")).values("mean")
    )


def with_score(chosen: QuerySet[Dialogue], measure: str) -> QuerySet[Dialogue]:
    return chosen.annotate(score=Subquery(mean_score(measure)), system=reading.system())


def containing(column: str, text: str) -> Q:
    # SQLite ignores the case of ASCII letters only.
    cased = any(not letter.isascii() and letter.lower() != letter.upper() for letter in text)
    spellings = {text, text.lower(), text.upper(), text.title()} if cased else {text}
    return reduce(or_, (Q(**{f"{column}__icontains": one}) for one in sorted(spellings)))


def _mentions(text: str) -> Q:
    said = Turn.objects.filter(containing("text", text), dialogue=OuterRef("pk"))
    return containing("topic", text) | Q(Exists(said))

"""What the live platform asks of `evaluation`: a rater's next partner, and the rating step."""

import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from django.conf import settings
lazy from django.utils.functional import _StrOrPromise as Words

from wizard_app.chat.models import Dialogue
from wizard_app.crowd.models import Visit
from wizard_app.studies.models import Study
from wizard_app.studies.sections import Question


@dataclass(frozen=True)
class Measure:
    name: str
    question: Words
    low: Words
    high: Words
    scale: Sequence[int] = range(1, 6)


@dataclass(frozen=True)
class Partner:
    wizard_id: int | None  # None is a person.
    topic: str = ""  # Empty, whoever speaks first chooses.
    not_before: datetime | None = None


class Evaluation(Protocol):
    def check_arrival(self, study: Study, cohort: str) -> None:
        """Raise Refused if no rater is wanted now."""

    def wants_more(self, visit: Visit) -> bool:
        """Whether there is another dialogue for this visit."""

    def assign(self, visit: Visit) -> Partner:
        """The partner that a visit is due as it enters the lobby."""

    def started(self, visit: Visit, dialogue: Dialogue) -> None: ...

    def measures(self, study: Study) -> Sequence[Measure]: ...

    def store(self, visit: Visit, dialogue: Dialogue, scores: Mapping[str, int]) -> None:
        """Keep the scores, unless this visit has rated this dialogue already."""

    def last_questions(self, visit: Visit) -> Sequence[Question]:
        """Asked after the study's own closing questions."""

    def finished(self, visit: Visit) -> None:
        """The visit has ended."""


def evaluation(study: Study) -> Evaluation:
    supplier: Evaluation = pkgutil.resolve_name(settings.EVALUATIONS[study.kind])
    return supplier

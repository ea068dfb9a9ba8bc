"""A study's screening, opening and closing questions."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from wizard_app.chat.guards import clean
from wizard_app.crowd.models import Cohort, Step, Visit
from wizard_app.evaluating import evaluation
from wizard_app.refusals import Refused
from wizard_app.studies.sections import Question

LONGEST_ANSWER = 4000


def asked(visit: Visit, step: str) -> list[Question]:
    """Before pairing, those for any role that they may get. After, for the roles that they had."""
    found = [question for question in _all(visit, step) if question.stage == step]
    roles = visit.roles
    if found and step == Step.CLOSING and visit.cohort != Cohort.DEMO:
        seats = visit.seats.exclude(dialogue__cohort=Cohort.PRACTICE)
        if not (roles := list(seats.values_list("role", flat=True))) and not _judged(visit):
            return []
    return [question for question in found if question.role in ("both", *roles)]


def _all(visit: Visit, step: str) -> list[Question]:
    saved = step == Step.CLOSING and not visit._state.adding
    last = evaluation(visit.study).last_questions(visit) if saved else ()
    return [*visit.study.config.questions, *last]


def _judged(visit: Visit) -> bool:
    return visit.study.kind == visit.study.Kind.JUDGING and bool(visit.results)


@dataclass(frozen=True)
class Field:
    name: str
    question: Question
    value: str


def fields(visit: Visit, posted: Mapping[str, object]) -> list[Field]:
    wanted = asked(visit, visit.step)
    return [
        Field(f"q{place}", question, clean(str(posted.get(f"q{place}", ""))))
        for place, question in enumerate(_all(visit, visit.step))
        if question in wanted
    ]


def check(filled: list[Field]) -> None:
    for field in filled:
        choices = field.question.choices
        if (field.value or field.question.required) and (
            field.value not in map(clean, choices) if choices else not field.value
        ):
            raise Refused("answers", _("Please answer every question."))
        if len(field.value) > LONGEST_ANSWER:
            reason = _("Your message has %(length)d characters. Please cut it to %(limit)d.")
            raise Refused("too_long", reason, length=len(field.value), limit=LONGEST_ANSWER)

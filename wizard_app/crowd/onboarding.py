"""What a participant does on the pages before, between and after dialogues."""

from collections.abc import Mapping
from uuid import UUID

from wizard_app.chat import dialogues
from wizard_app.crowd import path, questions, visits
from wizard_app.crowd.models import Outcome, Step, Visit
from wizard_app.database import transition

FORM_STEPS = (Step.SCREENING, Step.INSTRUCTIONS, Step.OPENING, Step.BETWEEN, Step.CLOSING)


def advance(visit: Visit, **values: object) -> None:
    path.advance(visit, **values)
    if visit.step == Step.PRACTICE:
        dialogues.start_practice(visit, visit.roles[0])


@transition
def submit(*, visit_id: UUID, posted: Mapping[str, object]) -> None:
    """A form from a step that has passed, as after a double click, changes nothing."""
    visit = visits.get(visit_id)
    if posted.get("step") != visit.step:
        return
    if visit.step == Step.CHECK:  # The only form there is for those whose socket never opens.
        path.finish(visit, Outcome.SCREENED_OUT)
    elif visit.step == Step.BETWEEN:
        goes_on = "stop" not in posted and path.may_go_on(visit)
        (path.to_lobby if goes_on else path.wind_up)(visit)
    elif visit.step in FORM_STEPS and "stop" in posted:
        path.finish(visit)
    elif visit.step in FORM_STEPS:
        _answer(visit, questions.fields(visit, posted))


def _answer(visit: Visit, filled: list[questions.Field]) -> None:
    questions.check(filled)
    answers = visit.answers | {one.question.name: one.value for one in filled if one.value}
    if not all(one.question.passes(one.value) for one in filled):
        path.finish(visit, Outcome.SCREENED_OUT, answers=answers)
    elif visit.step == Step.CLOSING:
        path.finish(visit, answers=answers)
    else:
        advance(visit, answers=answers)

"""Pairing people who are present and have just shown that they are at the keyboard."""

import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from wizard_app.chat import dialogues
from wizard_app.chat.models import Seat
from wizard_app.crowd import limits, onboarding, path, visits
from wizard_app.crowd.models import ONBOARDING, Cohort, Outcome, Role, Step, Visit
from wizard_app.database import after, transition
from wizard_app.studies import wizards
from wizard_app.studies.models import Study, WizardVersion

# A click counts for longer than an answer may take, so that two checks cannot chase each other.
READY_FOR = timedelta(seconds=30)
ANSWER_WITHIN = timedelta(seconds=20)
REPEAT_AFTER = timedelta(seconds=60)  # Then an earlier partner is better than none.
FALLBACK_SECONDS = 120
STARTS_AT_ONCE = 25  # Keeps the transaction short. The next call seats the rest.

Speakers = dict[Role, dialogues.Speaker]


def occupied() -> list[tuple[int, str]]:
    """The study and cohort of every lobby that has someone in it."""
    return list(Visit.objects.filter(step=Step.LOBBY).values_list("study", "cohort").distinct())


def is_ready(visit: Visit) -> bool:
    return visit.ready_at is not None and timezone.now() - visit.ready_at < READY_FOR


def hindrance(visit: Visit) -> str:
    """Why the visit cannot be paired now, whoever else is here."""
    now = timezone.now()
    if visit.present_until <= now:
        return "Their tab is closed or offline."
    if visit.not_before and visit.not_before > now:
        return "They wait for a start time, or as long as a rater due a person would."
    if visit.asked_at and now - visit.asked_at > ANSWER_WITHIN:
        return "They missed a ready check, and are passed over until they answer."
    return ""


def reason(visit: Visit) -> str:
    """Why the visit is still waiting, for staff."""
    if found := hindrance(visit):
        return found
    if visit.asked_at:
        return "They are being asked if they are ready."
    if limits.room(visit.study, visit.cohort) <= 0:
        return "The running dialogues may fill the quota."
    if visit.wizard:
        return f"The model {visit.wizard} is {visit.wizard.state}. {visit.wizard.error}"
    wanted = dialogues.other(visit.role).label if visit.role else "partner"
    return f"No {wanted} is free and ready. Two tabs of one browser are never paired."


@transition
def confirm(*, visit_id: UUID) -> None:
    """A browser that can say this has passed the connection check, too."""
    visit = visits.get(visit_id)
    if visit.step == Step.LOBBY:
        visits.change(visit, ready_at=timezone.now(), asked_at=None)
    elif visit.step == Step.CHECK:
        onboarding.advance(visit)


def time_out(visit: Visit) -> None:
    """The wait has reached its limit."""
    fallback = visit.study.fallback_id
    if visit.on_shift:
        visits.move(visit, Step.BETWEEN)
    elif fallback and not visit.wizard_id and visit.role != Role.WIZARD:
        visits.change(visit, wizard_id=fallback, deadline=after(FALLBACK_SECONDS))
    else:
        path.wind_up(visit, Outcome.UNMATCHED)


def match_for(visit_id: UUID) -> None:
    if (visit := visits.get(visit_id)).step == Step.LOBBY:
        match(study_id=visit.study_id, cohort=visit.cohort)


@transition
def match(*, study_id: int, cohort: str) -> None:
    study = Study.objects.select_for_update(no_key=True).defer("settings").get(pk=study_id)
    everyone = list(study.visits.filter(step=Step.LOBBY, cohort=cohort).order_by("step_at"))
    waiting = sorted((v for v in everyone if not hindrance(v)), key=lambda v: not is_ready(v))
    room = min(limits.room(study, cohort), STARTS_AT_ONCE)
    matched = set()
    for speakers in _matches(waiting):
        people = [one for one in speakers.values() if isinstance(one, Visit)]
        matched.update(people)
        if room <= 0:
            continue
        if all(map(is_ready, people)):
            dialogues.start(study, speakers)
            room -= 1
        for visit in people:
            if not is_ready(visit) and visit.asked_at is None:
                visits.change(visit, asked_at=timezone.now())

    left = [visit for visit in everyone if visit.step == Step.LOBBY]
    if left and limits.quota_met(study, cohort):
        _send_home(left)
    elif left and study.state == Study.State.CLOSED and not _more_may_come(study, cohort):
        _send_home([visit for visit in left if visit not in matched and not visit.wizard_id])
    elif not limits.budget_allows(study, cohort, more=0):  # Waiting on duty is paid, too.
        _send_home([visit for visit in left if visit.on_shift and visit not in matched])


def _more_may_come(study: Study, cohort: str) -> bool:
    return study.visits.filter(cohort=cohort, step__in=ONBOARDING).exists()


def _send_home(waiting: list[Visit]) -> None:
    for visit in waiting:
        path.wind_up(visit, None if visit.on_shift else Outcome.UNMATCHED)


def _matches(waiting: list[Visit]) -> Iterator[Speakers]:
    due = {visit.wizard_id for visit in waiting if visit.wizard_id}
    for wizard in WizardVersion.objects.filter(pk__in=due) if due else ():
        state = wizards.wake(wizard)
        for visit in (visit for visit in waiting if visit.wizard_id == wizard.pk):
            if state == WizardVersion.State.READY:
                yield {Role.APPRENTICE: visit, Role.WIZARD: wizard}
            # In a blind study they wait for it to come back, as they would for a person.
            elif state == WizardVersion.State.FAILED and not visit.study.config.blind:
                path.wind_up(visit, Outcome.OUR_FAULT)

    people = [visit for visit in waiting if not visit.wizard_id]
    if people and people[0].cohort == Cohort.DEMO:  # Someone on the staff, trying the study alone.
        for visit in people:
            role = Role(random.choice(visit.roles))
            yield {role: visit, dialogues.other(role): None}
    elif len(people) > 1:
        yield from _pairs(people)


def _pairs(people: list[Visit]) -> Iterator[Speakers]:
    had = defaultdict(set)
    seats = Seat.objects.filter(visit__participant__in=[visit.participant_id for visit in people])
    for person, dialogue in seats.values_list("visit__participant", "dialogue"):
        had[person].add(dialogue)
    long_ago = timezone.now() - REPEAT_AFTER

    def strangers(one: Visit, two: Visit) -> bool:
        return had[one.participant_id].isdisjoint(had[two.participant_id])

    while people:
        one = people.pop(0)
        able = [
            two
            for two in people
            if two.browser != one.browser and not (one.role and one.role == two.role)
        ]
        new = (two for two in able if strangers(one, two))
        patient = (two for two in able if max(one.step_at, two.step_at) < long_ago)
        if two := next(new, None) or next(patient, None):
            people.remove(two)
            roles = [role for role in one.roles if dialogues.other(role) in two.roles]
            role = Role(random.choice(roles))
            yield {role: one, dialogues.other(role): two}

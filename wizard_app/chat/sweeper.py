"""Sends again or expires whatever is overdue. Any number of sweepers may run."""

import asyncio
import functools
import logging
import time
from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from django.db.models import F, Q
from django.db.models.functions import Least
from django.utils import timezone

from wizard_app import database
from wizard_app.chat import dialogues, lobby, presence, work
from wizard_app.chat.events import lock
from wizard_app.chat.models import (
    PERSON_STATES,
    RUNNING_STATES,
    TASK_STATES,
    Dialogue,
    Ending,
    State,
    Sweep,
)
from wizard_app.crowd import path, payouts, visits
from wizard_app.crowd.models import ACTIVE, Outcome, Step, Visit
from wizard_app.database import transition
from wizard_app.jobs import running as jobs
from wizard_app.studies import wizards
from wizard_app.studies.models import Study, WizardVersion

log = logging.getLogger(__name__)

INTERVAL = timedelta(seconds=1)
OUTAGE = timedelta(seconds=5)
# How many grace periods someone may be offline for. On other steps they hold nobody up.
GRACES: dict[str, int] = {Step.LOBBY: 1, Step.DIALOGUE: 1, Step.RATING: 2}


async def sweep_forever() -> None:
    while True:
        try:
            for chore in await database.run(chores):
                # One at a time, so that people's messages get their turn in between.
                await database.run(_attempt, chore)
        except Exception as error:
            log.warning("A sweep failed: %r", error)
        await asyncio.sleep(INTERVAL.total_seconds())


def _attempt(chore: Callable[[], object]) -> None:
    try:
        database.connected(chore)
    except Exception:
        log.exception("A chore of the sweeper failed")


def chores() -> list[Callable[[], object]]:
    # A full disk may take the sweeper's small write and refuse a message. That is an outage too.
    if time.monotonic() - database.failed_at < OUTAGE.total_seconds() or not _take_turn():
        return []
    now = timezone.now()
    overdue = Dialogue.objects.filter(state__in=RUNNING_STATES, deadline__lt=now)
    active = Visit.objects.filter(step__in=ACTIVE)
    late = Q(deadline__lt=now)
    for study in Study.objects.filter(pk__in=active.values("study")).defer("settings"):
        for step, graces in GRACES.items():
            gone_since = now - timedelta(seconds=graces * study.config.grace_seconds)
            late |= Q(study=study, step=step, present_until__lt=gone_since)
    # Loading ahead of the first arrival also notices a model that has stopped working.
    running = Study.objects.filter(state=Study.State.OPEN)
    in_use = Q()
    for held_as in ("wizard", "fallback", "systems__wizard"):
        in_use |= Q(pk__in=running.values(held_as))
    stale = WizardVersion.objects.filter(in_use, deadline__lt=now)
    do = functools.partial
    return [
        *(do(expire_visit, pk) for pk in active.filter(late).values_list("pk", flat=True)),
        *(do(expire_dialogue, pk) for pk in overdue.values_list("pk", flat=True)),
        *(do(lobby.match, study_id=study, cohort=cohort) for study, cohort in lobby.occupied()),
        *(do(wizards.wake, wizard) for wizard in stale),
        jobs.chase,
        payouts.chase,
    ]


@transition
def _take_turn() -> bool:
    """False if another sweeper has just been. A long gap since then was an outage of ours."""
    sweep, first = Sweep.objects.select_for_update().get_or_create(pk=1)
    now = timezone.now()
    gap = now - sweep.last_at
    if not first and timedelta(0) < gap < INTERVAL / 2:
        return False
    if gap > OUTAGE:
        _give_back(gap)
    Sweep.objects.update(last_at=now)
    return True


def _give_back(gap: timedelta) -> None:
    """Move every participant's deadline on by the time that was lost. Tasks stay overdue."""
    now = timezone.now()
    running = Dialogue.objects.filter(state__in=RUNNING_STATES)
    running.filter(state__in=PERSON_STATES).update(deadline=F("deadline") + gap)
    running.update(state_at=Least(F("state_at") + gap, now))
    active = Visit.objects.filter(step__in=ACTIVE)
    # Their grace period goes on from where it was, but they do not count as present.
    active.filter(present_until__lt=now).update(
        present_until=Least(F("present_until") + gap, now), interrupted=True
    )
    active.update(deadline=F("deadline") + gap, version=F("version") + 1)


@transition
def expire_dialogue(dialogue_id: UUID) -> None:
    dialogue = lock(dialogue_id)
    if dialogue.deadline is None or dialogue.deadline > timezone.now():
        return
    if dialogue.state in TASK_STATES:
        work.send_again(dialogue)
    elif dialogue.state == State.PACING:
        work.release_reply(dialogue)
    elif (visit := dialogue.seated[dialogue.speaker].visit) and (
        presence.heard_since(visit, dialogue.deadline) or visit.step == Step.PRACTICE
    ):
        dialogues.end(dialogue, Ending.TIMED_OUT, by=dialogue.speaker)
    # Otherwise they are offline. A message may be waiting to be sent, so the grace period decides.


@transition
def expire_visit(visit_id: UUID) -> None:
    visit, now = visits.get(visit_id), timezone.now()
    grace = timedelta(seconds=visit.study.config.grace_seconds)
    if visit.step in GRACES and visit.present_until + GRACES[visit.step] * grace < now:
        lost = Ending.OUR_FAULT if visit.interrupted else Ending.CONNECTION_LOST
        if visit.step == Step.DIALOGUE and visit.seat:
            dialogue = lock(visit.seat.dialogue_id)
            if dialogue.state != State.ENDED and visit.seat in dialogue.seated.values():
                dialogues.end(dialogue, lost, by=visit.seat.role)
        elif visit.step == Step.RATING:
            path.finish(visit, step_at=visit.step_at)
        elif visit.on_shift:
            visits.move(visit, Step.BETWEEN)
        else:
            path.finish(visit, Outcome(lost))
    elif visit.deadline and visit.deadline < now:
        if visit.step == Step.LOBBY:
            lobby.time_out(visit)
        else:  # They went away, so the time since is not time worked.
            path.finish(visit, step_at=visit.step_at)

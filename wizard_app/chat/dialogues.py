"""A dialogue's life: it starts, waits for one thing at a time, and ends."""

import random
from collections.abc import Mapping

from django.utils import timezone

from wizard_app.chat import flags
from wizard_app.chat.events import Sender, emit
from wizard_app.chat.models import DROPOUTS, Dialogue, Ending, Event, Seat, State, turns_of
from wizard_app.crowd import path, visits
from wizard_app.crowd.models import Cohort, Outcome, Role, Step, Visit
from wizard_app.database import after
from wizard_app.evaluating import evaluation
from wizard_app.queues import enqueue
from wizard_app.studies import topics
from wizard_app.studies.models import Study, WizardVersion

SCRIPT = "script"
Speaker = Visit | WizardVersion | None  # None is the script that plays a lone person's partner.

TASKS = {
    State.RETRIEVING: "fetch_panel",
    State.GENERATING: "generate_reply",
    State.SCRIPTED: "play_script",
}
# A task that has not reported by then is sent again.
LEASE_SECONDS = {State.RETRIEVING: 5, State.GENERATING: 10, State.SCRIPTED: 5}
PRACTICE_SECONDS = 600


def other(role: str) -> Role:
    return Role.WIZARD if role == Role.APPRENTICE else Role.APPRENTICE


def start(study: Study, speakers: Mapping[Role, Speaker], *, practice: bool = False) -> Dialogue:
    people = {role: one for role, one in speakers.items() if isinstance(one, Visit)}
    cohort = Cohort.PRACTICE if practice else next(iter(people.values())).cohort
    dialogue = Dialogue(study=study, cohort=cohort, corpus_id=study.corpus_id)
    dialogue.speaker = Role.APPRENTICE if practice else random.choice(Role.values)
    dialogue.topic = max(visit.topic for visit in people.values())
    if practice:
        dialogue.topic = topics.for_practice(study)
    elif not dialogue.topic:
        dialogue.offered_topics = topics.offer(study, study.dialogues.filter(cohort=cohort).count())
        if dialogue.speaker not in people:
            dialogue.topic = random.choice(dialogue.offered_topics)
    dialogue.save(force_insert=True)
    dialogue.seated = {role: _seat(dialogue, role, one) for role, one in speakers.items()}
    for role, visit in people.items():
        if not practice and role == Role.APPRENTICE:
            evaluation(study).started(visit, dialogue)
        present = max(timezone.now(), visit.present_until)
        step = Step.PRACTICE if practice else Step.DIALOGUE
        visits.move(visit, step, seat=dialogue.seated[role], present_until=present)
    if dialogue.topic:
        give_turn(dialogue, Role(dialogue.speaker))
    else:
        wait_for(dialogue, State.CHOOSING)
    emit(dialogue, Event.Kind.STARTED, audience=())  # The visits' own notices bring it.
    return dialogue


def start_practice(visit: Visit, role: str) -> None:
    start(visit.study, {Role(role): visit, other(role): None}, practice=True)


def _seat(dialogue: Dialogue, role: Role, one: Speaker) -> Seat:
    model = one if isinstance(one, WizardVersion) else None
    return dialogue.seats.create(
        role=role,
        visit=one if isinstance(one, Visit) else None,
        wizard=model,
        stand_in=model is not None and model.pk == dialogue.study.fallback_id,
        name=SCRIPT if one is None else "",
    )


def give_turn(dialogue: Dialogue, role: Role) -> None:
    dialogue.speaker, dialogue.pending = role, {}
    wait_for(dialogue, State.RETRIEVING if role == Role.WIZARD else making_a_turn(dialogue))


def making_a_turn(dialogue: Dialogue) -> State:
    seat = dialogue.seated[dialogue.speaker]
    if seat.visit_id:
        return State.WRITING
    return State.GENERATING if seat.wizard_id else State.SCRIPTED


def wait_for(dialogue: Dialogue, state: State) -> None:
    """Enter `state`, with its deadline and its task. The caller's event saves it."""
    config = dialogue.study.config
    own = config.wizard_seconds if dialogue.speaker == Role.WIZARD else config.apprentice_seconds
    if dialogue.cohort == Cohort.PRACTICE:
        own = PRACTICE_SECONDS
    dialogue.state, dialogue.state_at, dialogue.failures = state, timezone.now(), 0
    dialogue.deadline = after(LEASE_SECONDS.get(state, own))
    if state in TASKS:
        enqueue(TASKS[state], str(dialogue.pk), dialogue.turn_count)


def end(dialogue: Dialogue, cause: Ending, *, by: str = "", sender: Sender | None = None) -> None:
    """Once both have had their turns, the dialogue is complete however it stops."""
    if by == Role.WIZARD and cause in DROPOUTS and _takes_stand_in(dialogue):
        return _take_over(dialogue, cause, sender)
    complete = dialogue.long_enough and cause != Ending.REPORTED
    dialogue.ending = Ending.COMPLETED if complete else cause
    dialogue.state, dialogue.deadline = State.ENDED, None
    dialogue.ended_by, dialogue.ended_at = by, timezone.now()
    dialogue.pending = {"broken_off": cause != Ending.COMPLETED}
    emit(dialogue, Event.Kind.ENDED, sender=sender, data={"cause": cause})
    turns = [] if dialogue.cohort == Cohort.PRACTICE else turns_of(dialogue.pk)
    if turns:
        flags.review(dialogue, turns)
    heard_wizard = any(turn.seat_id != dialogue.seated[Role.APPRENTICE].pk for turn in turns)
    for seat in dialogue.seated.values():
        if seat.visit_id:
            visit = visits.get(seat.visit_id)
            _release(visit, seat, dialogue, rates=heard_wizard and seat.role == Role.APPRENTICE)
    return None


def stayed(dialogue: Dialogue, role: str) -> bool:
    return not (dialogue.ended_by == role and dialogue.pending["broken_off"])


def _release(visit: Visit, seat: Seat, dialogue: Dialogue, *, rates: bool) -> None:
    result = result_of(dialogue.ending, theirs=dialogue.ended_by == seat.role)
    if dialogue.cohort != Cohort.PRACTICE:
        visits.change(visit, results=[*visit.results, result])
        if rates:
            visits.move(visit, Step.RATING)
        else:
            path.after_dialogue(visit, stayed=stayed(dialogue, seat.role))
    elif result != Outcome.COMPLETED or not stayed(dialogue, seat.role):
        path.finish(visit, result if result == Outcome.OUR_FAULT else Outcome.LEFT)
    elif seat.role != visit.roles[-1]:
        start_practice(visit, visit.roles[-1])
    else:
        path.advance(visit)


def result_of(ending: str, *, theirs: bool) -> Outcome:
    if ending == Ending.COMPLETED:
        return Outcome.COMPLETED
    if ending in (Ending.OUR_FAULT, Ending.STOPPED):
        return Outcome.OUR_FAULT
    # A report costs neither of them anything until a person has read it.
    if not theirs or ending == Ending.REPORTED:
        return Outcome.PARTNER_LEFT
    return Outcome.CONNECTION_LOST if ending == Ending.CONNECTION_LOST else Outcome.LEFT


def _takes_stand_in(dialogue: Dialogue) -> bool:
    wanted = dialogue.study.config.on_dropout == "model" and not dialogue.long_enough
    return wanted and dialogue.seated[Role.APPRENTICE].visit_id is not None


def _take_over(dialogue: Dialogue, cause: Ending, sender: Sender | None) -> None:
    """A model goes on in the place of a Wizard who has dropped out, in a seat of its own."""
    seat = dialogue.seated[Role.WIZARD]
    assert seat.visit
    Seat.objects.filter(pk=seat.pk).update(left_at_turn=dialogue.turn_count)
    dialogue.seated[Role.WIZARD] = _seat(dialogue, Role.WIZARD, dialogue.study.fallback)
    if dialogue.speaker == Role.WIZARD and dialogue.state == State.CHOOSING:
        dialogue.topic = random.choice(dialogue.offered_topics)
        give_turn(dialogue, Role.WIZARD)
    elif dialogue.speaker == Role.WIZARD and dialogue.state == State.WRITING:
        wait_for(dialogue, State.GENERATING)
    emit(dialogue, Event.Kind.TAKEOVER, sender=sender, data={"cause": cause})
    visits.change(seat.visit, results=[*seat.visit.results, result_of(cause, theirs=True)])
    path.after_dialogue(seat.visit, stayed=False)

"""What a person does in a dialogue. Each command takes effect once, however often it comes."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from inference.dialogue import Pick
from wizard_app import rows
from wizard_app.chat import dialogues, flags, guards, passages, visible
from wizard_app.chat.events import Sender, access, earlier, emit, lock
from wizard_app.chat.models import Dialogue, Ending, Event, State, Turn
from wizard_app.crowd import path, quality, visits
from wizard_app.crowd.models import TALKING, Cohort, Role, Step
from wizard_app.database import transition
from wizard_app.refusals import Refused


def check_turn(dialogue: Dialogue, role: Role, state: State, number: int) -> None:
    if dialogue.state == State.ENDED:
        raise Refused("ended", _("The dialogue has ended."))
    # The number stops a late message from another tab from being taken as a later turn.
    if (dialogue.speaker, dialogue.state, dialogue.turn_count) != (role, state, number):
        raise Refused("not_your_turn", _("It is not your turn."))


def waited_ms(dialogue: Dialogue) -> int:
    return round((timezone.now() - dialogue.state_at).total_seconds() * 1000)


@transition
def choose_topic(*, visit_id: UUID, dialogue_id: UUID, key: str, title: str) -> None:
    dialogue, role = access(visit_id, dialogue_id)
    if earlier(dialogue, role, key):
        return
    check_turn(dialogue, role, State.CHOOSING, 0)
    if title not in dialogue.offered_topics:
        raise Refused("topic", _("Please choose one of the topics shown."))
    dialogue.topic = title
    dialogues.give_turn(dialogue, role)
    emit(dialogue, Event.Kind.TOPIC, sender=(role, key))


@transition
def say(
    *,
    visit_id: UUID,
    dialogue_id: UUID,
    key: str,
    number: int,
    text: str,
    pick: Pick | None,
    timings: dict[str, int],
) -> Refused | None:
    """Store the message. A warning is returned and not raised, so that it is stored too."""
    dialogue, role = access(visit_id, dialogue_id)
    if event := earlier(dialogue, role, key):
        return guards.overlap_warning() if event.kind == Event.Kind.WARNING else None
    check_turn(dialogue, role, State.WRITING, number)
    text = guards.clean(text)
    panel = passages.current_panel(dialogue) if role == Role.WIZARD else ()
    picked = guards.picked_sentence(panel, pick)
    problems = guards.problems(dialogue.study.config, text, panel, picked[1] if picked else "")
    if problems and problems[0].code != guards.OVERLAP:
        raise problems[0]
    if problems and not dialogue.pending.get("warned"):
        dialogue.pending["warned"] = True
        emit(dialogue, Event.Kind.WARNING, audience=(), sender=(role, key), data={"text": text})
        return problems[0]
    store(dialogue, text, pick, picked, problems=problems, timings=timings, sender=(role, key))
    return None


def store(
    dialogue: Dialogue,
    text: str,
    pick: Pick | None = None,
    picked: tuple[str, str] | None = None,
    *,
    problems: Sequence[Refused] = (),
    timings: dict[str, int] | None = None,
    extra: dict[str, Any] | None = None,
    sender: Sender | None = None,
) -> None:
    """Store the speaker's turn, whether a person or a model made it, and give the next."""
    speaker, config = dialogue.speaker, dialogue.study.config
    seat = dialogue.seated[speaker]
    turn = Turn(
        dialogue_id=dialogue.pk,
        number=dialogue.turn_count,
        seat_id=seat.pk,
        text=text,
        extra=extra or {},
        pick_passage=pick.passage if pick else None,
        pick_sentence=pick.sentence if pick else None,
        timings={
            **(timings or {}),
            **dialogue.pending.get("timings", {}),
            "reply_ms": waited_ms(dialogue),
        },
    )
    rows.insert(turn)
    if dialogue.cohort != Cohort.PRACTICE and (seat.visit_id or seat.wizard_id):
        sentence = picked[1] if picked else ""
        found = [(problem.code, sentence) for problem in problems]
        pasted = turn.timings.get("pasted_characters", 0)
        found += quality.of_message(text, sentence, language=config.language, pasted=pasted)
        if config.blind and seat.wizard:
            found += quality.of_model(text, seat.wizard.name)
        flags.add(seat, found, turn)
    dialogue.turn_count += 1
    last = dialogue.turn_count >= 2 * config.max_turns and dialogue.long_enough
    if last:
        dialogue.state = State.ENDED
    else:
        dialogues.give_turn(dialogue, dialogues.other(speaker))
    details: dict[str, dict[str, Any]] = {
        role: {"turn": visible.turn(text, speaker, role, picked)} for role in Role.values
    }
    emit(dialogue, Event.Kind.TURN, sender=sender, data={"turn": turn.number}, details=details)
    if last:
        dialogues.end(dialogue, Ending.COMPLETED)


@transition
def finish(*, visit_id: UUID, dialogue_id: UUID, key: str) -> None:
    dialogue, role = access(visit_id, dialogue_id)
    if dialogue.state == State.ENDED:
        return
    if not dialogue.may_finish(role):
        reason = _("You can finish once you have each sent %(turns)d messages.")
        raise Refused("too_early", reason, turns=dialogue.min_turns)
    dialogues.end(dialogue, Ending.COMPLETED, by=role, sender=(role, key))


@transition
def leave(*, visit_id: UUID, dialogue_id: UUID | None, key: str, report: str | None) -> None:
    """With a report of abuse, the partner is flagged and the reporter is paid in full."""
    visit = visits.get(visit_id)
    if visit.step in TALKING and visit.seat:
        dialogue, role = lock(visit.seat.dialogue_id), Role(visit.seat.role)
        # A Leave that is sent again must not end the next dialogue of a shift.
        again = Event.objects.filter(dialogue=dialogue_id, key=f"{role}:{key}").exists()
        if again or dialogue.state == State.ENDED or dialogue.seated[role].pk != visit.seat_id:
            return
        cause = Ending.LEFT
        if report is not None and visit.step == Step.DIALOGUE:
            cause = Ending.REPORTED
            flags.add(dialogue.seated[dialogues.other(role)], [("abuse", guards.clean(report))])
        dialogues.end(dialogue, cause, by=role, sender=(role, key))
    elif visit.step == Step.LOBBY and visit.on_shift:
        visits.move(visit, Step.BETWEEN)
    elif visit.step == Step.LOBBY:
        path.wind_up(visit)
    elif visit.step == Step.CHECK:
        path.finish(visit)

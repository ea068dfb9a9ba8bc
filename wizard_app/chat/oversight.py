"""What an admin can do to a running dialogue, and to a participant."""

from uuid import UUID

from inference.errors import InputError
from wizard_app.chat import dialogues, guards
from wizard_app.chat.events import emit, lock
from wizard_app.chat.models import Dialogue, Ending, Event, State
from wizard_app.crowd import path
from wizard_app.crowd.models import ACTIVE, TALKING, Participant
from wizard_app.database import transition
from wizard_app.studies import audit

LONGEST_NOTICE = 1000


def _running(dialogue_id: UUID) -> Dialogue:
    dialogue = lock(dialogue_id)
    if dialogue.state == State.ENDED:
        raise InputError("The dialogue has ended.")
    return dialogue


@transition
def tell(*, dialogue_id: UUID, text: str, by: object) -> None:
    """Show both participants a notice, which is not a turn."""
    dialogue = _running(dialogue_id)
    if not 0 < len(text := guards.clean(text)) <= LONGEST_NOTICE:
        raise InputError(f"A message has 1 to {LONGEST_NOTICE} characters.")
    notice = {"after_turns": dialogue.turn_count, "text": text}
    dialogue.extra["notices"] = [*dialogue.extra.get("notices", []), notice]
    dialogue.save(update_fields=["extra"])
    emit(dialogue, Event.Kind.NOTICE)
    audit.record(by, dialogue.study, f"Sent a message to the dialogue {dialogue_id}")


@transition
def stop(*, dialogue_id: UUID, by: object) -> None:
    dialogue = _running(dialogue_id)
    dialogues.end(dialogue, Ending.STOPPED)
    audit.record(by, dialogue.study, f"Ended the dialogue {dialogue_id}")


@transition
def block(*, participant_id: int, blocked: bool, by: object) -> None:
    """Keep someone out of every study. What they have earned stays theirs."""
    Participant.objects.filter(pk=participant_id).update(blocked=blocked)
    person = Participant.objects.get(pk=participant_id)
    audit.record(by, person.study, f"{'Blocked' if blocked else 'Unblocked'} {person}")
    if not blocked:
        return
    for visit in person.visits.filter(step__in=TALKING):
        assert visit.seat
        dialogues.end(lock(visit.seat.dialogue_id), Ending.STOPPED)
    for visit in person.visits.filter(step__in=ACTIVE):
        path.finish(visit)

"""Every change to a dialogue is a numbered event, stored with the change itself."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from django.utils.translation import gettext_lazy as _

from wizard_app import rows
from wizard_app.chat import visible
from wizard_app.chat.models import Dialogue, Event
from wizard_app.crowd.models import Role
from wizard_app.database import Conflict
from wizard_app.notices import publish
from wizard_app.refusals import Refused
from wizard_app.studies.models import with_study

Sender = tuple[Role, str]  # With the key of their command.

CHANGING = (
    *("topic", "topic_passage_id", "state", "speaker", "state_at", "deadline", "failures"),
    *("turn_count", "pending", "last_event", "heard", "ending", "ended_by", "ended_at"),
)
_locked = rows.Select(Dialogue, "id", lock=True)
_by_key = rows.Select(Event, "dialogue", "key")


def lock(dialogue_id: UUID | str) -> Dialogue:
    return with_study(_locked.one(dialogue_id))


def access(visit_id: UUID, dialogue_id: UUID) -> tuple[Dialogue, Role]:
    """Lock the dialogue, if the visit has a seat in it."""
    try:
        dialogue = lock(dialogue_id)
    except Dialogue.DoesNotExist:
        pass
    else:
        for role, seat in dialogue.seated.items():
            if seat.visit_id == visit_id:
                return dialogue, Role(role)
    raise Refused("not_seated", _("You are not in this dialogue."))


def earlier(dialogue: Dialogue, role: Role, key: str) -> Event | None:
    """The event of a command that has been carried out already."""
    return next(iter(_by_key(dialogue.pk, f"{role}:{key}")), None)


def emit(
    dialogue: Dialogue,
    kind: Event.Kind,
    *,
    audience: Sequence[str] = Role.values,
    sender: Sender | None = None,
    data: visible.Json | None = None,
    details: Mapping[str, visible.Json] | None = None,
) -> None:
    """Save the dialogue with one more event. Each role hears its status, and its `details`."""
    dialogue.last_event += 1
    for role in audience:
        dialogue.heard[role] = dialogue.heard.get(role, 0) + 1
    values = {name: getattr(dialogue, name) for name in CHANGING}
    if not rows.update(Dialogue, values, id=dialogue.pk, last_event=dialogue.last_event - 1):
        raise Conflict
    event = Event(
        dialogue_id=dialogue.pk,
        number=dialogue.last_event,
        kind=kind,
        audience=list(audience),
        key=":".join(sender) if sender else None,
        data=data or {},
    )
    rows.insert(event)
    for role in audience:
        if visit_id := dialogue.seated[role].visit_id:
            change = {"id": str(dialogue.pk), "number": dialogue.heard[role]}
            change |= visible.status(dialogue, role) | (details or {}).get(role, {})
            publish(visit_id, {"type": "event", "change": change})

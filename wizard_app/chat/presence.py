"""Presence is a lease that heartbeats renew, since a crash closes no socket."""

from collections.abc import Collection
from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone

from wizard_app import rows
from wizard_app.chat import visible
from wizard_app.chat.models import PERSON_STATES, Dialogue
from wizard_app.crowd import visits
from wizard_app.crowd.models import TALKING, Visit
from wizard_app.database import after, transition

BEAT_SECONDS = 5
LEASE_SECONDS = 2 * BEAT_SECONDS + 2
RETURN_SECONDS = 30
NOTICE_SECONDS = 1  # A newer event may be on its way, and catching up would only add to the load.


@transition
def connect(visit_id: UUID, browser: str | None) -> bool:
    """False unless the visit is this browser's."""
    if not (visit := visits.of_browser(visit_id, browser)):
        return False
    if visit.step in TALKING:
        # A turn that ran out while they were offline gets a moment more, for what they had written.
        assert visit.seat
        Dialogue.objects.filter(
            pk=visit.seat.dialogue_id,
            speaker=visit.seat.role,
            state__in=PERSON_STATES,
            deadline__lt=timezone.now(),
        ).update(deadline=after(RETURN_SECONDS))
    here = {"present_until": after(LEASE_SECONDS), "interrupted": False}
    return rows.update(Visit, here, id=visit_id)


def heard_since(visit: Visit, moment: datetime) -> bool:
    """They are here, and it is not just their lease that has outlasted `moment`."""
    answered = visit.present_until - timedelta(seconds=LEASE_SECONDS + BEAT_SECONDS)
    return answered >= moment and visit.present_until > timezone.now()


@transition
def disconnect(visit_id: UUID) -> None:
    """Nobody is paired with a closed tab. If another tab is open, its next beat undoes this."""
    visit, now = visits.get(visit_id), timezone.now()
    if visit.present_until > now:
        rows.update(Visit, {"present_until": now}, id=visit_id)


@transition
def beat(connected: Collection[UUID], alive: Collection[UUID]) -> dict[UUID, visible.Json]:
    """Renew the leases of those who answered, and tell each how far it should have got."""
    # Waiting for locked rows, in no fixed order, could deadlock. The next beat gets them.
    free = Visit.objects.filter(pk__in=alive).select_for_update(skip_locked=True, no_key=True)
    Visit.objects.filter(pk__in=list(free.values_list("pk", flat=True))).update(
        present_until=after(LEASE_SECONDS), interrupted=False
    )
    found = Visit.objects.filter(pk__in=connected).values_list(
        "pk", "version", "seat__role", "seat__dialogue__heard", "seat__dialogue__state_at"
    )
    now, settled = visible.milliseconds(timezone.now()), after(-NOTICE_SECONDS)
    return {
        pk: {
            "type": "heartbeat",
            "now": now,
            "version": version,
            "number": heard.get(role, 0) if heard and changed_at < settled else 0,
        }
        for pk, version, role, heard, changed_at in found
    }

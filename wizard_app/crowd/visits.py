"""Changing a visit."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from wizard_app import rows
from wizard_app.crowd.models import TALKING, Step, Visit
from wizard_app.database import Conflict, after
from wizard_app.notices import publish
from wizard_app.studies.models import with_study

IDLE_SECONDS = 1800  # On a page, on a break, or on duty with nobody to talk to.
_visit = rows.Select(Visit, "id")


def get(visit_id: UUID) -> Visit:
    return with_study(_visit.one(visit_id))


def of_browser(visit_id: UUID, browser: str | None) -> Visit | None:
    """None unless the visit is this browser's."""
    return next((with_study(one) for one in _visit(visit_id) if one.browser == browser), None)


def change(visit: Visit, **values: Any) -> None:
    """Change the visit unless someone else has since it was read, and tell its tabs."""
    values["version"] = visit.version + 1
    if not rows.update(Visit, values, id=visit.pk, version=visit.version):
        raise Conflict
    for name, value in values.items():
        setattr(visit, name, value)
    publish(visit.pk, {"type": "changed", "version": visit.version})


def move(visit: Visit, step: Step, deadline: datetime | None = None, **values: Any) -> None:
    now = timezone.now()
    if visit.step in (Step.LOBBY, Step.DIALOGUE):
        values["duty_seconds"] = visit.duty_seconds + (now - visit.step_at).total_seconds()
    if step not in (*TALKING, Step.DONE):  # A dialogue keeps its own deadline.
        deadline = deadline or after(IDLE_SECONDS)
    change(visit, **{"step_at": now, **values}, step=step, deadline=deadline, asked_at=None)

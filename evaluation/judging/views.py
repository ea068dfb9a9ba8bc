"""The page on which a third party rates."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evaluation.judging import leases
from evaluation.models import Item
from inference.privacy import mask
from wizard_app.chat.models import Turn
from wizard_app.crowd.models import Role, Visit
from wizard_app.refusals import Refused


def page(request: HttpRequest, visit: Visit) -> HttpResponse:
    context: dict[str, Any] = {"visit": visit, "study": visit.study}
    try:
        if request.method == "POST":
            leases.submit(visit_id=visit.pk, posted=request.POST)
    except Refused as refusal:
        context["refusal"] = refusal
    held = leases.current(visit_id=visit.pk)
    if not held or not (item := held.item) or (request.POST and "refusal" not in context):
        return redirect("visit", visit.pk)
    shown = [_transcript(item, key) for key in (item.dialogue_id, item.other_id) if key]
    context |= {
        "assignment": held,
        "transcripts": shown[::-1] if held.swapped else shown,
        "plan": leases.plan_of(visit.study),
        "measures": leases.JUDGING.measures(visit.study),
    }
    return render(request, "visit/judging.html", context)


def _transcript(item: Item, dialogue_id: UUID) -> list[tuple[bool, str]]:
    """Whether the Wizard speaks, and what is said. Nothing names the system."""
    turns = Turn.objects.filter(dialogue=dialogue_id)
    if item.turn:
        turns = turns.filter(number__lte=item.turn.number)
    rows = list(turns.values_list("seat", "seat__role", "text"))
    rated = max((seat for seat, role, _ in rows if role != Role.APPRENTICE), default=None)
    return [(seat == rated, mask(text)) for seat, _, text in rows]

"""A demo dialogue with any Wizard, beside what the Wizard saw and picked."""

import json
from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from inference.dialogue import Turn, passages_of
from inference.errors import InputError
from wizard_app.chat.models import Dialogue, Event
from wizard_app.crowd import identity, path, visits
from wizard_app.crowd.models import Cohort, Visit
from wizard_app.studies import lifecycle, wizards
from wizardlab.console.demo import demo_visit
from wizardlab.exchange import reading


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    name = request.POST.get("wizard", "")
    if not (browser := identity.browser_of(request.COOKIES)) or name not in wizards.names():
        return redirect("wizards")
    try:
        wizard, study = wizards.named(name), lifecycle.demo()
    except InputError as error:
        raise Http404 from error
    with transaction.atomic():
        visit = demo_visit(study, browser)
        path.to_lobby(visit)
        visits.change(visit, wizard=wizard)
    return redirect("playground", visit.pk)


@require_safe
def page(request: HttpRequest, visit_id: UUID) -> HttpResponse:
    return render(request, "console/wizards/playground.html", {"visit": _own(request, visit_id)})


@require_safe
def picks(request: HttpRequest, visit_id: UUID) -> HttpResponse:
    """The page asks again with `?since=`, and gets nothing until something has happened."""
    visit = _own(request, visit_id)
    chosen = Dialogue.objects.filter(seats__visit=visit)
    events = Event.objects.filter(dialogue__in=chosen)
    wizard = visit.wizard
    assert wizard
    version = f"{events.count()}-{wizard.state}"
    if request.GET.get("since") == version:
        return HttpResponse(status=204)
    turns = [
        _shown(turn) | {"number": number}
        for dialogue in reading.dialogues(chosen)
        for number, turn in enumerate(dialogue.turns, 1)
        if dialogue.seats[turn.seat].kind == "model"
    ]
    failures = events.filter(kind=Event.Kind.FAILURE).order_by("number")
    context = {"wizard": wizard, "version": version, "turns": turns[::-1], "failures": failures}
    return render(request, "console/wizards/picks.html", context)


def _own(request: HttpRequest, visit_id: UUID) -> Visit:
    demos = Visit.objects.filter(cohort=Cohort.DEMO, wizard__isnull=False)
    return get_object_or_404(demos, pk=visit_id, browser=identity.browser_of(request.COOKIES))


def _shown(turn: Turn) -> dict[str, Any]:
    extra = json.dumps(turn.extra | {"timings": turn.timings}, indent=2, ensure_ascii=False)
    return {"turn": turn, "passages": passages_of(turn.panel), "extra": extra}

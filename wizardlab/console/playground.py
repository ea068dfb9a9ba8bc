"""A demo dialogue with any Wizard, beside what the Wizard saw and picked."""

import json
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from inference.dialogue import MOST_STATES, Turn, passages_of
from inference.errors import InputError
from wizard_app.chat import work
from wizard_app.chat.models import Dialogue, Event
from wizard_app.crowd import identity, path, visits
from wizard_app.crowd.models import Cohort, Visit
from wizard_app.studies import lifecycle, wizards
from wizard_app.studies.config import SAMPLE
from wizardlab.console.demo import demo_visit
from wizardlab.exchange import reading

COLOURS = 12  # As many as the stylesheet has for segments.


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    name = request.POST.get("wizard", "")
    if not (browser := identity.browser_of(request.COOKIES)) or name not in wizards.names():
        return redirect("wizards")
    try:
        wizard, study = wizards.named(name), lifecycle.demo(request.POST.get("corpus", SAMPLE))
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
    turns: list[dict[str, Any]] = [
        _shown(turn) | {"number": number}
        for dialogue in reading.dialogues(chosen)
        for number, turn in enumerate(dialogue.turns, 1)
        if dialogue.seats[turn.seat].kind == "model"
    ]
    failures = events.filter(kind=Event.Kind.FAILURE).order_by("number")
    context: dict[str, Any] = {
        "wizard": wizard,
        "version": version,
        "turns": turns[::-1],
        "failures": failures,
    }
    if turns and "templates" in turns[-1]["turn"].extra and (dialogue := chosen.last()):
        context["choice"] = {"visit": visit, "states": dialogue.extra.get("template", [])}
        context["choice"]["templates"] = turns[-1]["turn"].extra["templates"]
    return render(request, "console/wizards/picks.html", context)


@require_POST
def choose_template(request: HttpRequest, visit_id: UUID) -> HttpResponse:
    """For the dialogue's later replies. With no states, the Wizard chooses again."""
    visit = _own(request, visit_id)
    dialogue = get_object_or_404(Dialogue, seats__visit=visit)
    given = request.POST.get("states", "").replace(",", " ").split()
    last = dialogue.turns.filter(seat__wizard__isnull=False).order_by("number").last()
    count = last.extra.get("states", 0) if last else 0
    if len(given) > MOST_STATES or not {*given} <= {*map(str, range(count))}:
        problem = f"A template is up to {MOST_STATES} states, each from 0 to {count - 1}."
        messages.error(request, problem)
    else:
        work.set_template(dialogue.pk, list(map(int, given)))
    return redirect("playground-picks", visit.pk)


def _own(request: HttpRequest, visit_id: UUID) -> Visit:
    demos = Visit.objects.filter(cohort=Cohort.DEMO, wizard__isnull=False)
    return get_object_or_404(demos, pk=visit_id, browser=identity.browser_of(request.COOKIES))


def _shown(turn: Turn) -> dict[str, Any]:
    extra = json.dumps(turn.extra | {"timings": turn.timings}, indent=2, ensure_ascii=False)
    segments = [one | {"colour": one["state"] % COLOURS} for one in turn.extra.get("segments", [])]
    return {"turn": turn, "passages": passages_of(turn.panel), "extra": extra, "segments": segments}

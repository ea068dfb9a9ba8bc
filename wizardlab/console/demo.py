"""The home page, where one person can try every seat."""

from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from inference.errors import InputError
from inference.wizards import BUILT_IN, installed
from wizard_app.chat import dialogues
from wizard_app.chat.models import Dialogue
from wizard_app.crowd import arrivals, identity, path, visits
from wizard_app.crowd.models import Cohort, Participant, Role, Visit
from wizard_app.studies import lifecycle, wizards
from wizard_app.studies.models import Study


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    missing = [] if settings.SCALED else [n for n, spec in BUILT_IN.items() if not installed(spec)]
    context = {
        "wizards": [name for name in wizards.names() if name not in missing],
        "missing": missing,
        "demo": lifecycle.demo(),
    }
    response = render(request, "console/home.html", context)
    identity.remember(request, response)
    return response


def demo_visit(study: Study, browser: str) -> Visit:
    person = study.participants.create(cohort=Cohort.DEMO, source=Participant.Source.BROWSER)
    return arrivals.admit(person, browser)


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    if not (browser := identity.browser_of(request.COOKIES)):
        return redirect("home")
    study, seat = lifecycle.demo(), request.POST.get("seat")

    def arrive() -> Visit:
        return demo_visit(study, browser)

    with transaction.atomic():
        visit = arrive()
        if seat == "both":
            both = dialogues.start(study, {Role.APPRENTICE: arrive(), Role.WIZARD: visit})
            return redirect("demo-both", both.pk)
        if seat == Role.WIZARD:
            dialogues.start(study, {Role.APPRENTICE: None, Role.WIZARD: visit})
        else:
            try:
                wizard = wizards.named(request.POST.get("wizard", ""))
            except InputError as error:
                raise Http404 from error
            path.to_lobby(visit)
            visits.change(visit, wizard=wizard)
    return redirect("visit", visit.pk)


@require_safe
def both(request: HttpRequest, dialogue_id: UUID) -> HttpResponse:
    dialogue = get_object_or_404(Dialogue, pk=dialogue_id, cohort=Cohort.DEMO)
    return render(request, "console/both.html", {"dialogue": dialogue})

"""Trying any step of a study alone, in the demo cohort, on the real pages."""

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.views.decorators.http import require_POST, require_safe

from wizard_app.chat import dialogues, turns
from wizard_app.chat.events import lock
from wizard_app.chat.models import Ending
from wizard_app.crowd import identity, path, visits
from wizard_app.crowd.models import Outcome, Role, Step, Visit
from wizard_app.crowd.views import consent_context
from wizard_app.database import after
from wizard_app.studies.models import Study, WizardVersion
from wizardlab.console.access import access_study
from wizardlab.console.demo import demo_visit

LOBBY_SECONDS = 20


def available(study: Study) -> dict[str, str]:
    stages = {question.stage for question in study.config.questions}
    talks = study.kind != Study.Kind.JUDGING
    steps = {
        Step.CHECK: ("The whole path", True),
        Step.SCREENING: ("Screening", Step.SCREENING in stages),
        Step.INSTRUCTIONS: ("Instructions", True),
        Step.PRACTICE: ("Practice", talks and study.config.practice),
        Step.OPENING: ("Opening questions", Step.OPENING in stages),
        Step.LOBBY: ("Lobby", talks),
        Role.APPRENTICE: ("Apprentice's page", talks),
        Role.WIZARD: ("Wizard's page", talks),
        Step.RATING: ("Rating", talks),
        Step.CLOSING: ("Closing questions", Step.CLOSING in stages),
        Step.DONE: ("Debrief and code", True),
    }
    return {step: label for step, (label, has) in steps.items() if has}


@require_safe
def consent(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request, study_id)
    with translation.override(study.config.language):
        return render(request, "visit/consent.html", consent_context(study) | {"preview": True})


@require_POST
@transaction.atomic
def start(request: HttpRequest, study_id: int) -> HttpResponse:
    study, step = access_study(request, study_id), request.POST.get("step", "")
    if step not in available(study):
        raise Http404
    secret = identity.secret_of(request)
    visit = demo_visit(study, identity.hashed(secret))
    chosen = [one for one in study.systems.all() if str(one.pk) == request.POST.get("system")]
    _bring_to(visit, step, chosen[0].wizard if chosen else study.wizard)
    response = redirect("visit", visit.pk)
    identity.remember(request, response, secret)
    return response


def _bring_to(visit: Visit, step: str, model: WizardVersion | None) -> None:
    if step == Step.PRACTICE:
        dialogues.start_practice(visit, visit.roles[0])
    elif step == Step.LOBBY:
        path.to_lobby(visit)
        visits.change(visit, not_before=after(LOBBY_SECONDS))
    elif step == Role.APPRENTICE and model:  # Through the lobby, while the model loads.
        path.to_lobby(visit)
        visits.change(visit, wizard=model, not_before=None)
    elif step in (*Role.values, Step.RATING):
        role = Role.WIZARD if step == Role.WIZARD else Role.APPRENTICE
        started = dialogues.start(visit.study, {role: visit, dialogues.other(role): None})
        if step == Step.RATING:
            dialogue = lock(started.pk)
            dialogue.speaker = Role.WIZARD
            turns.store(dialogue, "…")
            dialogues.end(dialogue, Ending.COMPLETED)
    elif step == Step.DONE:
        path.finish(visit, Outcome.COMPLETED)
    else:
        visits.move(visit, Step(step), results=[Outcome.COMPLETED] * (step == Step.CLOSING))

"""The participant's pages."""

import pkgutil
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone, translation
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_http_methods

from wizard_app import rows
from wizard_app.crowd import (
    arrivals,
    consent,
    identity,
    ledger,
    onboarding,
    questions,
    recruiters,
    visits,
)
from wizard_app.crowd.arrivals import Entry, Source
from wizard_app.crowd.models import Cohort, Participant, Step
from wizard_app.evaluating import evaluation
from wizard_app.refusals import Refused
from wizard_app.studies.models import Study

page = require_http_methods(["GET", "HEAD", "POST"])
TEMPLATES = {
    **dict.fromkeys((Step.SCREENING, Step.OPENING, Step.CLOSING), "questions"),
    **{step: step.value for step in (Step.INSTRUCTIONS, Step.BETWEEN, Step.DONE)},
}
_named, _coded = (
    rows.Select(Study, by, "is_demo", without=["settings"]) for by in ("name", "code")
)


def _find(code: str, browser: str) -> tuple[Study, Entry | None]:
    """A link holds a study's code, a personal invitation or the simulator's token."""
    if simulated := identity.simulation_of(code):
        entry = Entry(Cohort.SIMULATED, Source.BROWSER, browser, browser, group=simulated["group"])
        for study in _named(simulated["study"], False):
            return study, entry
    if not code.isalnum():
        raise Http404
    for study in _coded(code, False):
        return study, None
    person = get_object_or_404(Participant, invite=code)
    return person.study, Entry(Cohort.REAL, Source.INVITE, person.recruiter_id or "", browser)


@login_not_required
@never_cache
@page
def enter(request: HttpRequest, code: str) -> HttpResponse:
    """Only consent makes an arrival, so a link preview is not a participant."""
    browser = identity.browser_of(request.COOKIES)
    study, entry = _find(code, browser or "")
    with translation.override(study.config.language):
        try:
            if browser is None and (request.method == "POST" or "again" in request.GET):
                raise Refused("cookies", _("Please allow cookies, then open the link again."))
            entry = entry or recruiters.entry_of(study, request.GET, browser or "")
            response = _enter(request, study, entry)
        except Refused as refusal:
            context = {"study": study, "refusal": refusal, "now": timezone.now()}
            response = render(request, "visit/refused.html", context, status=403)
        identity.remember(request, response)
        return response


def _enter(request: HttpRequest, study: Study, entry: Entry) -> HttpResponse:
    person = entry.participant(study)
    if not entry.browser and person and person.visits.exists():
        # Their visit can move to this browser only once it has its cookie.
        query = request.GET.copy()
        query["again"] = "1"
        return redirect(f"{request.path}?{query.urlencode()}")
    visit = arrivals.last_visit(study, entry)
    if visit and visit.step != Step.DONE:
        return redirect("visit", visit.pk)
    try:
        arrivals.check(study, entry)
    except Refused:
        if visit:  # Their last page has their code.
            return redirect("visit", visit.pk)
        raise
    if getattr(request, "scope", {}).get("crowded") and not visit:
        raise arrivals.busy("crowded")
    context = consent_context(study) | {"earlier": visit}
    if "decline" in request.POST:
        return render(request, "visit/declined.html", context)
    if request.method == "POST":
        try:
            agreed, may_release = consent.agree(study, request.POST)
        except Refused as refusal:
            return render(request, "visit/consent.html", context | {"refusal": refusal})
        recruiters.verify(study, entry)
        visit = arrivals.arrive(
            study_id=study.pk, entry=entry, consent=agreed, may_release=may_release
        )
        return redirect("visit", visit.pk)
    return render(request, "visit/consent.html", context)


def consent_context(study: Study) -> dict[str, Any]:
    return {"study": study, "form": consent.form_of(study), "rates": ledger.rates(study.config)}


@login_not_required
@never_cache
@page
@xframe_options_sameorigin  # The demo shows both seats side by side.
def visit_page(request: HttpRequest, visit_id: UUID) -> HttpResponse:
    if not (visit := visits.of_browser(visit_id, identity.browser_of(request.COOKIES))):
        raise Http404
    study = visit.study
    with translation.override(study.config.language):
        context: dict[str, Any] = {"visit": visit, "study": study}
        if visit.step == Step.JUDGING:
            judging: HttpResponse = pkgutil.resolve_name(settings.JUDGING_PAGE)(request, visit)
            return judging
        if request.method == "POST":
            try:
                onboarding.submit(visit_id=visit.pk, posted=request.POST)
            except Refused as refusal:
                context["refusal"] = refusal
            else:
                return redirect("visit", visit.pk)
        template = TEMPLATES.get(Step(visit.step), "live")
        if template == "live":
            context["measures"] = evaluation(study).measures(study)
        elif template == "questions":
            context["fields"] = questions.fields(visit, request.POST)
        elif template == "done":
            context["exit"] = recruiters.exit_of(visit)
        context |= {"rates": ledger.rates(study.config), "earned": ledger.earned_by(visit)}
        return render(request, f"visit/{template}.html", context)

"""A round's plan and price, its launch, and its report."""

import threading
from collections.abc import Callable

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from evaluation import defining
from evaluation.plans import LivePlan
from evaluation.rounds import pricing, standing
from wizard_app.crowd.models import Cohort
from wizard_app.database import stepping_aside
from wizard_app.jobs.models import Job
from wizard_app.studies import audit
from wizard_app.studies.models import Study
from wizardlab.console.access import access_study, action
lazy from evaluation.reporting import report_of

COHORTS = (Cohort.REAL, Cohort.SIMULATED)
_drawing = threading.Lock()  # Matplotlib's settings are shared by all threads.


class BudgetForm(forms.Form):
    budget = forms.DecimalField(min_value=1, max_value=10**9)


def launch(job: Job, progress: Callable[[str], None]) -> list[str]:
    assert job.study
    defining.open_study(job.study, progress)
    audit.record(job.by, job.study, "Launched the round")
    return ["The plan is frozen, and the round is open."]


def _round(request: HttpRequest, study_id: int) -> Study:
    if (study := access_study(request, study_id)).kind == Study.Kind.STUDY:
        raise Http404
    return study


@require_safe
def plan(request: HttpRequest, study_id: int) -> HttpResponse:
    study = _round(request, study_id)
    planned, form = defining.plan_of(study), BudgetForm(request.GET)
    context: dict[str, object] = {"study": study, "plan": planned}
    if isinstance(planned, LivePlan):
        budget = form.cleaned_data["budget"] if form.is_valid() else study.config.budget
        now = standing.of(study, Cohort.REAL)
        context |= {
            "budget": budget,
            "prices": pricing.prices(planned, study.config, budget),
            "systems": study.systems.select_related("wizard"),
            "retired": now.retired,
            "status": standing.status(study, now),
        }
    return render(request, "console/rounds/plan.html", context)


@action
def choose_claim(request: HttpRequest, study_id: int) -> None:
    study = _round(request, study_id)
    defining.update(study, defining.values_of(study) | {"claim": request.POST.get("claim")})
    audit.record(request.user, study, f"Chose the claim {request.POST['claim']}")


@require_safe
def report(request: HttpRequest, study_id: int) -> HttpResponse:
    study = _round(request, study_id)
    cohort = Cohort.SIMULATED if request.GET.get("cohort") == Cohort.SIMULATED else Cohort.REAL
    context: dict[str, object] = {"study": study, "cohort": cohort}
    made = report_of(study, cohort) if study.opened_at else None
    if made and (made.analysis.measures or made.preferences):
        files = reverse("study-report-file", args=[study.pk, cohort, "_"]).removesuffix("_")
        context |= {"report": made.fragment(files), "files": files}
    return render(request, "console/rounds/report.html", context)


@require_safe
def report_file(request: HttpRequest, study_id: int, cohort: str, name: str) -> HttpResponse:
    study = _round(request, study_id)
    if cohort not in COHORTS:
        raise Http404
    made = report_of(study, cohort)
    if name in ("report.html", "report.zip"):
        audit.record(request.user, study, f"Downloaded {name}")
    elif name.removesuffix(".svg") not in made.figures:
        raise Http404
    with stepping_aside(), _drawing:
        if name.endswith(".svg"):
            headers = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
            figure = made.figure(name.removesuffix(".svg"))
            return HttpResponse(figure, content_type="image/svg+xml", headers=headers)
        body = made.archive() if name == "report.zip" else made.page()
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(body, content_type="application/octet-stream", headers=headers)

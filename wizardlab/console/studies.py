"""Creating, piloting and running studies."""

from collections.abc import Callable

from django.db.models import Avg, Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from evaluation import defining
from evaluation.models import Assignment, Rating
from inference.errors import InputError
from wizard_app.chat.models import Ending
from wizard_app.crowd import quality, recruiters
from wizard_app.crowd.models import Cohort
from wizard_app.jobs import running
from wizard_app.studies import audit, config, lifecycle
from wizard_app.studies.models import Study
from wizardlab.console import previews, rounds
from wizardlab.console.access import (
    access_study,
    action,
    admin_only,
    cohort_of,
    site_url,
    studies_of,
    user_of,
)
from wizardlab.console.forms import JudgingForm, RoundForm, SettingsForm, StudyForm, TomlForm

FORMS: dict[str, tuple[type[SettingsForm], str]] = {
    "study": (StudyForm, "Create a study"),
    "round": (RoundForm, "Plan a round"),
    "judging": (JudgingForm, "Have stored dialogues rated"),
}
CHANGES: dict[str, tuple[Callable[[Study], None], str]] = {
    "open": (defining.open_study, "Opened"),
    "paused": (lifecycle.pause, "Paused"),
    "closed": (lifecycle.close_study, "Closed"),
}


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    completed = Q(dialogues__cohort=Cohort.REAL, dialogues__ending=Ending.COMPLETED)
    studies = studies_of(user_of(request)).filter(is_demo=False).select_related("corpus", "wizard")
    counted = studies.defer("settings").annotate(completed=Count("dialogues", filter=completed))
    return render(request, "console/studies.html", {"studies": counted.order_by("-created_at")})


def _created(request: HttpRequest, form: SettingsForm, heading: str) -> HttpResponse:
    if form.is_valid():
        try:
            study = defining.create(form.values())
        except InputError as error:
            form.add_error(None, str(error))
        else:
            audit.record(request.user, study, "Created the study")
            return redirect("study" if study.kind == Study.Kind.STUDY else "study-plan", study.pk)
    context = {"form": form, "heading": heading, "action": "Create"}
    return render(request, "console/form.html", context)


@admin_only
def new(request: HttpRequest) -> HttpResponse:
    form, heading = FORMS.get(request.GET.get("kind", ""), FORMS["study"])
    return _created(request, form(request.POST or None), heading)


@admin_only
def clone(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request, study_id)
    copy = defining.values_of(study) | {"name": f"{study.name[:75]} copy"}
    form = TomlForm(request.POST or None, initial={"toml": config.as_toml(copy)})
    return _created(request, form, f"Clone {study.name}")


@require_safe
def overview(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request, study_id)
    cohort = cohort_of(request, study)
    dialogues = study.dialogues.filter(cohort=cohort)
    # Asked by joins, SQLite would try every dialogue for every assignment.
    rated = Assignment.dialogues.through.objects.filter(
        dialogue__study=study, dialogue__cohort=cohort
    )
    own = rated.exclude(assignment__in=Assignment.objects.filter(item__gt=0))
    ratings = Rating.objects.filter(assignment__in=own.values("assignment"))
    context = {
        "study": study,
        "cohort": cohort,
        "link": recruiters.link(study, site_url(request)),
        "counts": dialogues.aggregate(
            started=Count("pk"), completed=Count("pk", filter=Q(ending=Ending.COMPLETED))
        ),
        "arrivals": study.visits.filter(cohort=cohort).count(),
        # A round's pooled means mislead, and looking at them is peeking.
        "means": ratings.values("measure").annotate(mean=Avg("score")).order_by("measure")
        if study.kind == Study.Kind.STUDY
        else (),
        "switched_off": quality.switched_off(study.config.language),
        "previews": previews.available(study),
    }
    return render(request, "console/study/overview.html", context)


@action
def set_state(request: HttpRequest, study_id: int) -> HttpResponse | None:
    study, state = access_study(request, study_id), request.POST.get("state", "")
    if state not in CHANGES:
        raise Http404
    if state == Study.State.OPEN and study.kind != Study.Kind.STUDY and not study.opened_at:
        job = running.submit(rounds.launch, f"Launch {study}", request.user, study=study)
        return redirect("job", job.pk)
    change, done = CHANGES[state]
    change(study)
    audit.record(request.user, study, f"{done} the study")
    return None


@admin_only
def settings(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request, study_id)
    form = TomlForm(
        request.POST or None, initial={"toml": config.as_toml(defining.values_of(study))}
    )
    if form.is_valid():
        try:
            changed = defining.update(study, form.values())
        except InputError as error:
            form.add_error(None, str(error))
            study.refresh_from_db()
        else:
            audit.record(request.user, study, f"Changed the settings: {', '.join(changed)}")
            return redirect("study", study.pk)
    context = {"study": study, "form": form, "changeable": (*config.LIMITS, *config.NOTICES)}
    return render(request, "console/study/settings.html", context)


@require_safe
def toml(request: HttpRequest, study_id: int) -> HttpResponse:
    text = config.as_toml(defining.values_of(access_study(request, study_id)))
    headers = {"Content-Disposition": 'attachment; filename="study.toml"'}
    return HttpResponse(text, content_type="text/plain; charset=utf-8", headers=headers)

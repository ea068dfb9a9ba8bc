"""What is happening in a study now, and stepping in."""

from uuid import UUID

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from wizard_app.chat import lobby, oversight
from wizard_app.chat.models import RUNNING_STATES, Dialogue, Event
from wizard_app.crowd.models import Step
from wizard_app.jobs import health, workers
from wizardlab.console.access import access_study, action, admin_only, cohort_of
from wizardlab.exchange import reading

SHOWN = 100


@admin_only
@require_safe
def monitor(request: HttpRequest, study_id: int) -> HttpResponse:
    study, now = access_study(request, study_id), timezone.now()
    cohort = cohort_of(request, study)
    visits = study.visits.filter(cohort=cohort)
    counts = {row["step"]: row["n"] for row in visits.values("step").annotate(n=Count("pk"))}
    waiting = visits.filter(step=Step.LOBBY).select_related("participant", "wizard")
    running = study.dialogues.filter(cohort=cohort, state__in=RUNNING_STATES)
    context = {
        "study": study,
        "cohort": cohort,
        "steps": [(step.label, counts[step]) for step in Step if step in counts],
        "waiting": [
            (visit, (now - visit.step_at).total_seconds(), lobby.reason(visit))
            for visit in waiting.order_by("step_at")[:SHOWN]
        ],
        "running": [
            (dialogue, (now - dialogue.state_at).total_seconds())
            for dialogue in running.order_by("state_at")[:SHOWN]
        ],
        "queues": health.queues(),
        "workers": workers.alive(),
    }
    return render(request, "console/study/monitor.html", context)


@admin_only
@require_safe
def watch(request: HttpRequest, dialogue_id: UUID) -> HttpResponse:
    row = get_object_or_404(Dialogue, pk=dialogue_id)
    shown = next(reading.dialogues(Dialogue.objects.filter(pk=row.pk)))
    context = {
        "study": row.study,
        "row": row,
        "turns": [(turn, shown.seats[turn.seat]) for turn in shown.turns],
        "seats": row.seats.exclude(visit=None).select_related("visit__participant"),
        "failures": row.events.filter(kind=Event.Kind.FAILURE).order_by("number"),
    }
    return render(request, "console/study/watch.html", context)


@action
def step_in(request: HttpRequest, dialogue_id: UUID) -> str:
    get_object_or_404(Dialogue, pk=dialogue_id)
    if "end" in request.POST:
        oversight.stop(dialogue_id=dialogue_id, by=request.user)
        return "The dialogue has ended, and nobody loses pay by it."
    oversight.tell(dialogue_id=dialogue_id, text=request.POST.get("text", ""), by=request.user)
    return "Your message is on their screens."

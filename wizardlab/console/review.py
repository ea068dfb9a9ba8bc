"""The queue of flagged work. A verdict decides what is exported, and leaves pay alone."""

from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from inference.errors import InputError
from wizard_app.chat.guards import OVERLAP
from wizard_app.chat.models import Dialogue, Flag, Seat, State
from wizard_app.studies import audit
from wizardlab.console.access import access_study, action, admin_only, cohort_of
from wizardlab.exchange import reading


@admin_only
@require_safe
def queue(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request, study_id)
    cohort = cohort_of(request, study)
    # One loose reply is common in good work. Many become the flag `unrelated`.
    serious = Flag.objects.filter(seat=OuterRef("pk")).exclude(kind=OVERLAP)
    seats = Seat.objects.filter(
        Exists(serious.filter(Q(seat__visit__isnull=False) | Q(kind__in=("abuse", "offensive")))),
        dialogue__study=study,
        dialogue__cohort=cohort,
        dialogue__state=State.ENDED,
        dialogue__erased=False,
    )
    waiting = seats.filter(verdict="")
    at = request.GET.get("at", "")
    place = int(at) if at.isdecimal() and len(at) < 10 else 0
    seat = seats.filter(pk=place).first() or waiting.filter(pk__gt=place).first() or waiting.first()
    context = {"study": study, "cohort": cohort, "seat": seat, "left": waiting.count()}
    if seat:
        shown = next(reading.dialogues(Dialogue.objects.filter(pk=seat.dialogue_id)))
        context |= {
            "turns": [(turn, shown.seats[turn.seat]) for turn in shown.turns],
            "flags": seat.flags.select_related("turn"),
            "next": waiting.filter(pk__gt=seat.pk).first() or waiting.first(),
            "previous": seats.filter(pk__lt=seat.pk).last(),
        }
    return render(request, "console/study/review.html", context)


@action
def judge(request: HttpRequest, seat_id: int) -> HttpResponse:
    seat = get_object_or_404(Seat, pk=seat_id)
    if (verdict := request.POST.get("verdict", "")) not in Seat.Verdict.values:
        raise InputError("Approve or reject it.")
    Seat.objects.filter(pk=seat_id).update(verdict=verdict)
    dialogue = seat.dialogue
    what = f"{verdict.capitalize()} the {seat.role}'s work in the dialogue {dialogue.pk}"
    audit.record(request.user, dialogue.study, what)
    page = reverse("study-review", args=[dialogue.study_id])
    return redirect(f"{page}?cohort={dialogue.cohort}&at={request.POST.get('next', '')[:10]}")

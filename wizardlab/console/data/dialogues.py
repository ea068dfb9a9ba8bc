"""Finding a study's dialogues, and replaying one."""

from collections import defaultdict
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from wizard_app.chat.models import Dialogue, Event, Turn
from wizardlab.console.access import access_study, cohort_of, studies_of, user_of
from wizardlab.console.data.forms import FilterForm
from wizardlab.exchange import reading, selecting
from wizardlab.exchange.panels import as_text

PER_PAGE = 50


@require_safe
def index(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request, study_id)
    cohort, form = cohort_of(request, study), FilterForm(request.GET)
    context = {"study": study, "cohort": cohort, "form": form}
    if not form.is_valid():
        return render(request, "console/data/dialogues.html", context)
    selection = form.selection(rejected=True, simulated=True, demo=True)
    chosen = selection.of(study, cohort).order_by("-started_at", "-pk")
    # A search reads every turn, so one pass gives both the ids and their number.
    keys = list(chosen.values_list(as_text("id"), flat=True))
    asked = request.GET.get("page")
    page = Paginator(keys, PER_PAGE).get_page(0 if asked == "last" else asked)
    shown = Dialogue.objects.filter(pk__in=page.object_list).order_by("-started_at", "-pk")
    said = Turn.objects.filter(dialogue__in=page.object_list)
    said = said.filter(
        selecting.containing("text", selection.search) if selection.search else Q(number=0)
    )
    quotes = dict(said.order_by("-number").values_list("dialogue", "text"))
    context |= {
        "page": page,
        "rows": [
            (row, quotes.get(row.pk)) for row in selecting.with_score(shown, selection.measure)
        ],
        "measure": selection.measure,
        "filtered": any(form.given().values()),
        "narrowed": any(value for name, value in form.given().items() if name != "search"),
    }
    return render(request, "console/data/dialogues.html", context)


@require_safe
def detail(request: HttpRequest, dialogue_id: UUID) -> HttpResponse:
    """With `?turn=N`, the dialogue as it stood once its Nth turn was sent, and the panel then."""
    row = get_object_or_404(Dialogue, pk=dialogue_id, study__in=studies_of(user_of(request)))
    shown = next(reading.dialogues(Dialogue.objects.filter(pk=row.pk)))
    turns = [(turn, shown.seats[turn.seat]) for turn in shown.turns]
    steps = [str(n + 1) for n in range(len(turns) + bool(shown.unanswered_panel))]
    scores = defaultdict(list)
    for rating in shown.ratings:
        scores[rating.rater, shown.by_third_party(rating), rating.turn].append(rating)
    context = {
        "study": row.study,
        "row": row,
        "dialogue": shown,
        "turns": turns,
        "steps": steps,
        "scores": dict(scores),
        "failures": row.events.filter(kind=Event.Kind.FAILURE).order_by("number"),
    }
    if (step := request.GET.get("turn")) in steps:
        number = int(step)
        # While the Apprentice writes, the Wizard's last panel is still the latest.
        last = next((turn for turn in shown.turns[:number][::-1] if turn.panel), None)
        unanswered = number > len(turns)
        context |= {
            "step": step,
            "turns": turns[:number],
            "unanswered": unanswered,
            "panel": shown.unanswered_panel if unanswered else last.panel if last else (),
            "picked": None if unanswered or not last else last.picked,
            "earlier": number - 1,
            "later": number + 1 if number < len(steps) else None,
        }
    return render(request, "console/data/dialogue.html", context)

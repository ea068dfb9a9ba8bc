"""The plots at the foot of a study's overview. The page fetches them once it is shown."""

import statistics
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from pydantic_core import from_json

from evaluation.models import Rating
from wizard_app.chat.models import Dialogue, Retrieval, Turn
from wizard_app.crowd.models import Role
from wizard_app.studies.models import Study
from wizardlab.console.access import access_study, cohort_of
from wizardlab.exchange.panels import as_text
from wizardlab.exchange.reading import OVERALL

LATEST = 1000  # Dialogues, for the plots that read every turn.
MOST_BARS = 12
MOST_MEASURES = 6
SECONDS = (5, 10, 20, 30, 45, 60, 90, 120)


@dataclass(frozen=True)
class Plot:
    title: str
    unit: str  # What the bars count.
    bars: list[tuple[str, int]]
    caption: str = ""

    @property
    def longest(self) -> int:
        return max(count for _, count in self.bars)


def histogram(counts: Counter[int]) -> list[tuple[str, int]]:
    """Bins of equal width from the least value to the greatest, the empty ones included."""
    if not counts:
        return []
    low, high = min(counts), max(counts)
    width = (high - low) // MOST_BARS + 1
    bins: Counter[int] = Counter()
    for value, count in counts.items():
        bins[(value - low) // width] += count
    starts = enumerate(range(low, high + 1, width))
    return [(f"{s}–{s + width - 1}" if width > 1 else str(s), bins[n]) for n, s in starts]


def _mean(counts: Counter[int]) -> str:
    return f"Mean {statistics.fmean(counts, counts.values()):.2f}." if counts else ""


@require_safe
def part(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request, study_id)
    dialogues = study.dialogues.filter(cohort=cohort_of(request, study), erased=False)
    latest = dialogues.order_by("-started_at").values("pk")[:LATEST]
    plots = [*_of_dialogues(dialogues), *_of_turns(latest)]
    if study.kind == Study.Kind.STUDY:  # In a round, to look at the scores is to peek.
        plots += _of_ratings(latest)
    context = {
        "plots": [plot for plot in plots if any(count for _, count in plot.bars)],
        "latest": LATEST if dialogues[LATEST:].exists() else None,
    }
    return render(request, "console/data/bars.html", context)


def _of_dialogues(dialogues: QuerySet[Dialogue]) -> Iterator[Plot]:
    lengths = Counter(dict(dialogues.values_list("turn_count").annotate(Count("pk"))))
    yield Plot("Length in turns", "Dialogues", histogram(lengths), _mean(lengths))
    topics = Counter(dict(dialogues.exclude(topic="").values_list("topic").annotate(Count("pk"))))
    most = sorted(topics.items(), key=lambda item: (-item[1], item[0]))[:MOST_BARS]
    yield Plot("Topics", "Dialogues", most, f"The most frequent of {len(topics):,}.")


def _of_ratings(latest: Any) -> Iterator[Plot]:
    found = Rating.objects.filter(OVERALL, assignment__dialogues__in=latest).order_by()
    measures: dict[str, Counter[int]] = defaultdict(Counter)
    for measure, score, count in found.values_list("measure", "score").annotate(Count("pk")):
        measures[measure][score] = count
    for measure, scores in sorted(measures.items())[:MOST_MEASURES]:
        scale = Counter(dict.fromkeys(range(1, 6), 0) | scores)
        yield Plot(f"Ratings: {measure}", "Ratings", histogram(scale), _mean(scores))


def _of_turns(latest: Any) -> Iterator[Plot]:
    key = as_text("dialogue")
    sizes = defaultdict(list)
    for dialogue, number, reason, digests in Retrieval.objects.filter(
        dialogue__in=latest
    ).values_list(key, "shown_for", "reason", as_text("passages")):
        sizes[dialogue, number].append((reason, digests.count(",") + (digests != "[]")))
    ranks: Counter[int] = Counter()
    reasons: Counter[str] = Counter()
    seconds = defaultdict(list)
    turns = Turn.objects.filter(dialogue__in=latest).order_by()
    for dialogue, number, role, place, timings in turns.values_list(
        key, "number", "seat__role", "pick_passage", as_text("timings")
    ):
        if (spent := from_json(timings).get("reply_ms")) is not None:
            seconds[role].append(spent / 1000)
        if groups := sizes.get((dialogue, number)):
            reason, rank = _picked(groups, place)
            reasons[reason] += 1
            if reason in Role.values:
                ranks[rank] += 1
    yield Plot(
        "Rank of the picked passage",
        "Picks",
        histogram(Counter({1: 0} | ranks)),
        "Among those retrieved for the same message.",
    )
    share = (
        f"{reasons['none'] / max(reasons.total(), 1):.0%} of the Wizard's turns use no sentence."
    )
    yield Plot(
        "Source of the sentence", "Turns", [(s, reasons[r]) for r, s in SOURCES.items()], share
    )
    for role in Role:
        if spent := seconds[role]:
            median = f"Median {statistics.median(spent):.1f} s."
            yield Plot(f"Seconds a turn: {role.label}", "Turns", _durations(spent), median)


SOURCES = {
    "topic": "The topic",
    "apprentice": "Apprentice's message",
    "wizard": "Wizard's message",
    "filler": "A filler",
    "search": "A search",
    "none": "No sentence",
}


def _picked(groups: list[tuple[str, int]], place: int | None) -> tuple[str, int]:
    """The reason of the group that holds this place on the panel, and its rank there from 1."""
    for reason, size in groups if place is not None else ():
        assert place is not None
        if place < size:
            return reason, place + 1
        place -= size
    return "none", 0


def _durations(seconds: Iterable[float]) -> list[tuple[str, int]]:
    counts = Counter(bisect_right(SECONDS, one) for one in seconds)
    labels = [
        *(f"{a}–{b}" for a, b in zip((0, *SECONDS), SECONDS, strict=False)),
        f"{SECONDS[-1]}+",
    ]
    return [(label, counts[place]) for place, label in enumerate(labels)]

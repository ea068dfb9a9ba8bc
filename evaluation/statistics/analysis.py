"""The analysis of a set of ratings, for a round or for a file collected anywhere."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from evaluation.statistics.design import Design
from evaluation.statistics.measure import Cut, Standard, analyse_measure
from evaluation.statistics.ratings import Rating
from evaluation.statistics.results import Analysis
from evaluation.statistics.samples import Floats
from evaluation.statistics.scale import FIVE_POINTS, Scale
from evaluation.statistics.stopping import Status, decide

ALPHA = 0.05


@dataclass(frozen=True, slots=True)
class Trial:
    """A design, with the names behind the rows and columns that its stopping rule reads."""

    design: Design
    systems: tuple[str, ...]
    raters: tuple[str, ...]  # Those who have finished, in the order in which they did.


def analyse(
    ratings: Iterable[Rating],
    scale: Scale = FIVE_POINTS,
    primary: str | None = None,
    trial: Trial | None = None,
) -> Analysis:
    """Scores, differences and agreement on each measure.

    The chance of any false difference is at most alpha over all measures together. A `primary`
    measure gets that alpha to itself, and the others share a second one.
    """
    by_measure: dict[str, list[Rating]] = defaultdict(list)
    for rating in ratings:
        by_measure[rating.measure].append(rating)
    pairs = {
        name: math.comb(len({rating.system for rating in rated}), 2)
        for name, rated in by_measure.items()
    }
    alpha, looks, status, cut = ALPHA, 1, None, None
    if trial:
        if primary is None:
            raise ValueError("A trial needs a primary measure.")
        alpha, looks = trial.design.alpha, len(trial.design.look_sizes)
        status = decide(trial.design, score_table(by_measure.get(primary, ()), trial))
        cut = _cut(trial, status)
        pairs[primary] = trial.design.pairs
    secondary = sum(count for name, count in pairs.items() if name != primary)

    measures = {}
    for name in sorted(by_measure, key=lambda name: name != primary):
        family = pairs[name] if name == primary else secondary
        standard = Standard(scale, alpha, alpha / max(family, 1), looks)
        measures[name] = analyse_measure(
            by_measure[name], standard, cut if name == primary else None
        )
    return Analysis(measures, 1 - alpha, primary, status)


def score_table(ratings: Sequence[Rating], trial: Trial) -> Floats:
    """The rows and columns that `decide` reads, from the primary measure's ratings."""
    rows = {rater: row for row, rater in enumerate(trial.raters)}
    cells = defaultdict(list)
    for rating in ratings:
        if rating.rater in rows:
            cells[rows[rating.rater], trial.systems.index(rating.system)].append(rating.score)
    table = np.full((len(trial.raters), len(trial.systems)), np.nan)
    for cell, scores in cells.items():
        table[cell] = sum(scores) / len(scores)
    return table


def _cut(trial: Trial, status: Status) -> Cut | None:
    """Intervals hold at the planned looks only, so raters since the last look are left out."""
    if not status.look:
        return None
    earlier = {}
    if trial.design.claim == "differences":
        # The test of such a pair ended at its look, and the interval must tell the same story.
        for a, b, _, look in status.decisions:
            earlier[frozenset((trial.systems[a], trial.systems[b]))] = status.rows_read[look - 1]
    return Cut(trial.raters[: status.rows_read[-1]], earlier)

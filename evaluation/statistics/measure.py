"""The analysis of one measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from evaluation.statistics import estimates
from evaluation.statistics.agreement import ordinal_alpha
from evaluation.statistics.boundaries import pocock
from evaluation.statistics.estimates import Contrast
from evaluation.statistics.ratings import Rating
from evaluation.statistics.results import MeasureResult, PairResult, SystemResult
from evaluation.statistics.samples import Floats, Sample, codes, dense, sample_of
from evaluation.statistics.scale import Scale
from evaluation.statistics.tiers import tiers_of

DIGITS = 10  # Drops rounding noise, so that equal scores come out equal.
FEW_RATERS = 10
MOST_BINS = 11


@dataclass(frozen=True, slots=True)
class Standard:
    """How strict the intervals are."""

    scale: Scale
    alpha: float  # For one system's score.
    pair_alpha: float  # One pair's share of it.
    looks: int = 1


@dataclass(frozen=True, slots=True)
class Cut:
    """The raters that a round's planned looks have read. Only they may decide its result."""

    raters: Sequence[str]
    earlier: Mapping[frozenset[str], int]  # How many of them, for a pair whose test ended sooner.


def analyse_measure(
    ratings: Sequence[Rating], standard: Standard, cut: Cut | None = None
) -> MeasureResult:
    scale, notes = standard.scale, []
    scores = np.array([rating.score for rating in ratings], dtype=float)
    planned = cut.raters if cut else ()
    people = codes([*planned, *(rating.rater for rating in ratings)])[len(planned) :]
    systems = codes(rating.system for rating in ratings)
    dialogues = dense(systems, codes(rating.dialogue for rating in ratings))
    units = dense(dialogues, codes(rating.turn for rating in ratings))

    if repeats := len(ratings) - 1 - dense(units, people).max():
        notes.append(f"Repeated ratings of one thing by one rater were averaged ({repeats:,}).")
    used = people < len(planned) if cut else np.ones(len(ratings), dtype=bool)
    if not used.all():
        notes.append(
            "Scores and pairs rest on the raters that the planned looks have read. "
            f"Other ratings ({(~used).sum():,}) count only towards the overall mean and agreement."
        )
    raters = len(np.unique(people))
    if raters == 1:
        notes.append("One rater gave every score, so the intervals speak of that rater alone.")
    elif raters < FEW_RATERS:
        notes.append(f"Only {raters} raters took part, which makes the intervals wide.")
    clusters = people if raters > 1 else dialogues

    every = list(dict.fromkeys(rating.system for rating in ratings))
    rows = {name: np.flatnonzero(used & (systems == code)) for code, name in enumerate(every)}
    names = sorted(name for name in every if len(rows[name]))
    samples = [sample_of(clusters[rows[n]], dialogues[rows[n]], scores[rows[n]]) for n in names]
    if lone := [n for n, sample in zip(names, samples, strict=True) if len(sample.raters) == 1]:
        notes.append(f"Too few ratings to say anything of {', '.join(lone)}.")

    contrasts, margins = {}, {}
    for a, b in combinations(range(len(names)), 2):
        before = cut.earlier.get(frozenset((names[a], names[b])), len(planned)) if cut else None
        contrasts[a, b], margins[a, b] = _compare(samples[a], samples[b], standard, before)
    fitted = estimates.adjusted_scores(samples, contrasts, scale)
    order = sorted(range(len(names)), key=lambda system: -round(fitted[system].value, DIGITS))

    labels, edges = _bins(scores, scale)
    results = {}
    for system in order:
        own, score = scores[rows[names[system]]], fitted[system].value
        margin = fitted[system].margin(pocock(standard.alpha, 1, 2))
        results[names[system]] = SystemResult(
            score=round(scale.clip(score), DIGITS),
            low=round(scale.clip(score - margin), DIGITS),
            high=round(scale.clip(score + margin), DIGITS),
            mean=round(float(own.mean()), DIGITS),
            sd=_sd(own),
            ratings=len(own),
            raters=len(np.unique(people[rows[names[system]]])),
            distribution=tuple(np.histogram(own, edges)[0].tolist()),
        )

    pairs, gaps = [], Scale(-scale.width, scale.width)
    for a, b in combinations(order, 2):
        contrast, margin = contrasts[min(a, b), max(a, b)], margins[min(a, b), max(a, b)]
        gap = contrast.estimate.value if a < b else -contrast.estimate.value
        gap, low, high = (round(gaps.clip(gap + by), DIGITS) + 0 for by in (0, -margin, margin))
        significant, count = low > 0 or high < 0, min(contrast.raters, raters)
        pairs.append(
            PairResult(names[a], names[b], gap, low, high, significant, contrast.paired, count)
        )
    above = [(p.a, p.b) if p.low > 0 else (p.b, p.a) for p in pairs if p.significant]

    return MeasureResult(
        mean=round(float(scores.mean()), DIGITS),
        sd=_sd(scores),
        alpha=ordinal_alpha(units, people, scores),
        ratings=len(ratings),
        raters=raters,
        bins=labels,
        systems=results,
        pairs=tuple(pairs),
        tiers=tiers_of(list(results), above),
        notes=tuple(notes),
    )


def _compare(
    a: Sample, b: Sample, standard: Standard, before: int | None
) -> tuple[Contrast, float]:
    """The best contrast of two systems, and the margin of its interval."""
    z = pocock(standard.pair_alpha, standard.looks, 2)
    paired = estimates.within_raters(a, b, standard.scale, before)
    if paired and (before or 2 * paired.raters >= min(len(a.raters), len(b.raters))):
        return paired, paired.estimate.margin(z)
    pooled = estimates.between_raters(a, b, standard.scale)
    if paired is None:
        return pooled, pooled.estimate.margin(z)

    # Few raters met both. All raters give the more precise answer, unless those few show that
    # one system's raters were stricter. The data picks, so each interval gets half the risk.
    z = pocock(standard.pair_alpha / 2, standard.looks, 2)
    clash = abs(paired.estimate.value - pooled.estimate.value)
    misled = clash > paired.estimate.margin(pocock(standard.alpha, 1, 2))
    chosen = paired if misled or paired.estimate.margin(z) < pooled.estimate.margin(z) else pooled
    return chosen, chosen.estimate.margin(z)


def _sd(scores: Floats) -> float:
    return round(float(scores.std(ddof=1)), DIGITS) if len(scores) > 1 else 0.0


def _bins(scores: Floats, scale: Scale) -> tuple[tuple[str, ...], Floats]:
    """Labels and edges: each point of a short scale, or else five equal ranges."""
    if scale.width < MOST_BINS and not (np.append(scores, scale) % 1).any():
        points = np.arange(scale.low, scale.high + 1, dtype=float)
        return tuple(f"{point:g}" for point in points), np.append(points, scale.high + 1) - 0.5
    edges = np.linspace(scale.low, scale.high, 6).round(DIGITS)
    return tuple(f"{low:g}–{high:g}" for low, high in pairwise(edges)), edges

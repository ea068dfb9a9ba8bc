"""Scores and differences, with intervals that treat raters and dialogues as clusters."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evaluation.statistics.boundaries import as_t
from evaluation.statistics.samples import Codes, Floats, Sample
from evaluation.statistics.scale import Scale


class Estimate(NamedTuple):
    value: float
    error: float  # The standard error; infinite when the data says nothing about it.
    freedom: float
    step: float  # How far one point in one rating moves it.

    def margin(self, z: float) -> float:
        return as_t(z, self.freedom) * self.error + self.step / 2


@dataclass(frozen=True, slots=True)
class Contrast:
    """An estimate of one system's score less another's."""

    estimate: Estimate
    paired: bool
    raters: int
    weight: float  # Its precision if every score had variance 1.
    # Each rater's pull on the estimate, as (raters, amounts). The squares sum to its variance.
    pulls: tuple[tuple[Codes, Floats], ...]


def within_raters(a: Sample, b: Sample, scale: Scale, before: int | None = None) -> Contrast | None:
    """From the raters who met both systems (those numbered below `before`), if two did."""
    both, in_a, in_b = np.intersect1d(a.raters, b.raters, assume_unique=True, return_indices=True)
    n = len(both) if before is None else int(np.searchsorted(both, before))
    if n < 2:
        return None
    both, in_a, in_b = both[:n], in_a[:n], in_b[:n]
    gaps = a.means[in_a] - b.means[in_b]
    pulls = _pulls(gaps)
    parts = [
        (max(float(pulls @ pulls), a.least_variance(in_a) + b.least_variance(in_b)), n - 1),
        (a.shared_variance(in_a), a.dialogues - 1),
        (b.shared_variance(in_b), b.dialogues - 1),
    ]
    scored = min(_scored(a, in_a), _scored(b, in_b))
    estimate = _estimate(gaps.mean(), parts, scale.point / scored)
    return Contrast(estimate, True, n, n / 2, ((both, pulls),))


def between_raters(a: Sample, b: Sample, scale: Scale) -> Contrast:
    """From all raters of either system. With no rater in common, this is Welch's interval."""
    n_a, n_b = len(a.raters), len(b.raters)
    _, in_a, in_b = np.intersect1d(a.raters, b.raters, assume_unique=True, return_indices=True)
    pulls_a, pulls_b = _pulls(a.means), _pulls(b.means)
    own_a, own_b = float(pulls_a @ pulls_a), float(pulls_b @ pulls_b)
    # A rater of both lifts both means, which cancels.
    common = 2 * float(pulls_a[in_a] @ pulls_b[in_b])
    left = 1 - common / (own_a + own_b) if common else 1
    steps = [scale.point / len(sample.cell_raters) for sample in (a, b)]
    parts = [
        (max(own_a * left, a.least_variance(), steps[0] ** 2), n_a - 1),
        (max(own_b * left, b.least_variance(), steps[1] ** 2), n_b - 1),
        (a.shared_variance(), a.dialogues - 1),
        (b.shared_variance(), b.dialogues - 1),
    ]
    return Contrast(
        estimate=_estimate(a.means.mean() - b.means.mean(), parts, max(steps)),
        paired=False,
        raters=n_a + n_b - len(in_a),
        weight=n_a * n_b / (n_a + n_b),
        pulls=((a.raters, pulls_a), (b.raters, -pulls_b)),
    )


def adjusted_scores(
    samples: Sequence[Sample], contrasts: Mapping[tuple[int, int], Contrast], scale: Scale
) -> list[Estimate]:
    """The scores whose gaps best fit the pairs' differences, around the overall mean.

    When every rater met every system, or only one, these are the plain means of raters' means.
    Otherwise they allow for a system having met stricter raters, as a retired one may have.
    """
    raters = max(int(sample.raters[-1]) for sample in samples) + 1
    sizes = np.array([len(sample.raters) for sample in samples])
    shares = sizes / sizes.sum()

    # Least squares. Column 0 holds the estimates and the others each rater's pull on them, so that
    # one solution gives the scores and their errors.
    overall = np.zeros(1 + raters)
    for share, sample in zip(shares, samples, strict=True):
        overall[0] += share * sample.means.mean()
        overall[1 + sample.raters] += share * _pulls(sample.means)
    normal, sums = np.outer(shares, shares), np.outer(shares, overall)
    for (a, b), contrast in contrasts.items():
        for this, other, weight in ((a, b, contrast.weight), (b, a, -contrast.weight)):
            normal[this, this] += contrast.weight
            normal[this, other] -= contrast.weight
            sums[this, 0] += weight * contrast.estimate.value
            for who, pulls in contrast.pulls:
                sums[this, 1 + who] += weight * pulls

    scores = []
    for sample, inverse in zip(samples, np.linalg.inv(normal), strict=True):
        row = inverse @ sums
        parts = [
            (max(row[1:] @ row[1:], sample.least_variance()), len(sample.raters) - 1),
            (sample.shared_variance(), sample.dialogues - 1),
        ]
        scores.append(_estimate(row[0], parts, scale.point / len(sample.cell_raters)))
    return scores


def _pulls(values: Floats) -> Floats:
    n = len(values)
    return (values - float(values.mean())) / math.sqrt(max(n * (n - 1), 1))


def _scored(sample: Sample, raters: Codes) -> int:
    return int(np.bincount(sample.cell_raters)[raters].sum())


def _estimate(value: float, parts: Iterable[tuple[float, int]], step: float) -> Estimate:
    """Add up (variance, degrees of freedom) parts by Satterthwaite's rule; raters come first."""
    first, *others = parts
    kept = [(max(first[0], step**2), first[1]), *(part for part in others if part[0] > 0)]
    if any(freedom < 1 for _, freedom in kept):
        return Estimate(float(value), math.inf, 1, step)
    variance = sum(part for part, _ in kept)
    freedom = 1 / sum((part / variance) ** 2 / freedom for part, freedom in kept)
    return Estimate(float(value), math.sqrt(variance), float(freedom), step)

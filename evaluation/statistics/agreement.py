"""How far raters agree when they score the same thing."""

import numpy as np

from evaluation.statistics.samples import Codes, Floats, dense, firsts, means_by


def ordinal_alpha(units: Codes, raters: Codes, scores: Floats) -> float | None:
    """Krippendorff's alpha, or None if no unit has two raters or their scores never vary.

    The ordinal distance between two scores is the squared gap between their mid-ranks, so alpha
    is a ratio of variances of ranks. The libraries tabulate every pair of distinct scores instead,
    which a slider's thousands of values make too large.
    """
    cells = dense(units, raters)  # A rater does not get to agree with themselves.
    units, scores = units[firsts(cells)], means_by(cells, scores)
    shared = np.bincount(units)[units] > 1
    _, levels, counts = np.unique(scores[shared], return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return None
    ranks = (counts.cumsum() - counts / 2)[levels]
    units = dense(units[shared])
    sizes = np.bincount(units)[units]
    observed = ((ranks - means_by(units, ranks)[units]) ** 2 * sizes / (sizes - 1)).mean()
    return float(1 - observed / ranks.var(ddof=1))

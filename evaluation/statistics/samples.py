"""One system's ratings on one measure, reduced to what is independent in them."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]


def codes(names: Iterable[Hashable]) -> Codes:
    """A number from 0 for each name, in the order of first appearance."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(name, len(seen)) for name in names], dtype=np.intp)


def dense(*keys: Codes) -> Codes:
    """A number from 0 for each combination of the keys that occurs."""
    joined = np.ravel_multi_index(keys, [key.max() + 1 for key in keys])
    return np.asarray(np.unique(joined, return_inverse=True)[1])


def means_by(groups: Codes, values: Floats) -> Floats:
    return np.bincount(groups, values) / np.bincount(groups)


def firsts(groups: Codes) -> Codes:
    """Where each group first occurs."""
    return np.unique(groups, return_index=True)[1]


@dataclass(frozen=True, slots=True)
class Sample:
    """Each rater counts once, by their mean score, however many dialogues they rated."""

    raters: Codes  # Sorted.
    means: Floats  # For each rater.
    dialogues: int
    # The variance between dialogues. It is 0 unless several raters scored the same one: a
    # dialogue with one rater is already inside that rater's mean.
    dialogue_variance: float
    # The variance among one rater's scores that is not shared with other raters. It is 0 unless
    # some rater scored several dialogues.
    noise_variance: float
    # For each time that a rater scored a dialogue: an index into `raters`, the dialogue, and its
    # share of the rater's mean.
    cell_raters: Codes
    cell_dialogues: Codes
    cell_shares: Floats

    def least_variance(self, used: Codes | slice = slice(None)) -> float:
        """The variance of these raters' mean, if they were all alike.

        A handful of raters can agree by luck, more than their own noise allows in the long run.
        """
        if not self.noise_variance:
            return 0
        counts = np.bincount(self.cell_raters)[used]
        return float(self.noise_variance * (1 / counts).sum() / len(counts) ** 2)

    def shared_variance(self, used: Codes | slice = slice(None)) -> float:
        """What dialogues that these raters have in common add to the variance of their mean."""
        if not self.dialogue_variance:
            return 0
        chosen = np.zeros(len(self.raters))
        chosen[used] = 1
        weights, n = chosen[self.cell_raters] * self.cell_shares, chosen.sum()
        overlap = (np.bincount(self.cell_dialogues, weights) ** 2).sum() - (weights**2).sum()
        return float(self.dialogue_variance * overlap / max(n * (n - 1), 1))


def sample_of(raters: Codes, dialogues: Codes, scores: Floats) -> Sample:
    names, raters = np.unique(raters, return_inverse=True)
    cells = dense(raters, dialogues)
    first = firsts(cells)
    raters, dialogues, scores = raters[first], dense(dialogues[first]), means_by(cells, scores)
    means, between = means_by(raters, scores), _dialogue_variance(raters, dialogues, scores)
    within = ((scores - means[raters]) ** 2).sum() / max(len(scores) - len(means), 1)
    return Sample(
        raters=names,
        means=means,
        dialogues=int(dialogues.max()) + 1,
        dialogue_variance=between,
        noise_variance=max(0, float(within) - between),
        cell_raters=raters,
        cell_dialogues=dialogues,
        cell_shares=1 / np.bincount(raters)[raters],
    )


def _dialogue_variance(raters: Codes, dialogues: Codes, scores: Floats) -> float:
    """How much more two raters disagree about different dialogues than about the same one."""

    def within(groups: Codes) -> Floats:
        """The number of ordered pairs inside groups, and half their summed squared gaps."""
        sizes = np.bincount(groups)
        squares = np.bincount(groups, (scores - means_by(groups, scores)[groups]) ** 2)
        return np.array([sizes @ (sizes - 1), sizes @ squares])

    same = within(dialogues)
    apart = within(np.zeros_like(raters)) - within(raters) - same
    if not same[0] or not apart[0]:
        return 0
    return max(0, float(apart[1] / apart[0] - same[1] / same[0]))

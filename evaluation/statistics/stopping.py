"""The stopping rule. Live rounds, their reports and the planner all call `decide`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtrit

from evaluation.statistics.design import Design

Scores = Sequence[Sequence[float | None]] | NDArray[np.float64]


class Decision(NamedTuple):
    """How a pair of systems ended.

    "ordered": `a` is placed above `b`. "tie": the pair is settled, and neither is ahead.
    "unresolved": the last look came first, as it can when scores vary more than was planned.
    """

    a: int
    b: int
    outcome: Literal["ordered", "tie", "unresolved"]
    look: int  # From 1.


@dataclass(frozen=True, slots=True)
class Status:
    decisions: tuple[Decision, ...]  # Pairs that are still open have none.
    active: tuple[int, ...]  # The systems that the next rater should meet.
    raters: int  # How many count towards the looks.
    rows_read: tuple[int, ...]  # For each look taken, how many rows of the scores it read.
    next_look: int | None  # In raters; None once the round is over.

    @property
    def look(self) -> int:
        """How many looks were taken."""
        return len(self.rows_read)

    @property
    def over(self) -> bool:
        return not self.active


def decide(design: Design, scores: Scores) -> Status:
    """Where a round stands, given the primary measure's scores so far.

    `scores` has a row for each finished rater and a column for each system, with None or NaN for
    no score. Rows may only be appended; then no decision ever changes. A rater who scored fewer
    than two systems compares nothing, and does not count towards a look.
    """
    table = np.array(scores, dtype=float).reshape(len(scores), design.systems)
    rows = np.flatnonzero(np.isfinite(table).sum(axis=1) >= 2)
    planned = design.look_sizes
    sizes = [size for size in planned if size <= len(rows)]
    decisions = _decisions(design, table[rows], sizes) if sizes else ()

    closed = [system for decision in decisions for system in (decision.a, decision.b)]
    active = tuple(s for s in range(design.systems) if closed.count(s) < design.systems - 1)
    look = len(sizes) if active else max(decision.look for decision in decisions)
    return Status(
        decisions=decisions,
        active=active,
        raters=len(rows),
        rows_read=tuple(int(rows[size - 1]) + 1 for size in sizes[:look]),
        next_look=planned[look] if active else None,
    )


def _decisions(
    design: Design, table: NDArray[np.float64], sizes: list[int]
) -> tuple[Decision, ...]:
    pairs = list(combinations(range(design.systems), 2))
    first, second = np.transpose(pairs)
    gaps = table[: sizes[-1], first] - table[: sizes[-1], second]  # (raters, pairs)
    known = np.isfinite(gaps)
    gaps[~known] = 0
    count, total, squares = (  # Each (looks, pairs).
        np.add.reduceat(values, [0, *sizes[:-1]], dtype=float).cumsum(axis=0)
        for values in (known, gaps, gaps**2)
    )
    n = np.maximum(count, 2)
    gap = np.abs(total / n)
    variance = (squares - total**2 / n) / (n - 1)
    step = design.scale.point / n
    error = np.sqrt(np.maximum(variance / n, step**2))

    freedoms, where = np.unique(n - 1, return_inverse=True)  # t quantiles are slow, and repeat.
    margins = [
        step / 2 - stdtrit(freedoms, ndtr(-z))[where] * error for z in design.critical_values
    ]
    if design.claim == "ranking":
        ordered = gap + design.tolerance > margins[0]
        tied = np.zeros_like(ordered)
    else:
        ordered = gap > margins[0]
        tied = gap + margins[1] < design.tolerance
    settled = (ordered | tied) & (count >= 2)

    decisions = []
    for pair, ((a, b), look) in enumerate(zip(pairs, settled.argmax(axis=0).tolist(), strict=True)):
        if not settled[look, pair]:
            if len(sizes) == len(design.look_sizes):
                decisions.append(Decision(a, b, "unresolved", len(sizes)))
        elif not ordered[look, pair] or gap[look, pair] == 0:
            decisions.append(Decision(a, b, "tie", look + 1))
        else:
            above, below = (a, b) if total[look, pair] > 0 else (b, a)
            decisions.append(Decision(above, below, "ordered", look + 1))
    return tuple(decisions)

"""What a design will cost, by running its stopping rule on simulated raters."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from evaluation.statistics.design import FINEST_TOLERANCE, Design
from evaluation.statistics.stopping import Decision, decide
from inference.errors import InputError

Floats = NDArray[np.float64]

TYPICAL_SPREAD = 0.4  # The SD of systems' true means, as a share of the scores' SD.


@dataclass(frozen=True, slots=True)
class Forecast:
    """Averages over simulated rounds, unless the name says otherwise."""

    dialogues: float
    fixed_design_dialogues: int  # The same promise, with a new rater for each dialogue.
    error_rate: float  # The share of rounds that broke the promise.
    raters: float
    dialogues_by_system: tuple[float, ...]
    dialogues_p90: int  # Nine rounds in ten need no more.
    most_dialogues: int
    most_raters: int
    blocked_fixed_dialogues: int  # The same promise with one look, each rater meeting all.
    unresolved_rate: float  # The share of rounds that ended with a pair unresolved.
    runs: int

    @property
    def ratio(self) -> float:
        return self.dialogues / self.fixed_design_dialogues


def simulate(
    design: Design, means: Sequence[float], runs: int | None = None, seed: int = 0
) -> Forecast:
    """Rounds between systems with these true means, under the design's own assumptions."""
    if len(means) != design.systems:
        raise InputError(f"The design has {design.systems} systems, but {len(means)} means.")
    for mean in means:
        if not design.scale.low <= mean <= design.scale.high:
            raise InputError(f"The mean {mean:g} is off the scale, {design.scale}.")
    truths = np.tile(np.array(means, dtype=float), (runs or _affordable(design, 4000), 1))
    return forecast(design, _rounds(design, truths, np.random.default_rng(seed)))


@lru_cache(maxsize=64)
def expect(design: Design, spread: float = TYPICAL_SPREAD) -> Forecast:
    """Rounds between systems whose means are unknown, and are drawn anew for each round.

    `spread` is the SD of the means as a share of the scores' SD. 0 is the dearest case.
    """
    chance = np.random.default_rng(0)
    truths = chance.normal(0, spread * design.sd, (_affordable(design, 400), design.systems))
    return forecast(design, _rounds(design, truths, chance))


def smallest_tolerance(design: Design, dialogues: int) -> float | None:
    """The finest tolerance at which the round is sure to end within `dialogues`, if any is."""
    step = 10.0 ** math.floor(math.log10(design.scale.width / 400))  # 0.01 on five points.
    steps = range(
        math.ceil(FINEST_TOLERANCE * design.sd / step) + 1, int(design.scale.width / step) + 1
    )

    def fits(count: int) -> bool:
        trial = design.model_copy(update={"tolerance": round(count * step, 12)})
        return trial.most_dialogues <= dialogues

    found = bisect_left(steps, True, key=fits)
    return round(steps[found] * step, 12) if found < len(steps) else None


def forecast(design: Design, rounds: Iterable[tuple[Floats, Floats]]) -> Forecast:
    """Run the stopping rule on each (true means, scores of every rater who might be needed).

    The rule never reads a retired system's later scores, so one call stands for a whole round.
    """
    sizes = design.look_sizes
    costs, errors, unresolved = [], 0, 0
    for means, scores in rounds:
        decisions = decide(design, scores).decisions
        cost = [0] * design.systems
        for decision in decisions:
            for system in (decision.a, decision.b):
                cost[system] = max(cost[system], sizes[decision.look - 1])
        costs.append(cost)
        errors += any(_wrong(design, means, decision) for decision in decisions)
        unresolved += any(decision.outcome == "unresolved" for decision in decisions)
    table = np.array(costs)  # (runs, systems)
    return Forecast(
        dialogues=round(float(table.sum(axis=1).mean()), 1),
        fixed_design_dialogues=design.independent_dialogues,
        error_rate=errors / len(table),
        raters=round(float(table.max(axis=1).mean()), 1),
        dialogues_by_system=tuple(table.mean(axis=0).round(1).tolist()),
        dialogues_p90=int(np.quantile(table.sum(axis=1), 0.9, method="higher")),
        most_dialogues=design.most_dialogues,
        most_raters=design.most_raters,
        blocked_fixed_dialogues=design.model_copy(update={"looks": 1}).most_dialogues,
        unresolved_rate=unresolved / len(table),
        runs=len(table),
    )


def _rounds(
    design: Design, truths: Floats, chance: np.random.Generator
) -> Iterator[tuple[Floats, Floats]]:
    raters, share = design.most_raters, design.rater_share
    for means in truths:
        leniency = chance.normal(0, design.sd * share**0.5, (raters, 1))
        noise = chance.normal(0, design.sd * (1 - share) ** 0.5, (raters, design.systems))
        yield means, means + leniency + noise


def _wrong(design: Design, means: Floats, decision: Decision) -> bool:
    allowed = design.tolerance if design.claim == "ranking" else 0
    shortfall = means[decision.b] - means[decision.a]
    return decision.outcome == "ordered" and shortfall >= allowed - 1e-9  # 3.35 - 3.1 is a gap too.


def _affordable(design: Design, runs: int) -> int:
    """Fewer runs for a very large design, so that a page does not wait for it."""
    return max(runs // 100, min(runs, runs * 20_000 // (design.most_raters * design.pairs)))

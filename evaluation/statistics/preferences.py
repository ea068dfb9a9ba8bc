"""Bradley-Terry strengths from side-by-side comparisons."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit
lazy import evalica
lazy from scipy.sparse.csgraph import connected_components

from evaluation.statistics.boundaries import as_t, pocock
from evaluation.statistics.samples import Floats, codes
from evaluation.statistics.tiers import Tiers, tiers_of

RESAMPLES = 400


class Comparison(NamedTuple):
    rater: str
    measure: str
    a: str  # The two dialogues' systems.
    b: str
    winner: Literal["a", "b", "tie"]


@dataclass(frozen=True, slots=True)
class Chance:
    """The chance of being preferred, with a tie counted as half."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Duel:
    a: str
    b: str
    chance: Chance  # That a is preferred to b. The interval is simultaneous.
    significant: bool
    wins: int  # Of a, where the two were shown together.
    ties: int
    losses: int


@dataclass(frozen=True, slots=True)
class Preferences:
    systems: dict[str, Chance]  # Against an average system of those it is linked to; best first.
    pairs: tuple[Duel, ...]  # Only those that some chain of comparisons links.
    tiers: Tiers
    comparisons: int
    raters: int
    linked: bool  # Whether chains of comparisons link all the systems.


def analyse_preferences(
    comparisons: Iterable[Comparison], alpha: float = 0.05
) -> dict[str, Preferences]:
    """For each measure. The chance of any false preference, over all of them, is `alpha`."""
    by_measure = defaultdict(list)
    for comparison in comparisons:
        if comparison.a != comparison.b:
            by_measure[comparison.measure].append(comparison)
    family = sum(math.comb(len(_systems(votes)), 2) for votes in by_measure.values())
    return {name: _analyse(votes, alpha, alpha / family) for name, votes in by_measure.items()}


def _systems(votes: Sequence[Comparison]) -> list[str]:
    return sorted({system for vote in votes for system in (vote.a, vote.b)})


def _analyse(votes: Sequence[Comparison], alpha: float, pair_alpha: float) -> Preferences:
    names = _systems(votes)
    count, raters = len(names), codes(vote.rater for vote in votes)
    people = int(raters.max()) + 1
    wins = np.zeros((people, count, count))  # Each rater's wins of row over column.
    tally: Counter[tuple[str, str, float]] = Counter()
    for rater, vote in zip(raters, votes, strict=True):
        a, b = names.index(vote.a), names.index(vote.b)
        won = {"a": 1, "tie": 0.5, "b": 0}[vote.winner]
        wins[rater, a, b] += won
        wins[rater, b, a] += 1 - won
        tally.update([(vote.a, vote.b, won), (vote.b, vote.a, 1 - won)])
    met = (wins + wins.transpose(0, 2, 1)) > 0  # (raters, systems, systems)
    groups = _groups(wins.sum(axis=0))

    # One tie more for each pair that met keeps a system that never lost at a finite strength.
    prior = met.any(axis=0) / 2
    strengths = _fit(wins.sum(axis=0) + prior, groups)
    draws = np.random.default_rng(0).multinomial(people, [1 / people] * people, RESAMPLES)
    redrawn = np.array([_fit(np.tensordot(draw, wins, 1) + prior, groups) for draw in draws])
    resampled = np.cov(redrawn.T) * people / max(people - 1, 1)
    modelled = _model_covariance(wins.sum(axis=0) + prior, strengths)
    judges = met.any(axis=2).sum(axis=0)  # Raters of each system.

    def chance(systems: list[int], signs: list[int], risk: float) -> Chance:
        # Raters who all agree resample alike, so the model's own variance is a floor.
        variance = max(signs @ of[np.ix_(systems, systems)] @ signs for of in (resampled, modelled))
        value, freedom = float(expit(strengths[systems] @ signs)), int(judges[systems].min()) - 1
        if not freedom:
            return Chance(value, 0, 1)
        return _wilson(value, float(variance), as_t(pocock(risk, 1, 2), freedom))

    order = sorted(range(count), key=lambda system: -round(float(strengths[system]), 6))
    pairs = []
    for first, second in combinations(order, 2):
        if groups[first, second]:
            x, y, odds = names[first], names[second], chance([first, second], [1, -1], pair_alpha)
            record = tally[x, y, 1], tally[x, y, 0.5], tally[x, y, 0]
            pairs.append(Duel(x, y, odds, odds.low > 0.5, *record))
    systems = {names[system]: chance([system], [1], alpha) for system in order}
    return Preferences(
        systems=systems,
        pairs=tuple(pairs),
        tiers=tiers_of(list(systems), [(pair.a, pair.b) for pair in pairs if pair.significant]),
        comparisons=len(votes),
        raters=people,
        linked=bool(groups.all()),
    )


def _wilson(chance: float, logit_variance: float, critical: float) -> Chance:
    """Wilson's interval, at the number of independent votes that would be as precise.

    An interval on the log odds would be wider for 30 wins to 0 than for 25 to 5.
    """
    spread = chance * (1 - chance)
    pull = critical**2 * logit_variance * spread
    centre, margin = chance + pull / 2, math.sqrt(pull * spread + pull**2 / 4)
    return Chance(chance, (centre - margin) / (1 + pull), (centre + margin) / (1 + pull))


def _groups(wins: Floats) -> Floats:
    """The matrix that averages over each system's group: those that comparisons link it to."""
    labels = connected_components(wins, directed=False)[1]
    together = labels[:, None] == labels
    return np.asarray(together / together.sum(axis=0))


def _fit(wins: Floats, groups: Floats) -> Floats:
    """Log strengths, centred within each group."""
    winners, losers = np.nonzero(wins)
    outcomes = [evalica.Winner.X] * len(winners)
    fitted = evalica.bradley_terry(
        winners.tolist(), losers.tolist(), outcomes, weights=wins[winners, losers], limit=2000
    )
    strengths = np.log(fitted.scores.sort_index().to_numpy())
    return np.asarray(strengths - groups @ strengths)


def _model_covariance(wins: Floats, strengths: Floats) -> Floats:
    """Of the strengths, if every comparison were independent."""
    chances = expit(strengths[:, None] - strengths)
    information = (wins + wins.T) * chances * (1 - chances)
    return np.asarray(np.linalg.pinv(np.diag(information.sum(axis=1)) - information, rtol=1e-10))

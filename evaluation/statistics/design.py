"""What a round promises, and the looks and critical values that keep the promise."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from evaluation.statistics.boundaries import as_t, pocock
from evaluation.statistics.scale import FIVE_POINTS, Scale

Claim = Literal["ranking", "differences"]

# With fewer raters a look, whole-number scores are too far from normal for the boundaries.
FEWEST_RATERS = 10
FINEST_TOLERANCE = 0.01  # Of the standard deviation. Finer ones need millions of dialogues.


class Design(BaseModel):
    """Each rater meets every active system, and pairs are compared within raters.

    A "ranking" places no system above one that is better by `tolerance` or more. "differences"
    calls no system better unless it is, and finds a gap of `tolerance` with chance `power`.
    Either promise fails with chance `alpha` at most, over all pairs and looks.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    systems: int = Field(ge=2, le=30)
    claim: Claim = "ranking"
    tolerance: float = Field(default=0.25, gt=0)
    alpha: float = Field(default=0.05, ge=0.0001, le=0.2)
    power: float = Field(default=0.9, ge=0.6, le=0.999)
    sd: float = Field(default=1.29, gt=0)  # Of one system's scores, as assumed in planning.
    rater_share: float = Field(default=0.3, ge=0, le=0.95)  # Of the variance of those scores.
    looks: int = Field(default=10, ge=1, le=20)  # At most. 1 is a fixed-size design.
    scale: Scale = FIVE_POINTS

    @model_validator(mode="after")
    def fits_the_scale(self) -> Self:
        if self.tolerance > self.scale.width:
            raise ValueError(f"the tolerance is wider than the scale, {self.scale}")
        if self.sd > self.scale.width / 2:
            raise ValueError(f"scores from {self.scale} cannot have an SD of {self.sd:g}")
        if self.tolerance < FINEST_TOLERANCE * self.sd:
            raise ValueError("the tolerance must be at least a hundredth of the SD")
        return self

    @property
    def pairs(self) -> int:
        return math.comb(self.systems, 2)

    @property
    def look_sizes(self) -> tuple[int, ...]:
        """The number of raters at each look. A small round has fewer looks than it asked for."""
        return _look_sizes(self)

    @property
    def sequential(self) -> bool:
        return len(self.look_sizes) > 1

    @property
    def most_raters(self) -> int:
        return self.look_sizes[-1]

    @property
    def most_dialogues(self) -> int:
        return self.most_raters * self.systems

    @property
    def critical_values(self) -> tuple[float, ...]:
        """The z values that order a pair and, for "differences", that call it a tie."""
        return self._critical_values(len(self.look_sizes))

    @property
    def independent_dialogues(self) -> int:
        """The size of a fixed design with the same promise and a new rater for each dialogue."""
        return self.systems * self._size(1, 2 * self.sd**2, lambda n: 2 * n - 2)

    def _critical_values(self, looks: int) -> tuple[float, ...]:
        if self.claim == "ranking":
            # Only one of a pair's two orders can be wrong by the tolerance, so one side is enough.
            return (pocock(self.alpha / self.pairs, looks, 1),)
        return pocock(self.alpha / self.pairs, looks, 2), pocock(1 - self.power, looks, 1)

    def _size(self, looks: int, variance: float, freedom: Callable[[int], int]) -> int:
        """The least n at which any result settles a pair whose difference has this variance."""
        values = self._critical_values(looks)
        n = max(FEWEST_RATERS, math.floor(variance * (sum(values) / self.tolerance) ** 2))
        while sum(as_t(z, freedom(n)) for z in values) * (variance / n) ** 0.5 > self.tolerance:
            n += 1
        return n


@lru_cache(maxsize=256)
def _look_sizes(design: Design) -> tuple[int, ...]:
    variance = 2 * design.sd**2 * (1 - design.rater_share)  # A rater's leniency cancels out.
    for looks in range(design.looks, 0, -1):
        most = design._size(looks, variance, lambda n: n - 1)
        if most >= FEWEST_RATERS * looks:
            break
    return tuple(math.ceil(most * look / looks) for look in range(1, looks + 1))

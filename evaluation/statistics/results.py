"""What an analysis finds."""

from dataclasses import asdict, dataclass
from typing import Any

from evaluation.statistics.stopping import Status
from evaluation.statistics.tiers import Tiers


@dataclass(frozen=True, slots=True)
class SystemResult:
    score: float  # Each rater counts once, and the score allows for which raters the system met.
    low: float  # An interval for this score alone. Compare systems by the pairs' intervals.
    high: float
    mean: float  # Of its ratings, as they are.
    sd: float
    ratings: int
    raters: int
    distribution: tuple[int, ...]  # How many ratings fall in each of the measure's bins.


@dataclass(frozen=True, slots=True)
class PairResult:
    a: str
    b: str
    difference: float  # a less b.
    low: float  # Simultaneous over pairs, measures and looks.
    high: float
    significant: bool
    paired: bool  # Whether it rests on the raters who met both.
    raters: int


@dataclass(frozen=True, slots=True)
class MeasureResult:
    mean: float
    sd: float
    alpha: float | None  # Krippendorff's, ordinal.
    ratings: int
    raters: int
    bins: tuple[str, ...]
    systems: dict[str, SystemResult]  # Best first.
    pairs: tuple[PairResult, ...]
    tiers: Tiers  # By significant differences.
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Analysis:
    measures: dict[str, MeasureResult]  # The primary one first.
    confidence: float
    primary: str | None
    status: Status | None  # Of the stopping rule, for a round.

    def as_json(self) -> dict[str, Any]:
        return {
            "measures": {name: asdict(result) for name, result in self.measures.items()},
            "confidence": self.confidence,
            "primary": self.primary,
        }

"""The parts of a report, before they take any file's form."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evaluation.statistics.scale import Scale
from evaluation.statistics.tiers import Tiers


class Share(float):
    """A number from 0 to 1 that people read as a percentage."""


Cell = str | int | float | None


@dataclass(frozen=True, slots=True)
class Table:
    name: str  # Of its files. It never holds users' text.
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    digits: int = 2
    folded: bool = False  # Whether the page shows it only when asked.

    @property
    def numeric(self) -> list[bool]:
        return [
            not any(isinstance(row[column], str) for row in self.rows)
            for column in range(len(self.columns))
        ]

    def show(self, cell: Cell) -> str:
        if isinstance(cell, Share):
            return f"{cell:.0%}"
        if isinstance(cell, float):
            return f"{cell:z.{self.digits}f}"
        return "–" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell


class Mark(NamedTuple):
    """One row of a figure: an estimate and its interval."""

    label: str
    value: float
    low: float
    high: float
    strong: bool = True
    counts: Sequence[int] = ()  # In each of the figure's bins.


@dataclass(frozen=True, slots=True)
class Figure:
    name: str
    caption: str
    axis: str
    marks: Sequence[Mark]
    digits: int = 2
    limits: Scale | None = None
    reference: float | None = None  # Where "no difference" lies.
    bins: Sequence[str] = ()
    tiers: Tiers = ()


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()


def digits_for(scale: Scale) -> int:
    """Two decimals on five points, one on a hundred."""
    return max(0, 3 - math.ceil(math.log10(scale.width)))


def printable(text: str) -> str:
    """Without the control characters that would break XML, LaTeX or a terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def listed(words: Iterable[str]) -> str:
    *rest, last = words
    return f"{', '.join(rest)} and {last}" if rest else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def ranked(tiers: Tiers) -> str:
    return "; ".join(f"({place}) {listed(tier)}" for place, tier in enumerate(tiers, 1))


def tier_numbers(tiers: Tiers) -> dict[str, int]:
    return {system: place for place, tier in enumerate(tiers, 1) for system in tier}

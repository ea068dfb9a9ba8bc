"""The range that scores lie in."""

import re
from typing import NamedTuple

from inference.errors import InputError

NUMBER = r"[-+]?\d{1,9}(?:[.,]\d+)?"


class Scale(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def point(self) -> float:
        """What one point is on a five-point scale.

        One such point moves a mean of n scores by a step of point / n. No standard error is taken
        to be below that step, or a few raters who happen to agree would look certain. Margins are
        widened by half a step, the continuity correction for scores that are whole numbers.
        """
        return self.width / 4

    def clip(self, score: float) -> float:
        return float(min(max(score, self.low), self.high))


FIVE_POINTS = Scale(1, 5)


def parse_scale(text: str) -> Scale:
    if match := re.fullmatch(rf"\s*({NUMBER})\s*(?:-|–|to|\.\.)\s*({NUMBER})\s*", text):
        scale = Scale(*(float(end.replace(",", ".")) for end in match.groups()))
        if scale.width > 0:
            return scale
    raise InputError(f"{text!r} is not a scale. Give the lowest and highest score, as in 1-5.")

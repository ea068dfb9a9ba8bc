"""Critical values for a test that is repeated at equally spaced looks."""

from functools import cache, lru_cache

import numpy as np
lazy from scipy.optimize import brentq
lazy from scipy.special import ndtr, ndtri, stdtrit

FAR = 8  # Standard deviations beyond which no path matters.


@cache
def _quadrature() -> tuple[np.ndarray, np.ndarray]:
    return np.polynomial.legendre.leggauss(96)


def crossing_chance(constant: float, looks: int, sides: int) -> float:
    """The chance that the z statistic of pure noise passes `constant` at some look.

    The density of the paths that have not yet crossed is carried from look to look by
    numerical integration (Armitage, McPherson and Rowe's recursion).
    """
    nodes, weights = _quadrature()
    sums, mass, crossed = np.zeros(1), np.ones(1), 0.0
    for look in range(1, looks + 1):
        high = constant * look**0.5
        low = -high if sides == 2 else -FAR * look**0.5
        crossed += sides * float(mass @ ndtr(sums - high))
        reached = low + (nodes + 1) * (high - low) / 2
        density = np.exp(-((reached[:, None] - sums) ** 2) / 2) @ mass / (2 * np.pi) ** 0.5
        sums, mass = reached, density * weights * (high - low) / 2
    return crossed


@lru_cache(maxsize=1024)
def pocock(alpha: float, looks: int, sides: int) -> float:
    """The z value, the same at every look, that noise passes with chance `alpha` overall."""
    single = -float(ndtri(alpha / sides))
    if looks == 1:
        return single
    bonferroni = -float(ndtri(alpha / sides / looks))
    return brentq(lambda z: crossing_chance(z, looks, sides) - alpha, single, bonferroni, xtol=1e-7)


def as_t(z: float, freedom: float) -> float:
    """The t quantile with the same tail as `z`, for a variance that is estimated."""
    return -float(stdtrit(freedom, float(ndtr(-z))))

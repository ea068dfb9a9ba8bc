"""Groups of systems that the data can put in order."""

from collections import Counter
from collections.abc import Collection, Sequence

Tiers = tuple[tuple[str, ...], ...]


def tiers_of(systems: Sequence[str], above: Collection[tuple[str, str]]) -> Tiers:
    """The finest groups, best first, such that each system is above all those in later groups.

    So a cycle, or a pair in no order, stays inside one tier. A tier keeps the order of `systems`.
    """
    known = set(above)
    wins = Counter(winner for winner, _ in known)
    rest = sorted(systems, key=lambda system: -wins[system])
    tiers = []
    while rest:
        size = next(
            size
            for size in range(1, len(rest) + 1)
            if all((a, b) in known for a in rest[:size] for b in rest[size:])
        )
        tiers.append(tuple(sorted(rest[:size], key=systems.index)))
        rest = rest[size:]
    return tuple(tiers)

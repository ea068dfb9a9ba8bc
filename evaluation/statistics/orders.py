"""The order in which a rater meets the systems."""

import random
from collections.abc import Sequence


def balanced_order[T](systems: Sequence[T], rater: int, seed: int = 0) -> list[T]:
    """The order for rater number `rater`, from 0: a row of a Williams design.

    In each block of raters (as many as there are systems, or twice that for an odd number), every
    system is in every place, and straight after every other, equally often. Each block is
    shuffled by `seed`, so that one rater's order does not give away the next one's.
    """
    count = len(systems)
    if count == 0:
        return []
    zigzag = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(count)]
    rows = [[(start + step) % count for step in zigzag] for start in range(count)]
    if count % 2:
        rows += [row[::-1] for row in rows]
    block, row = divmod(rater, len(rows))
    chance = random.Random(f"{seed} {block}")
    labels = chance.sample(list(systems), count)
    chance.shuffle(rows)
    return [labels[index] for index in rows[row]]

"""The templates that training kept, and which of them to try on a record."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from inference.wizards.templates.values import TRUTH, Fields, is_flag

Template = tuple[int, ...]  # Each segment's state.
Kept = dict[str, Any]  # `fields` as an outline, `states`, and each segment's field as `values`.
AROUND = ((1, 0), (1, 1), (0, 0), (0, 1))  # Segments before and after a value that may go with it.


def outline(fields: Fields) -> tuple[str, ...]:
    """What a template must suit: the fields' names, and whether a flag is denied."""
    denied = (name for name, value in fields.items() if is_flag(value) and not TRUTH[value.lower()])
    return (*fields, *(f"not {name}" for name in denied))


class Shelf:
    def __init__(self, kept: list[Kept]) -> None:
        self.groups: dict[frozenset[str], list[Kept]] = defaultdict(list)
        for one in kept:
            self.groups[frozenset(one["fields"])].append(one)
        self.copied = {name for one in kept for name in one["values"]}

    def suiting(self, fields: Fields, count: int) -> Iterator[Template]:
        """Those for just these fields, and then ones for more, with the other values cut out."""
        wanted = set(outline(fields))

        def distance(names: frozenset[str]) -> tuple[int, int]:
            return len(wanted - names) + len(names - wanted - self.copied), len(names - wanted)

        nearest = (one for names in sorted(self.groups, key=distance) for one in self.groups[names])
        for one in islice(nearest, count):
            values = one["values"]
            spare = [n for n, name in enumerate(values) if name and name not in wanted]
            for before, after in AROUND:
                near = {n + step for n in spare for step in range(-before, after + 1)}
                cut = {n for n in near & {*range(len(values) - 1)} if not values[n]} | {*spare}
                if states := tuple(s for n, s in enumerate(one["states"]) if n not in cut):
                    yield states

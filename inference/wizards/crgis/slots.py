"""Replies with slots in the place of names, so that what a reply says stands in the graph.

The decoder starts from a token for the kind of path that leads to the goal. It writes GOAL for
that, ALSO for another entity with the same path, and SOURCE and VIA for the path's others.
"""

from collections.abc import Sequence

import regex

from inference.wizards.crgis.graph import Graph, Hop
from inference.wizards.crgis.linking import Linker
from inference.wizards.vocabulary import split

SLOTS = GOAL, ALSO, SOURCE, VIA, OTHER = "<goal>", "<also>", "<source>", "<via>", "<other>"
_ENDS = frozenset(".!?。！？")
_QUOTE = regex.compile(r'["“”]')
_UNLINKED = regex.compile(r"(?:(?<![.!?] *) (?:\p{Lu}\p{Ll}+|\d{3,}))+")


def signature(graph: Graph, hops: Sequence[Hop]) -> str:
    return f"<path {' '.join(str(graph.kind_of(hop.relation)) for hop in hops)}>"


def fillers(graph: Graph, goal: int, hops: Sequence[Hop], others: Sequence[int]) -> dict[int, str]:
    """The slot of each entity that has one, with the goal first."""
    slots = {goal: GOAL} | dict(zip((hop.start for hop in hops), (SOURCE, VIA), strict=False))
    for other in others if hops else ():
        last = graph.path([hops[-1].start], other)
        if [hop.relation for hop in last] == [hops[-1].relation]:
            slots.setdefault(other, ALSO)
    return slots


def fill_in(linker: Linker, text: str, slots: dict[int, str], otherwise: str) -> list[str]:
    """A name or number that the graph lacks is also `otherwise`."""

    def between(start: int, end: int | None) -> list[str]:
        parts = _UNLINKED.split(_QUOTE.sub("", text[start:end]))
        return [word for part in parts for word in (otherwise, *split(part))][1:]

    words, done = [], 0
    for start, end, entity in linker.mentions(text):
        words += [*between(done, start), slots.get(entity, otherwise)]
        done = end
    return [*words, *between(done, None)]


def with_slots(linker: Linker, text: str, mentioned: Sequence[int], goal: int) -> list[str]:
    """The path's token, and the words. Sentences that name other things go, if the goal stays."""
    graph, named = linker.graph, linker.linked(text)
    hops = graph.path([e for e in mentioned if e in named], goal)
    hops = hops if len(hops) == 1 else graph.path(mentioned, goal)
    words = fill_in(linker, text, fillers(graph, goal, hops, named), OTHER)
    sentences: list[list[str]] = [[]]
    for word in words:
        sentences[-1].append(word)
        sentences += [[]] * (word in _ENDS)
    kept = [word for sentence in sentences if OTHER not in sentence for word in sentence]
    return [signature(graph, hops), *(kept if GOAL in kept else words)]

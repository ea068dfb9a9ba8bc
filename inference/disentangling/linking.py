"""The default disentangler: a small network scores which earlier message each one answers."""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.special import softmax

from inference.disentangling.features import MEMORY, WINDOW, Array, Facts, facts_of, pairs_of
from inference.disentangling.log import Message

WEIGHTS = Path(__file__).with_name("linker.npz")
STRETCH = 2000  # Messages that share their word counts: about one of the logs that it learnt from.
BLOCK = 200
Weights = dict[str, Array]


@functools.cache
def shipped() -> Weights:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


def chances(facts: Facts, start: int, stop: int, weights: Weights) -> Iterator[Array]:
    """For each message, how likely each of its candidates is."""
    described = np.hstack([facts.own, facts.words @ weights["words"]])
    asking, asked = described @ weights["asking"] + weights["bias"], described @ weights["asked"]
    for first in range(start, stop, BLOCK):
        places, pairs = pairs_of(facts, first, min(first + BLOCK, stop))
        hidden = (pairs.reshape(places.size, -1) @ weights["pair"]).reshape(*places.shape, -1)
        hidden += asking[places[:, :1]]
        hidden += asked[np.maximum(places, 0)]
        deeper = np.maximum(hidden, 0, out=hidden).reshape(places.size, -1) @ weights["deeper"]
        scores = (np.maximum(deeper + weights["deeper bias"], 0) @ weights["out"]).reshape(
            places.shape
        )
        yield from softmax(np.where(places < 0, -np.inf, scores), axis=1)


def conversations(
    messages: Sequence[Message],
    progress: Callable[[int], object] = lambda done: None,
    weights: Weights | None = None,
) -> list[list[int]]:
    """As indexes of `messages`. Each joins the conversation whose messages are likeliest in sum."""
    found: dict[int, list[int]] = {}
    roots = np.zeros(WINDOW + len(messages), np.int64)  # Each one's first message.
    for start in range(0, len(messages), STRETCH):
        before, stop = min(start, MEMORY), min(start + STRETCH, len(messages))
        facts = facts_of(messages[start - before : stop + MEMORY])
        rows = chances(facts, before, before + stop - start, weights or shipped())
        for at, row in enumerate(rows, start):
            roots[WINDOW + at] = at
            near = roots[WINDOW + at : at : -1]
            roots[WINDOW + at] = root = int(near[((near[:, None] == near) @ row).argmax()])
            found.setdefault(root, []).append(at)
        progress(stop)
    return list(found.values())

"""What the kinds share that choose a reply and do not write one."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inference.dialogue import Pick, Reply, Request
from inference.training import Origin

REPLIES = "replies.json"
MOST_REPLIES = 100_000
LONGEST_REPLY = 400  # Characters, as a study allows a person by default.


def pool_of(origin: Origin, most: int = MOST_REPLIES) -> list[str]:
    """The training replies that it may say."""
    if origin.folder:
        return list(origin.read(REPLIES))
    texts = list(dict.fromkeys(one.reply.strip() for one in origin.examples))
    fitting = [text for text in texts if len(text) <= LONGEST_REPLY] or texts
    return random.Random(0).sample(fitting, min(len(fitting), most))


def choose(request: Request, scores: NDArray[Any], pool: Sequence[str], pick: Pick | None) -> Reply:
    """`scores` are of the request's candidates, or without any, of the pool."""
    if request.candidates:
        # Data sets put the true reply first, so a tie falls by chance.
        chance = random.Random(repr(request.turns))
        luck = {text: chance.random() for text in sorted(set(request.candidates))}
        order = sorted(range(len(scores)), key=lambda i: (-scores[i], luck[request.candidates[i]]))
        return replace(Reply.using(pick, request.candidates[order[0]], {}), ranking=tuple(order))
    said = {turn.strip() for turn in request.turns}
    best = np.argsort(-scores, kind="stable")[: len(said) + 1]
    return Reply.using(pick, next((pool[i] for i in best if pool[i] not in said), ""), {})

"""The default retriever: candidates from the whole conversation, ordered by a small network."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inference.knowledge.arrays import Array
from inference.knowledge.fulltext import Fulltext
from inference.knowledge.retrievers.conversation import Conversation
from inference.knowledge.retrievers.features import describe

# Made by `python -m benchmarks.retrieval_train`, from Wizard of Wikipedia's dialogues (Dinan et
# al. 2019 and its crowdworkers, CC BY 4.0) and Wikipedia's openings (CC BY-SA).
RANKER = Path(__file__).with_name("ranker.json")
_LEAN = 1.0


@dataclass(frozen=True)
class Ranker:
    chatty: dict[str, float]
    features: list[str]
    hidden: Array  # Features, units.
    bias: Array
    output: Array

    def score(self, features: dict[str, Array]) -> Array:
        inputs = np.column_stack([features[name] for name in self.features]).astype(np.float32)
        # Unlike `@`, einsum starts no threads, which on so little work only cost time.
        units = np.maximum(np.einsum("cf,fu->cu", inputs, self.hidden) + self.bias, 0)
        scores: Array = (units * self.output).sum(axis=1)
        return scores


@functools.cache
def ranker() -> Ranker:
    saved = json.loads(RANKER.read_text("utf-8"))
    arrays = [np.array(saved[name], np.float32) for name in ("hidden", "bias", "output")]
    return Ranker(saved["chatty"], saved["features"], *arrays)


def rank(index: Fulltext, turns: Sequence[str], k: int) -> list[list[int]]:
    """The best passages, and then the best with a lean towards the last turn but one.

    Both come from one set of candidates, so a panel needs one search and not two.
    """
    chat = Conversation(index, turns, ranker().chatty)
    candidates = chat.candidates(k)
    if not len(candidates):
        return [[], []]
    features = describe(chat, candidates)
    scores = ranker().score(features)
    leaning = scores + _LEAN * (features["text previous"] + features["named previous"])
    return [candidates[np.argsort(-by, kind="stable")[:k]].tolist() for by in (scores, leaning)]

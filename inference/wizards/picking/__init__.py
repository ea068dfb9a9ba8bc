"""Choosing the sentence behind a reply, as people did in the original task.

One small network scores every sentence by its place, words and novelty. With `meaning`, a second
one scores the best of them again, and also sees what an encoder makes of them.
"""

import json
import threading
from pathlib import Path

import numpy as np

from inference.dialogue import Pick, Request
from inference.wizards.picking import features
from inference.wizards.picking.features import Table
lazy from inference.wizards.picking.meaning import Meaning

WEIGHTS = Path(__file__).parents[1] / "weights" / "picker.json"
SHORTLIST = 16
# People often go back to a sentence, or pass over a question. A model that does so sounds stuck.
REPEAT_PENALTY = 8.0
ANSWER_BONUS = 1.0

Network = dict[str, Table]


def options(request: Request) -> list[Pick]:
    return [
        Pick(p, s)
        for p, passage in enumerate(request.passages)
        for s, sentence in enumerate(passage.sentences)
        if sentence.strip()
    ]


def sentence_at(request: Request, pick: Pick) -> str:
    return request.passages[pick.passage].sentences[pick.sentence]


def score(network: Network, table: Table) -> Table:
    hidden = np.tanh(table @ network["hidden"] + network["bias"])
    manners = ANSWER_BONUS * features.answering(table) - REPEAT_PENALTY * features.repeating(table)
    scores: Table = hidden @ network["out"] + table @ network["direct"] + manners
    return scores


def shortlist(network: Network, table: Table) -> list[int]:
    """The best rows, best first."""
    return list(np.argsort(-score(network, table), kind="stable")[:SHORTLIST])


class Picker:
    def __init__(self, *, meaning: bool) -> None:
        self.name = "meaning" if meaning else "words"
        stored = json.loads(WEIGHTS.read_text())
        self._networks = {k: {n: np.array(v) for n, v in net.items()} for k, net in stored.items()}
        self._lock = threading.Lock()  # A tokenizer serves one thread at a time.
        self._meaning = None
        if meaning:
            self._meaning = Meaning()

    def pick(self, request: Request) -> Pick | None:
        picks = options(request)
        if len(picks) < 2:
            return picks[0] if picks else None
        table = features.describe(request, picks)
        best = shortlist(self._networks["words"], table)
        if self._meaning is None:
            return picks[best[0]]
        with self._lock:
            nearness = self._meaning.describe(request, [picks[i] for i in best])
        scores = score(self._networks["meaning"], np.hstack([table[best], nearness]))
        return picks[best[int(scores.argmax())]]

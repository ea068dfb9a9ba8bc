"""The TF-IDF ranker of the Ubuntu Dialogue Corpus: the reply nearest the whole context."""

import json
from collections.abc import Sequence
from pathlib import Path

from inference.dialogue import Pick, Reply, Request
from inference.training import Model, Origin, Training
from inference.training.weighting import Weighting, cosines
from inference.wizards.replies import REPLIES, choose, pool_of


class Tfidf[Own: Training](Model[Own]):
    ranks = True

    def __init__(self, settings: Own, origin: Origin) -> None:
        super().__init__(settings, origin)
        self.replies = pool_of(origin)
        self.words = Weighting(self.replies)
        self.pool = self.words.vectors(self.replies)  # (replies, words)

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        return [
            self.nearest(request, [" ".join(request.turns) or request.topic])
            for request in requests
        ]

    def nearest(self, request: Request, queries: list[str], pick: Pick | None = None) -> Reply:
        """By the sum of its cosines with `queries`."""
        texts = self.words.vectors(request.candidates) if request.candidates else self.pool
        return choose(request, cosines(texts, self.words.vectors(queries)), self.replies, pick)

    def save(self, folder: Path) -> None:
        (folder / REPLIES).write_text(json.dumps(self.replies))

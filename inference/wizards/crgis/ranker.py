"""Scoring the entities that a walk reaches. The paper has no such part."""

import numpy as np
import torch
from torch import Tensor, nn

from inference.wizards.crgis.graph import Graph
from inference.wizards.crgis.walking import FEATURES

HIDDEN = 48


class Ranker(nn.Module):
    """It knows an entity only by its features, so it serves those that training never met."""

    def __init__(self, graph: Graph, words: int) -> None:
        super().__init__()
        # An entity's relations tell what it is: a film has actors, and a book has none.
        sorts = np.zeros((len(graph), graph.kind_count), np.float32)
        sorts[graph.starts, graph.kinds] = 1
        self.sorts: Tensor
        self.register_buffer("sorts", torch.from_numpy(sorts), persistent=False)
        self.asked = nn.EmbeddingBag(words, HIDDEN, mode="sum", padding_idx=0)
        self.asked.weight.data *= 0.03
        self.from_entity = nn.Linear(FEATURES + graph.kind_count, HIDDEN)
        self.from_last = nn.Linear(graph.kind_count, HIDDEN)
        self.out = nn.Sequential(
            nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1)
        )
        self.wanted = nn.Linear(HIDDEN, graph.kind_count)  # "Who" asks for a person.
        self.elsewhere = nn.Parameter(torch.tensor(-3.0))

    def forward(self, shortlist: Tensor, features: Tensor, message: Tensor, last: Tensor) -> Tensor:
        """(turns, entities). `message` has the last message's words, and `last` the last entity."""
        turn = self.asked(message) + self.from_last(self.sorts[last] * (last >= 0)[:, None])
        sorts = self.sorts[shortlist]
        known = self.from_entity(torch.cat([features / 2, sorts], 2))
        scores = (self.out(known + turn[:, None]) + sorts @ self.wanted(turn)[..., None])[..., 0]
        return self.elsewhere.expand(len(shortlist), len(self.sorts)).scatter(1, shortlist, scores)

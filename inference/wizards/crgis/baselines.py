"""Recommending with no network, and no torch."""

from collections.abc import Sequence

import numpy as np

from inference.dialogue import Request
from inference.wizards.crgis.recommending import Recommending, RecommendingSettings


class Popularity(Recommending[RecommendingSettings]):
    def scores(self, requests: Sequence[Request]) -> np.ndarray:
        return np.tile(self.walker.popularity, (len(requests), 1))


class GraphWalk(Recommending[RecommendingSettings]):
    def scores(self, requests: Sequence[Request]) -> np.ndarray:
        return self.walker.walk([self.mentioned(request) for request in requests])

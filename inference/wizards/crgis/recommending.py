"""What the kinds share that recommend: the entities of a turn, and a reply that explains itself."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from inference.dialogue import Reply, Request
from inference.errors import InputError
from inference.training import Example, Model, Origin, Training
from inference.wizards.crgis.graph import Graph
from inference.wizards.crgis.linking import Linker
from inference.wizards.crgis.walking import Walker

RECOMMENDED, MOST_MENTIONS = 25, 50
HOW_ABOUT = {"en": "How about {}?", "ja": "「{}」はどうですか？", "zh": "《{}》怎么样？"}


class RecommendingSettings(Training):
    repeats: bool = False  # It may recommend an entity that has been mentioned.


@dataclass(frozen=True)
class Choice:
    mentioned: list[int]
    best: list[int]


class Recommending[Own: RecommendingSettings](Model[Own]):
    Settings = RecommendingSettings
    needs_graph = True

    def __init__(self, settings: Own, origin: Origin) -> None:
        super().__init__(settings, origin)
        self.graph = Graph(origin)
        self.linker = Linker(self.graph, origin)
        known = [(e.dialogue, self.mentioned(e.request), self.goals(e)) for e in origin.examples]
        if known and not any(goals for *_, goals in known):
            raise InputError(f"No reply names an entity of {origin.graph}, or has it in `goals`.")
        self.walker = Walker(self.graph, origin, known)

    def mentioned(self, request: Request) -> list[int]:
        """In order, with repeats. The request's own list, if it has one, is taken as it is."""
        given = self.graph.known(request.entities)
        return (given or self.linker.linked(*request.turns[-MOST_MENTIONS:]))[-MOST_MENTIONS:]

    def goals(self, example: Example) -> list[int]:
        """Where the data names none, they are the new entities in the reply."""
        if example.goals is not None:
            return self.graph.known(example.goals)
        named = dict.fromkeys(self.linker.linked(example.reply))
        return [entity for entity in named if entity not in self.mentioned(example.request)]

    def annotated(self, example: Example) -> Example:
        if example.goals is not None:
            return example
        return replace(example, goals=self._names(self.goals(example)))

    @abstractmethod
    def scores(self, requests: Sequence[Request]) -> np.ndarray:
        """(turns, entities)"""

    def texts(self, requests: Sequence[Request], choices: Sequence[Choice]) -> list[str]:
        return [""] * len(requests)

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        choices = list(map(self._choose, requests, self.scores(requests), strict=True))
        return list(
            map(self._explained, requests, choices, self.texts(requests, choices), strict=True)
        )

    def _choose(self, request: Request, scores: np.ndarray) -> Choice:
        mentioned = self.mentioned(request)
        if not self.settings.repeats:
            scores[mentioned] -= 1e4
        return Choice(mentioned, np.argsort(-scores, kind="stable")[:RECOMMENDED].tolist())

    def _explained(self, request: Request, choice: Choice, text: str) -> Reply:
        best, hops = self._names(choice.best), self.graph.path(choice.mentioned, choice.best[0])
        extra = {
            "followed": list(self._names(choice.mentioned)),
            "path": [list(self.graph.triple(hop)) for hop in hops],
        }
        plain = HOW_ABOUT.get(request.language, HOW_ABOUT["en"]).format(best[0])
        return Reply(text or plain, extra=extra, recommended=best)

    def _names(self, entities: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.graph.names[entity] for entity in entities)

    def save(self, folder: Path) -> None:
        for part in (self.graph, self.linker, self.walker):
            part.save(folder)

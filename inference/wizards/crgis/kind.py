"""The kind `crgis`: its stages of training, and how it answers."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from inference.dialogue import Request
from inference.training import Example, Origin, Stage
from inference.wizards.crgis.generator import TOKENS, UTTERANCES, Generator, Memory
from inference.wizards.crgis.ranker import Ranker
from inference.wizards.crgis.recommender import Interest, Recommender
from inference.wizards.crgis.recommending import Choice, Recommending
from inference.wizards.crgis.settings import CrgisSettings
from inference.wizards.crgis.wording import Wording
from inference.wizards.vocabulary import END, PADDING, padded


class Crgis(Recommending[CrgisSettings]):
    Settings = CrgisSettings
    halves = False

    def __init__(self, settings: CrgisSettings, origin: Origin) -> None:
        super().__init__(settings, origin)
        torch.manual_seed(random.getrandbits(60))
        self.wording = Wording(self, origin)
        self.recommender = Recommender(self.graph, settings)
        self.generator = Generator(len(self.wording.words), settings)
        self.ranker = None if settings.faithful else Ranker(self.graph, len(self.wording.words))
        self.network = nn.ModuleList(filter(None, [self.recommender, self.generator, self.ranker]))
        self.table: Tensor | None = None  # The entities' vectors, while they cannot change.

    def stages(self) -> list[Stage]:
        settings, rate = self.settings, self.settings.rate
        stages = [
            Stage("Walk", self.walk_loss, 2 * settings.recommender_rate, 1, settings.walk_epochs),
            Stage("Goals", self.goal_loss, settings.recommender_rate, 0.5, settings.goal_epochs),
            Stage(
                "Recommender",
                self.recommending_loss,
                settings.recommender_rate,
                3,
                settings.recommender_epochs,
            ),
            Stage("Generator", self.writing_loss, rate, 6),
        ]
        left_out = {"Walk": settings.faithful, "Goals": settings.without == "GoInfo"}
        return [stage for stage in stages if not left_out.get(stage.name)]

    def walk_loss(self, batch: Sequence[Example]) -> Tensor:
        logits = self._walk([one.request for one in batch], [one.dialogue for one in batch])
        return self._missing(logits, *self._goals(batch))

    def goal_loss(self, batch: Sequence[Example]) -> Tensor:
        return self._losses(batch)[2]

    def recommending_loss(self, batch: Sequence[Example]) -> Tensor:
        _, recommending, goal = self._losses(batch)
        return recommending + 0.1 * goal

    def writing_loss(self, batch: Sequence[Example]) -> Tensor:
        requests = [one.request for one in batch]
        if self.settings.joint:
            interest, recommending, goal = self._losses(batch)
            rest = 0.05 * recommending + 0.005 * goal
        else:
            with torch.no_grad():
                interest = self._interest(self._entities(), requests)
            rest = interest.user.new_zeros(())
        tokens, _ = padded([self.wording.target(one)[: 2 + TOKENS] for one in batch], rest)
        states = self.generator.decode(tokens[:, :-1], self._memory(requests, interest))
        real = tokens[:, 1:] != PADDING
        return cross_entropy(self.generator.logits(states[real]), tokens[:, 1:][real]) + rest

    @torch.inference_mode()
    def scores(self, requests: Sequence[Request]) -> np.ndarray:
        entities = self._entities()
        logits = self.recommender.logits(entities, self._interest(entities, requests))
        if self.ranker:
            logits = self._walk(requests) + self.settings.network_weight * logits
        return logits.cpu().numpy()

    @torch.inference_mode()
    def texts(self, requests: Sequence[Request], choices: Sequence[Choice]) -> list[str]:
        """Greedy, within what each draft allows."""
        memory = self._memory(requests, self._interest(self._entities(), requests))
        drafts = list(map(self.wording.draft, choices))
        for _ in range(TOKENS):
            if not (
                rows := [n for n, draft in enumerate(drafts) if draft.tokens[1:][-1:] != [END]]
            ):
                break
            tokens, _ = padded([drafts[n].tokens for n in rows], memory[0])
            states = self.generator.decode(
                tokens, (memory[0][rows], memory[1][rows], memory[2][rows])
            )
            for row, logits in zip(rows, self.generator.logits(states[:, -1]).cpu(), strict=True):
                logits[drafts[row].forbidden()] = -torch.inf
                drafts[row].tokens.append(int(logits.argmax()))
        return [draft.text() for draft in drafts]

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.wording.save(folder)

    def _entities(self) -> Tensor:
        if self.table is None:
            self.table = self.recommender.rgcn()
        return self.table

    def _interest(self, entities: Tensor, requests: Sequence[Request]) -> Interest:
        return self.recommender.interest(entities, list(map(self.mentioned, requests)))

    def _goals(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Each goal's turn, and its entity."""
        pairs = [(row, goal) for row, one in enumerate(batch) for goal in self.goals(one)]
        rows, goals = (
            torch.tensor(pairs, dtype=torch.long).view(-1, 2).T.to(self.recommender.bias.device)
        )
        return rows, goals

    def _missing(self, logits: Tensor, rows: Tensor, goals: Tensor) -> Tensor:
        return cross_entropy(logits[rows], goals, reduction="sum") / max(1, len(goals))

    def _losses(self, batch: Sequence[Example]) -> tuple[Interest, Tensor, Tensor]:
        """With the recommendation loss and the goal loss."""
        self.table, entities = None, self.recommender.rgcn()
        interest = self._interest(entities, [one.request for one in batch])
        rows, goals = self._goals(batch)
        recommending = self._missing(self.recommender.logits(entities, interest), rows, goals)
        goal = self.recommender.goal_loss(entities, interest.star[rows], goals)
        return interest, recommending, goal * (self.settings.without != "GoInfo")

    def _walk(self, requests: Sequence[Request], own: Sequence[str] = ()) -> Tensor:
        assert self.ranker
        mentioned, like = list(map(self.mentioned, requests)), self.recommender.bias
        linked = [self.linker.linked(*one.turns[-12:]) for one in requests]
        latest = [self.linker.linked(*one.turns[-1:]) for one in requests]
        found = self.walker.features(mentioned, linked, latest, own)
        messages, _ = padded([self.wording.read(one)[-1] for one in requests], like)
        last = torch.tensor([row[-1] if row else -1 for row in mentioned], device=like.device)
        logits: Tensor = self.ranker(
            *(torch.from_numpy(a).to(like.device) for a in found), messages, last
        )
        return logits

    def _memory(self, requests: Sequence[Request], interest: Interest) -> Memory:
        turns = list(map(self.wording.read, requests))
        where = torch.zeros(len(turns), max(map(len, turns)), interest.nodes.shape[1]).bool()
        for row, request in enumerate(requests):
            mentioned = self.mentioned(request)
            for number, text in enumerate(request.turns[-UTTERANCES:]):
                named = set(self.linker.linked(text))
                where[row, number, [n for n, e in enumerate(mentioned) if e in named]] = True
        return self.generator.encode(turns, where.to(interest.user.device), interest)

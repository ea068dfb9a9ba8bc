"""The retrieval memory network: it attends over the panel, and chooses among people's replies."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from inference.dialogue import Reply, Request
from inference.training import Example, Model, Origin, Stage
from inference.wizards.memnet.parts import Part
from inference.wizards.memnet.selecting import (
    SHARPNESS,
    MemnetSettings,
    Remembered,
    Selector,
    dot,
    embed,
    pool,
)
from inference.wizards.replies import REPLIES, choose, pool_of

REPLY_TOKENS = 48


class RetrievalSettings(MemnetSettings):
    base: str = "sentence-transformers/all-MiniLM-L6-v2"
    rate: float = 5e-5
    batch: int = 32
    knowledge: bool = True


class Retrieval(Model[RetrievalSettings]):
    Settings = RetrievalSettings
    needs_panels = ranks = True

    def __init__(self, settings: RetrievalSettings, origin: Origin) -> None:
        super().__init__(settings, origin)
        self.reader, self.replier = (
            Part(name, settings.base, origin, decoder=False, dropout=settings.dropout)
            for name in ("context", "reply")
        )
        self.selector, self.replies = Selector(self.reader, settings), pool_of(origin)
        self.network = torch.nn.ModuleList([self.reader, self.replier])
        width = self.replier.model.config.hidden_size
        self.network.register_buffer("replies", torch.zeros(len(self.replies), width))
        self.candidates = Remembered(self._replies)

    def stages(self) -> list[Stage]:
        return [Stage("Retrieval", self.loss, self.settings.rate)]

    def loss(self, batch: Sequence[Example]) -> Tensor:
        """The batch's other replies are the negatives."""
        contexts = self._contexts([one.request for one in batch])  # (turns, width)
        texts = list(dict.fromkeys(one.reply for one in batch))
        replies = self._replies(texts)
        true = torch.tensor([texts.index(one.reply) for one in batch], device=replies.device)

        def miss(queries: Tensor) -> Tensor:
            return cross_entropy(SHARPNESS * dot(normalize(queries), replies), true)

        if not self.settings.knowledge:
            return miss(contexts)
        attention = self.selector.train(batch, contexts)
        # It is tested with the panel and with the picked sentence alone, so it learns both.
        return (
            attention.loss + miss(contexts + attention.attended) + miss(contexts + attention.gold)
        )

    @torch.inference_mode()
    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        replies = []
        for request, query in zip(requests, self._contexts(requests), strict=True):
            pick = None
            if self.settings.knowledge:
                pick, knowledge = self.selector.attend(request, query)
                query = query + knowledge
            given = request.candidates
            scores = dot(query[None], self.candidates.of(given) if given else self.network.replies)[
                0
            ]
            replies.append(choose(request, scores.cpu().numpy(), self.replies, pick))
        return replies

    @torch.no_grad()
    def save(self, folder: Path) -> None:
        self.reader.save(folder)
        self.replier.save(folder)
        self.network.replies.copy_(self._replies(self.replies))
        (folder / REPLIES).write_text(json.dumps(self.replies))

    def _contexts(self, requests: Sequence[Request]) -> Tensor:
        return pool(self.reader, *self.selector.contexts(requests))

    def _replies(self, texts: Sequence[str]) -> Tensor:
        return normalize(embed(self.replier, texts, REPLY_TOKENS))

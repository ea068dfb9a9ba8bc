"""The two-stage memory network, a sentence ranker and then a writer, and the writer alone."""

import random
from collections.abc import Sequence

from pydantic import Field
from torch import Tensor

from inference.dialogue import Pick, Request
from inference.training import Example, Origin, Stage
from inference.wizards.memnet.generating import Generator, GeneratorSettings, Memory
from inference.wizards.memnet.parts import SCRATCH, Part
from inference.wizards.memnet.selecting import Selector, context_of, knowledge_of, pool

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class TwoStageSettings(GeneratorSettings):
    beams: int = Field(4, ge=1, le=20)
    ranker: str = ""  # Left out, it is new if `base` is, and otherwise ENCODER.
    knowledge_dropout: float = Field(0.1, ge=0, lt=1)


class TwoStage(Generator[TwoStageSettings]):
    Settings = TwoStageSettings
    needs_picks = needs_panels = True

    def __init__(self, settings: TwoStageSettings, origin: Origin) -> None:
        super().__init__(settings, origin)
        base = settings.ranker or (SCRATCH if settings.base == SCRATCH else ENCODER)
        self.ranker = Part("ranker", base, origin, decoder=False, dropout=settings.dropout)
        self.network.append(self.ranker)
        self.selector = Selector(self.ranker, settings)

    def stages(self) -> list[Stage]:
        rate = self.settings.rate
        # A pretrained encoder forgets what it knew at a rate that suits T5.
        return [
            Stage("Ranker", self.ranking_loss, rate / 10 if self.ranker.pretrained else rate),
            Stage("Writer", self.writing_loss, rate),
        ]

    def ranking_loss(self, batch: Sequence[Example]) -> Tensor:
        return self.selector.train(batch, self._contexts([one.request for one in batch])).loss

    def writing_loss(self, batch: Sequence[Example]) -> Tensor:
        """Knowledge dropout readies the writer for a ranker that picks badly."""
        hidden = self.settings.knowledge_dropout * self.network.training
        picks = [None if random.random() < hidden else one.pick for one in batch]
        memory = self._memory([one.request for one in batch], picks)
        return self.token_loss(memory, [one.reply for one in batch])[0]

    def recall(self, requests: Sequence[Request]) -> tuple[list[Pick | None], Memory]:
        picks = self.selector.pick(requests, self._contexts(requests))
        return picks, self._memory(requests, picks)

    def _contexts(self, requests: Sequence[Request]) -> Tensor:
        return pool(self.ranker, *self.selector.contexts(requests))

    def _memory(self, requests: Sequence[Request], picks: Sequence[Pick | None]) -> Memory:
        """The sentence and the context are read as one text."""
        texts = list(map(knowledge_of, requests, picks, strict=True))
        sentences = self.writer.tokens(texts, self.settings.sentence_tokens)
        contexts = context_of(self.writer, requests, self.settings.context_tokens)
        return self.writer.encode([a + b for a, b in zip(sentences, contexts, strict=True)])


class NoKnowledge(Generator[GeneratorSettings]):
    Settings = GeneratorSettings

    def stages(self) -> list[Stage]:
        return [Stage("Writer", self.loss, self.settings.rate)]

    def loss(self, batch: Sequence[Example]) -> Tensor:
        _, memory = self.recall([one.request for one in batch])
        return self.token_loss(memory, [one.reply for one in batch])[0]

    def recall(self, requests: Sequence[Request]) -> tuple[list[Pick | None], Memory]:
        contexts = context_of(self.writer, requests, self.settings.context_tokens)
        return [None] * len(requests), self.writer.encode(contexts)

"""The end-to-end memory network: one encoder serves both the pick and the reply."""

from collections.abc import Sequence

import torch
from pydantic import Field
from torch import Tensor

from inference.dialogue import Pick, Request
from inference.training import Example, Origin, Stage
from inference.wizards.memnet.generating import Generator, GeneratorSettings, Memory
from inference.wizards.memnet.selecting import Selector, knowledge_of, pool


class EndToEndSettings(GeneratorSettings):
    beams: int = Field(4, ge=1, le=20)
    sentences: int = Field(4, ge=2)
    # The paper's 0.95 is of a loss that is also divided by the number of tokens.
    knowledge_loss: float = Field(0.3, ge=0, lt=1)


class EndToEnd(Generator[EndToEndSettings]):
    Settings = EndToEndSettings
    needs_picks = needs_panels = True

    def __init__(self, settings: EndToEndSettings, origin: Origin) -> None:
        super().__init__(settings, origin)
        self.selector = Selector(self.writer, settings)

    def stages(self) -> list[Stage]:
        return [Stage("End to end", self.loss, self.settings.rate)]

    def loss(self, batch: Sequence[Example]) -> Tensor:
        """The decoder gets the person's sentence in training, and the model's own pick later."""
        requests, weight = [one.request for one in batch], self.settings.knowledge_loss
        context = self.selector.contexts(requests)
        memory = self._memory(requests, [one.pick for one in batch], context)
        writing, _ = self.token_loss(memory, [one.reply for one in batch])
        if not weight:
            return writing
        picking = self.selector.train(batch, pool(self.writer, *context)).loss
        return (1 - weight) * writing + weight * picking

    def recall(self, requests: Sequence[Request]) -> tuple[list[Pick | None], Memory]:
        context = self.selector.contexts(requests)
        picks = self.selector.pick(requests, pool(self.writer, *context))
        return picks, self._memory(requests, picks, context)

    def _memory(
        self, requests: Sequence[Request], picks: Sequence[Pick | None], context: Memory
    ) -> Memory:
        """The sentence's token states, and then the context's."""
        texts = list(map(knowledge_of, requests, picks, strict=True))
        states, mask = self.writer.encode(self.writer.tokens(texts, self.settings.sentence_tokens))
        return torch.cat([states, context[0]], 1), torch.cat([mask, context[1]], 1)

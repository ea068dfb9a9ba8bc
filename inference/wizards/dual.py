"""The dual encoders of the Ubuntu Dialogue Corpus (Lowe et al., 2015): p = sigmoid(c' M r + b)."""

import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import softplus

from inference.dialogue import Reply, Request
from inference.training import Example, Model, Origin, Stage, Training
from inference.wizards.replies import REPLIES, choose, pool_of
from inference.wizards.vocabulary import PADDING, Vocabulary, padded

POOL = 20_000  # Replies. Each is encoded whenever the weights are saved.
TOGETHER = 256


class DualSettings(Training):
    width: int = Field(200, ge=1, le=4096)
    embedding: int = Field(128, ge=1, le=4096)
    words: int = Field(20_000, ge=1)
    tokens: int = Field(160, ge=1, le=2000)
    batch: int = Field(64, ge=2)
    epochs: int = Field(2, ge=1)
    rate: float = Field(2e-3, gt=0)
    clip: float = Field(10, gt=0)


class Network(nn.Module):
    def __init__(self, cell: Any, words: int, replies: int, settings: DualSettings) -> None:
        super().__init__()
        width = settings.width
        self.embedding = nn.Embedding(words, settings.embedding, PADDING)
        self.recurrent = cell(settings.embedding, width, batch_first=True)
        self.m, self.b = nn.Parameter(torch.eye(width)), nn.Parameter(torch.zeros(()))
        self.replies = nn.Buffer(torch.zeros(replies, width))
        nn.init.normal_(self.embedding.weight, std=0.3)
        for gate in self.recurrent.weight_hh_l0.split(width):
            nn.init.orthogonal_(gate.data, 0.5 if cell is nn.LSTM else 0.95)
        if cell is nn.LSTM:
            nn.init.constant_(self.recurrent.bias_hh_l0.data[width : 2 * width], 2)  # Forget gate.

    def forward(self, rows: Sequence[list[int]]) -> Tensor:
        """The state after each row's last token, which no padding has reached: (rows, width)."""
        tokens, lengths = padded(rows, self.m)
        states: Tensor = self.recurrent(self.embedding(tokens))[0]
        return states[torch.arange(len(rows)), lengths - 1]

    def logits(self, contexts: Tensor, replies: Tensor) -> Tensor:
        return contexts @ self.m @ replies.T + self.b  # (contexts, replies)


class DualLstm(Model[DualSettings]):
    Settings: ClassVar[type[Training]] = DualSettings
    cell: Any = nn.LSTM
    ranks, halves = True, False

    def __init__(self, settings: DualSettings, origin: Origin) -> None:
        super().__init__(settings, origin)
        torch.manual_seed(random.getrandbits(60))
        self.words, self.replies = Vocabulary(origin, settings.words, 2), pool_of(origin, POOL)
        self.network = Network(self.cell, len(self.words), len(self.replies), settings)

    def stages(self) -> list[Stage]:
        return [Stage("Dual encoder", self.loss, self.settings.rate)]

    def loss(self, batch: Sequence[Example]) -> Tensor:
        """Binary cross-entropy. The batch's other replies together weigh as one false reply."""
        texts = [one.reply for one in batch]
        logits = self.network.logits(
            self._contexts([e.request for e in batch]), self._replies(texts)
        )
        false = torch.tensor([[a != b for a in texts] for b in texts], device=logits.device)
        return softplus(-logits.diagonal()).mean() + softplus(
            logits[false]
        ).sum() / false.sum().clamp(1)

    @torch.inference_mode()
    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        replies = []
        for request, context in zip(requests, self._contexts(requests), strict=True):
            texts = (
                self._replies(request.candidates) if request.candidates else self.network.replies
            )
            scores = self.network.logits(context[None], texts)[0].cpu().numpy()
            replies.append(choose(request, scores, self.replies, None))
        return replies

    @torch.no_grad()
    def save(self, folder: Path) -> None:
        self.network.replies.copy_(self._replies(self.replies))
        self.words.save(folder)
        (folder / REPLIES).write_text(json.dumps(self.replies))

    def _contexts(self, requests: Sequence[Request]) -> Any:
        rows = [self.words.encode(*request.turns[-20:]) for request in requests]
        return self.network([row[-self.settings.tokens :] for row in rows])

    def _replies(self, texts: Sequence[str]) -> Tensor:
        rows = [self.words.encode(text)[-self.settings.tokens :] for text in texts]
        order = torch.tensor([len(row) for row in rows]).argsort(stable=True)
        size = max(len(rows) // 4, 16) if len(rows) < TOGETHER else TOGETHER  # Little padding.
        parts = [self.network([rows[i] for i in some]) for some in order.split(size)]
        return torch.cat(parts)[order.argsort()]


class RnnSettings(DualSettings):
    width: int = Field(50, ge=1, le=4096)


class DualRnn(DualLstm):
    Settings = RnnSettings
    cell = nn.RNN

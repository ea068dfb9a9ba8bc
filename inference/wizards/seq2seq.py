"""An LSTM encoder-decoder, with source reversal, a summed bidirectional encoder and attention."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from inference.dialogue import Reply, Request
from inference.training import Example, Model, Origin, Stage, Training
from inference.wizards.vocabulary import END, PADDING, UNKNOWN, Vocabulary, padded, repeating

State = tuple[Tensor, Tensor]  # Hidden and cell, each (1, turns, width).


class Seq2SeqSettings(Training):
    reverse: bool = True
    bidirectional: bool = True
    attention: bool = True
    history: int = Field(1, ge=1, le=20)  # Turns that it reads.
    width: int = Field(256, ge=1, le=4096)
    words: int = Field(20_000, ge=1)
    tokens: int = Field(48, ge=1, le=2000)
    dropout: float = Field(0.3, ge=0, lt=1)
    batch: int = Field(32, ge=1)
    epochs: int = Field(6, ge=1)
    checks: int = Field(1, ge=1)
    rate: float = Field(4e-3, gt=0)
    clip: float = Field(5, gt=0)


class Network(nn.Module):
    def __init__(self, words: int, settings: Seq2SeqSettings) -> None:
        super().__init__()
        width, both = settings.width, settings.bidirectional
        self.embedding = nn.Embedding(words, width)  # The output layer shares it.
        self.encoder = nn.LSTM(width, width, batch_first=True, bidirectional=both)
        self.decoder = nn.LSTM(width, width, batch_first=True)
        self.mix = nn.Linear(width * (1 + settings.attention), width)
        self.bias = nn.Parameter(torch.zeros(words))
        self.dropout, self.attention = nn.Dropout(settings.dropout), settings.attention
        nn.init.normal_(self.embedding.weight, std=0.1)

    def encode(self, tokens: Tensor, lengths: Tensor) -> tuple[Tensor, State]:
        """Packing skips the padding, and ends the backward pass at the first token."""
        embedded = self.dropout(self.embedding(tokens))
        outputs, (hidden, cell) = self.encoder(pack_padded_sequence(embedded, lengths, True, False))
        states = pad_packed_sequence(outputs, True)[0]  # (turns, length, directions * width)
        summed = states.unflatten(2, (-1, hidden.shape[2])).sum(2)
        return summed, (hidden.sum(0, keepdim=True), cell.sum(0, keepdim=True))

    def decode(
        self, tokens: Tensor, state: State, source: Tensor, real: Tensor
    ) -> tuple[Tensor, State]:
        outputs, state = self.decoder(self.dropout(self.embedding(tokens)), state)
        if self.attention:
            scores = (outputs @ source.mT).masked_fill(~real[:, None], -torch.inf)
            outputs = torch.cat([outputs, scores.softmax(2) @ source], 2)
        return self.mix(self.dropout(outputs)).tanh(), state  # (turns, length, width)

    def logits(self, outputs: Tensor) -> Tensor:
        return outputs @ self.embedding.weight.T + self.bias


class Seq2Seq(Model[Seq2SeqSettings]):
    Settings = Seq2SeqSettings
    halves = False

    def __init__(self, settings: Seq2SeqSettings, origin: Origin) -> None:
        super().__init__(settings, origin)
        torch.manual_seed(random.getrandbits(60))
        self.words = Vocabulary(origin, settings.words, 3)
        self.network = Network(len(self.words), settings)

    def stages(self) -> list[Stage]:
        return [Stage("Encoder-decoder", self.loss, self.settings.rate)]

    def loss(self, batch: Sequence[Example]) -> Tensor:
        return self._token_loss([one.request for one in batch], [one.reply for one in batch])[0]

    @torch.inference_mode()
    def surprise(self, requests: Sequence[Request], texts: Sequence[str]) -> tuple[float, int]:
        mean, tokens = self._token_loss(requests, texts)
        return float(mean) * tokens, tokens

    @torch.inference_mode()
    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        """Greedy. It never writes the unknown word, or the same three words twice."""
        state, source, real = self._read(requests)
        rows = [[END] for _ in requests]  # One symbol both starts and ends a reply.
        while len(rows[0]) <= self.settings.tokens and not all(END in row[1:] for row in rows):
            last = torch.tensor([row[-1:] for row in rows], device=source.device)
            outputs, state = self.network.decode(last, state, source, real)
            for row, logits in zip(rows, self.network.logits(outputs[:, 0]), strict=True):
                logits[[PADDING, UNKNOWN, *repeating(row)]] = -torch.inf
                row.append(int(logits.argmax()))
        return [Reply(self.words.decode(row[1 : [*row, END].index(END, 1)])) for row in rows]

    def save(self, folder: Path) -> None:
        self.words.save(folder)

    def _read(self, requests: Sequence[Request]) -> tuple[State, Tensor, Tensor]:
        """Only the real tokens are reversed, so that no result depends on the batch."""
        settings = self.settings
        rows = [self.words.encode(*one.turns[-settings.history :]) for one in requests]
        rows = [row[-settings.tokens :][:: -1 if settings.reverse else 1] for row in rows]
        tokens, lengths = padded(rows, self.network.bias)
        source, state = self.network.encode(tokens, lengths)
        return state, source, tokens != PADDING

    def _token_loss(self, requests: Sequence[Request], texts: Sequence[str]) -> tuple[Tensor, int]:
        rows = [[END, *self.words.encode(text)[: self.settings.tokens]] for text in texts]
        tokens, _ = padded(rows, self.network.bias)
        outputs, _ = self.network.decode(tokens[:, :-1], *self._read(requests))
        real = tokens[:, 1:] != PADDING
        return cross_entropy(self.network.logits(outputs[real]), tokens[:, 1:][real]), int(
            real.sum()
        )

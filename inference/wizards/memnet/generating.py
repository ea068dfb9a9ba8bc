"""Writing a reply from an encoder's states, which the generative memory networks share."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import GenerationConfig
from transformers.modeling_outputs import BaseModelOutput

from inference.dialogue import Pick, Reply, Request
from inference.text import copied
from inference.training import Model, Origin
from inference.wizards.grounded import tidy
from inference.wizards.memnet.parts import Part
from inference.wizards.memnet.selecting import MemnetSettings
from inference.wizards.picking import sentence_at

LENGTH_PENALTY = 2.0  # Chosen by F1 on validation turns.
Memory = tuple[Tensor, Tensor]  # What the decoder attends over: (turns, length, width), and a mask.


class GeneratorSettings(MemnetSettings):
    base: str = "google/flan-t5-small"
    rate: float = 5e-4
    sentence_tokens: int = Field(64, ge=8, le=96)
    reply_tokens: int = Field(48, ge=4, le=256)
    beams: int = Field(1, ge=1, le=20)


class Generator[Own: GeneratorSettings](Model[Own]):
    def __init__(self, settings: Own, origin: Origin) -> None:
        super().__init__(settings, origin)
        self.writer = Part("writer", settings.base, origin, decoder=True, dropout=settings.dropout)
        self.network = torch.nn.ModuleList([self.writer])

    @abstractmethod
    def recall(self, requests: Sequence[Request]) -> tuple[list[Pick | None], Memory]:
        """Each turn's pick, and the memory that its reply is written from."""

    def token_loss(self, memory: Memory, texts: Sequence[str]) -> tuple[Tensor, int]:
        """The mean negative log-likelihood of a token, and the number of tokens."""
        tokens, mask = self.writer.padded(self.writer.tokens(texts, self.settings.reply_tokens))
        model = self.writer.model
        start = torch.full_like(tokens[:, :1], model.config.decoder_start_token_id)
        logits = model(
            **self._reading(memory),
            decoder_input_ids=torch.cat([start, tokens[:, :-1]], 1),
            use_cache=False,
        ).logits  # (turns, length, vocabulary)
        return cross_entropy(logits[mask].float(), tokens[mask]), int(mask.sum())

    @torch.inference_mode()
    def surprise(self, requests: Sequence[Request], texts: Sequence[str]) -> tuple[float, int]:
        mean, tokens = self.token_loss(self.recall(requests)[1], texts)
        return float(mean) * tokens, tokens

    @torch.inference_mode()
    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        picks, memory = self.recall(requests)
        config, most = self.writer.model.config, self.settings.reply_tokens
        beams = self.settings.beams
        special = ("decoder_start_token_id", "eos_token_id", "pad_token_id")
        self.writer.model.generation_config = GenerationConfig(
            max_new_tokens=most,
            num_beams=beams,
            num_return_sequences=beams,
            length_penalty=LENGTH_PENALTY if beams > 1 else None,
            no_repeat_ngram_size=3,
            **{name: getattr(config, name) for name in special},
        )
        rows = self.writer.model.generate(**self._reading(memory))[:, 1:].tolist()
        decode, end = self.writer.tokenizer.decode, config.eos_token_id
        texts = [tidy(decode(row), cut_short=end not in row) for row in rows]
        replies = []
        for request, pick, own in zip(
            requests, picks, batched(texts, beams, strict=True), strict=True
        ):
            # The likeliest reply is often the sentence itself, which no person may send.
            sentence = [sentence_at(request, pick)] if pick else []
            text = next((text for text in own if not copied(text, sentence)), own[0])
            replies.append(Reply.using(pick, text, {}))
        return replies

    def save(self, folder: Path) -> None:
        for part in self.network:
            part.save(folder)

    def _reading(self, memory: Memory) -> dict[str, Any]:
        states: Any = memory[0]
        return {"encoder_outputs": BaseModelOutput(states), "attention_mask": memory[1]}

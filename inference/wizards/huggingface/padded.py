"""Generation through transformers' own loop, which suits every architecture."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import GenerationConfig

from inference.wizards.huggingface.writer import Writer

# What a model needs in order to start. Its own taste in decoding gives way to the settings.
_KEPT = ("bos_token_id", "decoder_start_token_id", "forced_bos_token_id")


class PaddedGenerator:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.pad = model, tokenizer.pad_token_id or 0
        self.side = "right" if model.config.is_encoder_decoder else "left"
        kept = {name: getattr(model.generation_config, name, None) for name in _KEPT}
        model.generation_config = GenerationConfig(pad_token_id=self.pad, **kept)

    def generate(self, writers: Sequence[Writer]) -> None:
        def choose(_tokens: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            forced = torch.full_like(logits, -torch.inf)
            for row, (writer, scores) in enumerate(zip(writers, logits.cpu(), strict=True)):
                forced[row, self.pad if writer.done else writer.add(scores)] = 0
            return forced

        def done(tokens: torch.Tensor, _logits: Any, **_: Any) -> torch.Tensor:
            return torch.tensor([writer.done for writer in writers], device=tokens.device)

        def padded(rows: list[list[int]], filler: int) -> Any:
            tensors = [torch.tensor(row, device=self.model.device) for row in rows]
            return torch.nn.utils.rnn.pad_sequence(tensors, True, filler, self.side)

        self.model.generate(
            input_ids=padded([writer.prompt for writer in writers], self.pad),
            attention_mask=padded([[1] * len(writer.prompt) for writer in writers], 0),
            max_new_tokens=max(writer.room for writer in writers),
            logits_processor=[choose],
            stopping_criteria=[done],
        )

"""How likely a model finds given replies."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import cross_entropy

from inference.wizards.huggingface.encoding import Encoding
from inference.wizards.prompting import Chat

IGNORED = -100


def token_loss(
    model: Any, encoding: Encoding, chats: Sequence[Chat], texts: Sequence[str]
) -> tuple[torch.Tensor, int]:
    """The mean negative log-likelihood of the replies' tokens, and their number."""
    prompts, answers = list(map(encoding.prompt, chats)), list(map(encoding.answer, texts))

    def padded(rows: list[list[int]], filler: int, side: str = "right") -> torch.Tensor:
        tensors = [torch.tensor(row, device=model.device) for row in rows]
        return torch.nn.utils.rnn.pad_sequence(tensors, True, filler, side)

    if model.config.is_encoder_decoder:
        mask = padded([[1] * len(prompt) for prompt in prompts], 0)
        loss = model(padded(prompts, 0), mask, labels=padded(answers, IGNORED)).loss
    else:
        # With every reply at the end, only the last positions need logits.
        rows = [(prompt + answer)[:-1] for prompt, answer in zip(prompts, answers, strict=True)]
        mask, labels = (
            padded([[1] * len(r) for r in rows], 0, "left"),
            padded(answers, IGNORED, "left"),
        )
        logits = model(
            padded(rows, 0, "left"),
            attention_mask=mask,
            position_ids=(mask.cumsum(1) - 1).clamp(min=0),
            logits_to_keep=labels.shape[1],
            use_cache=False,
        ).logits[:, -labels.shape[1] :]
        loss = cross_entropy(logits[labels != IGNORED].float(), labels[labels != IGNORED])
    return loss, sum(map(len, answers))

"""How near each sentence is in meaning to the conversation, by a small pretrained encoder."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from inference.dialogue import Pick, Request
from inference.wizards.huggingface.loading import choose_hardware, loading
from inference.wizards.picking.features import Table
from inference.wizards.prompting import clip, last_message

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
REMEMBERED = 20_000  # Vectors. A dialogue shows its topic's article again on every turn.
TOGETHER = 12  # Texts of about one length in a pass.


class Meaning:
    def __init__(self, remembered: int = REMEMBERED) -> None:
        self.remembered = remembered
        self.device, dtype = choose_hardware("auto", "auto")
        with loading(ENCODER):
            self.tokenizer: Any = AutoTokenizer.from_pretrained(ENCODER)
            self.model: Any = AutoModel.from_pretrained(ENCODER, use_safetensors=True, dtype=dtype)
        self.model.to(self.device)
        self.vectors: dict[str, Any] = {}

    def describe(self, request: Request, picks: Sequence[Pick]) -> Table:
        passages = [request.passages[pick.passage] for pick in picks]
        texts = [clip(p.sentences[pick.sentence]) for p, pick in zip(passages, picks, strict=True)]
        turns = [last_message(request), *map(clip, request.turns[-2:-9:-1])]  # The latest first.
        vectors = self._embed(
            [*texts, *(clip(p.title) for p in passages), clip(request.topic), *turns]
        )
        sentences, titles, (topic,), said = np.split(vectors, np.cumsum([len(picks)] * 2 + [1]))
        near = sentences @ np.pad(said, ((0, 2), (0, 0))).T  # (sentences, turns and two blanks)
        # What the last message adds to the topic.
        asked = sentences @ (said[0] - topic * (said[0] @ topic))
        columns = [
            *near[:, :3].T,
            near[:, 0] - near[:, 0].max(),
            near[:, 1::2].max(1),
            near[:, 2::2].max(1),
            asked,
            asked - asked.max(),
            sentences @ topic,
            titles @ topic,
            titles @ said[0],
            (sentences * titles).sum(1),
            np.full(len(picks), said[0] @ topic),
        ]
        return np.stack(columns, 1).astype(np.float64)

    @torch.inference_mode()
    def _embed(self, texts: list[str]) -> Any:
        if len(self.vectors) > self.remembered:
            self.vectors.clear()
        new = sorted(
            {text for text in texts if text not in self.vectors}, key=lambda t: (len(t), t)
        )
        for start in range(0, len(new), TOGETHER):
            some = new[start : start + TOGETHER]
            tokens = self.tokenizer(
                some, padding=True, truncation=True, max_length=56, return_tensors="pt"
            ).to(self.device)
            states = self.model(**tokens).last_hidden_state.float()  # (texts, tokens, width)
            means = torch.nn.functional.normalize(
                (states * tokens.attention_mask[..., None]).sum(1)
            )
            self.vectors.update(zip(some, means.cpu().numpy(), strict=True))
        return np.stack([self.vectors[text] for text in texts])

"""Tuning any Hugging Face model. The folder is an ordinary one, of the kind `huggingface`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import Field
from torch import Tensor

from inference.training import Example, Model, Origin, Stage, Training
from inference.wizards.definitions import MANIFEST
from inference.wizards.huggingface import HuggingFaceSettings
from inference.wizards.huggingface.encoding import Encoding
from inference.wizards.huggingface.likelihood import token_loss
from inference.wizards.huggingface.model import load_model

# A tuned model needs no examples, and a short prompt is quick.
PROMPT = {"instructions": "Chat from the fact.", "examples": []}


class FinetuneSettings(Training):
    base: str = "google/flan-t5-small"
    rate: float = Field(0, ge=0)  # 0 takes one that suits the architecture.
    history: int = Field(0, ge=0, le=200)  # Turns shown before the last message.


class Finetune(Model[FinetuneSettings]):
    Settings = FinetuneSettings

    def __init__(self, settings: FinetuneSettings, origin: Origin) -> None:
        super().__init__(settings, origin)
        self.seated: dict[str, Any] = {"model": ".", "picker": "words"}
        self.seated["prompt"] = PROMPT | {"history": settings.history}
        self.start = HuggingFaceSettings(
            **self.seated | {"model": settings.base, "precision": "float32"}
        )
        self.network, self.tokenizer = load_model(self.start)
        for table in (self.network.get_input_embeddings(), self.network.get_output_embeddings()):
            table.requires_grad_(False)
        self.encoding = Encoding(self.tokenizer, self.network.config, self.start.decoding)

    def stages(self) -> list[Stage]:
        usual = 5e-4 if self.network.config.model_type in ("t5", "mt5") else 5e-5
        return [Stage("Tuning", self.loss, self.settings.rate or usual)]

    def loss(self, batch: Sequence[Example]) -> Tensor:
        chats = [self.start.prompt.chat_for(one.request, one.pick) for one in batch]
        return token_loss(self.network, self.encoding, chats, [one.reply for one in batch])[0]

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder, max_shard_size="1000GB")
        self.tokenizer.save_pretrained(folder)
        (folder / MANIFEST).write_text(tomli_w.dumps({"kind": "huggingface", **self.seated}))

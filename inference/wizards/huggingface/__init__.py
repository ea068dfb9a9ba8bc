"""A causal or encoder-decoder model from the Hugging Face Hub or a folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from inference.dialogue import Reply, Request
from inference.settings import Section
from inference.wizards.extractive import extract
from inference.wizards.grounded import Completion, Grounded, GroundedSettings, Task
from inference.wizards.picking import options
from inference.wizards.settings import Device, Precision
lazy from inference.wizards.huggingface.model import LanguageModel


class Decoding(Section):
    max_new_tokens: Annotated[int, Field(ge=1, le=4096)] = 56
    temperature: Annotated[float, Field(ge=0, le=10)] = 0  # 0 takes the likeliest token.
    top_p: Annotated[float, Field(gt=0, le=1)] = 1
    repetition_penalty: Annotated[float, Field(ge=1, le=10)] = 1
    seed: int = 0
    revisions: Annotated[int, Field(ge=0, le=20)] = 0  # How often a reply may go back on a fault.


class HuggingFaceSettings(GroundedSettings):
    model: Annotated[str, Field(min_length=1)]
    revision: str = "main"
    adapter: str = ""
    picker: Literal["meaning", "words", "model"] = "meaning"
    decoding: Decoding = Decoding()
    device: Device = "auto"
    precision: Precision = "auto"
    trust_remote_code: bool = False

    def packages(self) -> tuple[str, ...]:
        return ("torch", "transformers", *["peft"] * bool(self.adapter))

    def risk(self) -> str:
        return "`trust_remote_code` runs a model's own code" if self.trust_remote_code else ""

    def within(self, folder: Path) -> dict[str, Any]:
        named = {"model": self.model, "adapter": self.adapter}
        paths = {key: folder / Path(name).expanduser() for key, name in named.items() if name}
        return {key: str(path.resolve()) for key, path in paths.items() if path.is_dir()}


class HuggingFace(Grounded):
    Settings = HuggingFaceSettings

    def __init__(self, **values: Any) -> None:
        settings = HuggingFaceSettings(**values)
        self.model = LanguageModel(settings)
        super().__init__(settings)

    def complete(self, tasks: Sequence[Task]) -> list[Completion]:
        return self.model.complete(tasks)

    def surprise(self, requests: Sequence[Request], texts: Sequence[str]) -> tuple[float, int]:
        """Of these replies, where each panel has at most one sentence."""
        prompt = self._settings.prompt
        chats = [prompt.chat_for(one, next(iter(options(one)), None)) for one in requests]
        return self.model.surprise(chats, texts)

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        replies = []
        for request, reply in zip(requests, super().reply(requests), strict=True):
            extra = reply.extra | {"hardware": self.model.hardware}
            if not reply.text:  # As from T5 on Japanese. Asking again would give the same.
                reply = replace(reply, text=extract(request, reply.pick))
                extra["extracted"] = True
            replies.append(replace(reply, extra=extra))
        return replies

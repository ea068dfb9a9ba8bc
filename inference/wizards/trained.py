"""Seating a folder that `wizard train` made."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from inference.dialogue import Reply, Request
from inference.wizards.extractive import extract
from inference.wizards.settings import Device, KindSettings, Precision
lazy from inference.training import folders
lazy from inference.wizards.huggingface.loading import choose_hardware


class TrainedSettings(KindSettings):
    folder: str
    device: Device = "auto"
    precision: Precision = "auto"
    options: dict[str, Any] = {}  # In the place of settings that it was trained with.

    def within(self, folder: Path) -> dict[str, Any]:
        return {"folder": str((folder / Path(self.folder).expanduser()).resolve())}


class Trained:
    Settings = TrainedSettings

    def __init__(self, **values: Any) -> None:
        settings = TrainedSettings(**values)
        self.model = folders.load(Path(settings.folder), settings.options)
        self.ranks, self.annotated = self.model.ranks, self.model.annotated
        self.extra = {
            "model": Path(settings.folder).name,
            "settings": self.model.settings.model_dump(mode="json"),
        }
        if self.model.network is not None:
            precision = settings.precision if self.model.halves else "float32"
            self.model.network.to(*choose_hardware(settings.device, precision))

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        replies = []
        made = self.model.reply(requests) if requests else []
        for request, reply in zip(requests, made, strict=True):
            extra = self.extra | reply.extra
            if not reply.text.strip():  # As on a script that its vocabulary lacks.
                reply, extra["extracted"] = replace(reply, text=extract(request, reply.pick)), True
            replies.append(replace(reply, extra=extra))
        return replies

    def surprise(self, requests: Sequence[Request], texts: Sequence[str]) -> tuple[float, int]:
        return self.model.surprise(requests, texts)

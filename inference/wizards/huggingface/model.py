"""One loaded language model: chats in, text out."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from inference.errors import InputError
from inference.wizards.grounded import Completion, Task
from inference.wizards.huggingface import HuggingFaceSettings, packed
from inference.wizards.huggingface.encoding import CHOOSING, Encoding
from inference.wizards.huggingface.likelihood import token_loss
from inference.wizards.huggingface.loading import choose_hardware, loading, merge_adapter
from inference.wizards.huggingface.padded import PaddedGenerator
from inference.wizards.huggingface.writer import Writer
from inference.wizards.prompting import Chat


def load_model(settings: HuggingFaceSettings) -> tuple[Any, Any]:
    """The model, with its adapter merged in, and its tokenizer."""
    device, dtype = choose_hardware(settings.device, settings.precision)
    source: Any = {"revision": settings.revision, "trust_remote_code": settings.trust_remote_code}
    with loading(settings.model):
        config = AutoConfig.from_pretrained(settings.model, **source)
        loader = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
        model = loader.from_pretrained(settings.model, use_safetensors=True, dtype=dtype, **source)
        tokenizer = AutoTokenizer.from_pretrained(settings.model, **source)
    if settings.adapter:
        model = merge_adapter(model, settings.adapter)
    return model.to(device), tokenizer


class LanguageModel:
    def __init__(self, settings: HuggingFaceSettings) -> None:
        self.settings, self.decoding = settings, settings.decoding
        model, self.tokenizer = load_model(settings)
        commit = getattr(model.config, "_commit_hash", None)
        self.id = f"{settings.model}@{commit}" if commit else settings.model
        self.hardware = f"{model.device.type}, {str(model.dtype).removeprefix('torch.')}"
        ends = model.generation_config.eos_token_id
        ends = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id}
        self.ends = ends - {None}

        self.encoding = Encoding(self.tokenizer, model.config, self.decoding)
        if self.decoding.revisions and not packed.suits(model.config):
            raise InputError(f"`revisions` needs a model of {', '.join(packed.FAMILIES)}.")
        self.generator = (
            packed.PackedGenerator(model)
            if packed.suits(model.config)
            else PaddedGenerator(model, self.tokenizer)
        )

    @torch.inference_mode()
    def complete(self, tasks: Sequence[Task]) -> list[Completion]:
        writers = [self._writer(task) for task in tasks]
        if writers:
            self.generator.generate(writers)
        return [
            Completion(
                w.text, self.id, {"prompt": len(w.prompt), "reply": len(w.tokens)}, not w.ended
            )
            for w in writers
        ]

    @torch.inference_mode()
    def surprise(self, chats: Sequence[Chat], texts: Sequence[str]) -> tuple[float, int]:
        mean, tokens = token_loss(self._plain, self.encoding, chats, texts)
        return float(mean) * tokens, tokens

    @cached_property
    def _plain(self) -> Any:
        """A second copy, since a generator may have rebuilt the first for speed."""
        return load_model(self.settings)[0]

    def _writer(self, task: Task) -> Writer:
        decoding = CHOOSING if task.choosing else self.decoding
        return Writer(task, self.encoding.prompt(task.chat), decoding, self.tokenizer, self.ends)

"""Loading weights safely and quietly, onto the best device in the fastest precision."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.utils.hub import cached_file
lazy from peft import PeftModel

from inference.errors import InputError

PACKAGED = "wizardlab:"  # An adapter that comes with wizardlab.
WEIGHTS = Path(__file__).parents[1] / "weights"


def choose_hardware(device: str, precision: str) -> tuple[torch.device, torch.dtype]:
    best = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    chosen = best if device == "auto" else torch.device(device)
    if chosen.type not in ("cpu", best.type):
        raise InputError(f"There is no {chosen.type} device here. Leave `device` out.")
    if precision != "auto":
        return chosen, getattr(torch, precision)
    # Where bfloat16 is emulated, it is slower than float32.
    if chosen.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = chosen.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return chosen, torch.bfloat16 if native else torch.float32


def _not_about_tying(record: logging.LogRecord) -> bool:
    """Every Flan-T5 brings this warning, which no user can act on."""
    return "will NOT tie them" not in str(record.msg)


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Downloads show their progress, and reading cached weights shows none."""
    logging.getLogger("huggingface_hub.utils._http").setLevel(logging.ERROR)
    logging.getLogger("transformers.modeling_utils").addFilter(_not_about_tying)
    transformers.logging.set_tqdm_hook(lambda bar, args, kw: bar(*args, **kw | {"disable": True}))
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load {name}: {' '.join(str(error).split())[:400]}") from None


def merge_adapter(model: Any, adapter: str) -> Any:
    if adapter.startswith(PACKAGED):
        adapter = str(WEIGHTS / adapter.removeprefix(PACKAGED))
    with loading(adapter):
        # Without this file peft would read a pickle.
        if not cached_file(adapter, "adapter_model.safetensors"):
            raise OSError("It has no adapter_model.safetensors.")
        return PeftModel.from_pretrained(model, adapter).merge_and_unload()


class PackedLinear(torch.nn.Module):
    """A linear layer whose weights are laid out for oneDNN once, and not on every call."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 16)
        self.bias = linear.bias

    def forward(self, states: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(states, self.packed, self.bias, "none", [], "")


def pack_linears(model: Any) -> None:
    native = torch.cpu._is_avx512_bf16_supported()
    if native and (model.device.type, model.dtype) == ("cpu", torch.bfloat16):
        for name in [n for n, part in model.named_modules() if type(part) is torch.nn.Linear]:
            model.set_submodule(name, PackedLinear(model.get_submodule(name)))

"""The settings of the Wizard `default`."""

from typing import Any

SETTINGS: dict[str, Any] = {
    "model": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "adapter": "wizardlab:voice",
    # The adapter was fitted to this prompt. It needs no examples, whose facts would leak in.
    "prompt": {"instructions": {"en": "Chat from the fact."}, "examples": [], "history": 0},
    "decoding": {"revisions": 6},
}

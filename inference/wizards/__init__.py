"""The Wizard protocol and the registry of kinds."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import Any, Protocol

from inference.dialogue import Reply, Request
from inference.errors import InputError
from inference.settings import check
from inference.wizards import default
from inference.wizards.settings import KindSettings


class Wizard(Protocol):
    """A class whose `reply` is safe on several threads may set `at_once` to their number.
    It then gets each turn alone and at once, not in batches."""

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        """One reply for each request, in the same order."""


class WizardError(Exception):
    """The Wizard failed, hung or died."""


@dataclass(frozen=True)
class Spec:
    """All that a process needs to load a Wizard."""

    kind: str  # A key of KINDS, an entry point's name, or the `module:Class` of any Wizard.
    settings: dict[str, Any] = field(default_factory=dict)


# What `wizard train` makes. Each class is a `inference.training.Model`.
TRAINABLE = {
    "memnet-retrieval": "inference.wizards.memnet.retrieval:Retrieval",
    "memnet-end-to-end": "inference.wizards.memnet.end_to_end:EndToEnd",
    "memnet-two-stage": "inference.wizards.memnet.two_stage:TwoStage",
    "no-knowledge": "inference.wizards.memnet.two_stage:NoKnowledge",
    "ir": "inference.wizards.ir:IR",
    "finetune": "inference.wizards.finetune:Finetune",
    "tfidf": "inference.wizards.tfidf:Tfidf",
    "dual-rnn": "inference.wizards.dual:DualRnn",
    "dual-lstm": "inference.wizards.dual:DualLstm",
    "seq2seq": "inference.wizards.seq2seq:Seq2Seq",
    "templates": "inference.wizards.templates.neural:Templates",
    "sub": "inference.wizards.templates.sub:Sub",
    "crgis": "inference.wizards.crgis.kind:Crgis",
    "popularity": "inference.wizards.crgis.baselines:Popularity",
    "graph-walk": "inference.wizards.crgis.baselines:GraphWalk",
}
# Each class has a `Settings`, and its module imports without torch, since web processes read that.
KINDS = {
    "endpoint": "inference.wizards.endpoint:Endpoint",
    "extractive": "inference.wizards.extractive:Extractive",
    "huggingface": "inference.wizards.huggingface:HuggingFace",
    **dict.fromkeys(TRAINABLE.keys() - {"finetune"}, "inference.wizards.trained:Trained"),
}
ENTRY_POINTS = "wizardlab.wizards"

BUILT_IN = {"default": Spec("huggingface", default.SETTINGS), "extractive": Spec("extractive")}


def kinds() -> dict[str, str]:
    """Our kinds and those of installed packages, each with its `module:Class`."""
    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)} | KINDS


def class_of(kind: str) -> Any:
    known = kinds()
    if kind not in known and ":" not in kind:
        raise InputError(f"There is no kind {kind!r}. There are: {', '.join(sorted(known))}.")
    try:
        return pkgutil.resolve_name(known.get(kind, kind))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import the kind {kind!r}: {error}.") from None


def settings_of(spec: Spec) -> KindSettings:
    """The checked settings of one of our own kinds."""
    settings: KindSettings = check(class_of(spec.kind).Settings, spec.settings)
    return settings


def installed(spec: Spec) -> bool:
    return spec.kind not in KINDS or all(map(find_spec, settings_of(spec).packages()))


def require_installed(spec: Spec) -> None:
    if not installed(spec):
        raise InputError(
            f"This Wizard needs {', '.join(settings_of(spec).packages())}. Install wizardlab "
            "with its `models` extra, or use the Wizard `extractive`."
        )


def load(spec: Spec) -> Wizard:
    require_installed(spec)
    wizard: Wizard = class_of(spec.kind)(**spec.settings)
    return wizard

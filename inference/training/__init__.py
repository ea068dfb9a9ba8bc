"""Training and evaluating Wizards. A trainable kind subclasses `Model`."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field

from inference.dialogue import Pick, Reply, Request
from inference.settings import Section


@dataclass(frozen=True, slots=True)
class Example:
    """A Wizard's turn: what it was asked, and what a person answered."""

    request: Request
    reply: str
    pick: Pick | None = None
    dialogue: str = ""
    split: str = ""  # Empty where the data names none.
    unseen: bool = False
    drawn: bool = False  # The panel is not the one that the person saw.
    false: tuple[str, ...] = ()  # The replies that the data gives to rank against.
    goals: tuple[str, ...] | None = None  # The entities that the reply recommends, if known.


def fields_of(example: Example) -> dict[str, str]:
    """The record behind the reply, if there is one."""
    passage = example.request.passages[example.pick.passage] if example.pick else None
    return {name: v for name, v in passage.fields.items() if v.strip()} if passage else {}


@dataclass(frozen=True)
class Stage:
    """One run of the optimiser. `loss` gives a batch's mean."""

    name: str
    loss: Callable[[Sequence[Example]], Any]
    rate: float
    share: float = 1  # Of the time allowed.
    epochs: int | None = None  # In the place of the setting.


class Training(Section):
    """The settings that the loop reads."""

    seed: int = 0
    epochs: int = Field(1, ge=1)
    batch: int = Field(16, ge=1)
    rate: float = Field(1e-3, gt=0)
    warm_up: int = Field(10, ge=0)  # Steps.
    clip: float = Field(1, gt=0)
    checks: int = Field(2, ge=1)  # Validations an epoch.
    patience: int = Field(3, ge=1)  # Validations without a gain.


@dataclass(frozen=True)
class Origin:
    """A model is made either for `examples`, or again from the `folder` that it was saved to."""

    examples: Sequence[Example] = field(default=())
    folder: Path | None = None
    graph: Path | None = None  # A file of triples.

    def read(self, name: str) -> Any:
        assert self.folder
        return json.loads((self.folder / name).read_bytes())


class Model[Own: Training](ABC):
    Settings: ClassVar[type[Training]] = Training
    needs_picks: ClassVar[bool] = False  # The data must say which sentence was behind a reply.
    needs_panels: ClassVar[bool] = False
    needs_graph: ClassVar[bool] = False
    ranks: ClassVar[bool] = False  # It orders a request's candidates.
    halves: ClassVar[bool] = True  # It may run in 16 bits.

    network: Any = None  # A torch module with all the weights, if the kind has any.

    def __init__(self, settings: Own, origin: Origin) -> None:
        self.settings = settings

    @classmethod
    def usable(cls, examples: Sequence[Example]) -> list[Example]:
        """Those that this kind can learn from."""
        return list(examples)

    def stages(self) -> list[Stage]:
        return []

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write all that loading needs, apart from the settings and `network`'s weights."""

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        """Needless for a kind that saves a `wizard.toml` of another kind."""
        raise NotImplementedError

    def annotated(self, example: Example) -> Example:
        """With its entities and goals, if the data has none and this kind can find them."""
        return example

    def surprise(self, requests: Sequence[Request], texts: Sequence[str]) -> tuple[float, int]:
        """These replies' negative log-likelihood and tokens, if the kind has a likelihood."""
        return 0, 0

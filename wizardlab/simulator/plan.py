"""What a simulation is asked to do, and what it has seen."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from wizard_app.studies.config import StudyConfig


@dataclass(frozen=True)
class Plan:
    link: Callable[[str], str]  # From a participant's group, which may be empty.
    config: StudyConfig
    dialogues: int
    paired: bool = True  # Two arrivals make a dialogue, and each does one.
    shifts: bool = False
    concurrent: int = 10
    arrivals: float = 50  # A second, at the start.
    think: float = 0
    dropout: float = 0
    vanish: bool = False
    seed: int = 0


@dataclass
class Tally:
    to_start: int
    arrivals: int = 0
    dialogues: set[str] = field(default_factory=set)
    acknowledged: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    sent_at: dict[tuple[str, int], float] = field(default_factory=dict)  # By dialogue and turn.
    message_seconds: list[float] = field(default_factory=list)
    panel_seconds: list[float] = field(default_factory=list)
    # A longer queue for the first page would outlast a browser's patience.
    door: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(500))

    def take_dialogue(self) -> bool:
        left = self.to_start > 0
        self.to_start -= left
        return left

"""What one export is asked for, and what it has counted so far."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, get_args

from inference.dialogue import Dialogue, Participant, Split

SPLITS: tuple[Split, ...] = get_args(Split)
VALID_SHARE = TEST_SHARE = 0.1

Part = Literal["train", "valid", "test"]
Knowledge = Literal["picked", "panel", "none"]


@dataclass(frozen=True)
class About:
    """For the data card. `protocol` is a list of sentences."""

    title: str = "Dialogues"
    language: str = ""
    protocol: tuple[str, ...] = ()
    licence: str = ""
    attribution: tuple[str, ...] = ()


@dataclass
class Export:
    seed: int = 0
    unseen: frozenset[str] = frozenset()  # Topics.
    hold_out: float = 0  # The share of the other topics that become unseen too.
    part: Part | None = None
    knowledge: Knowledge = "picked"
    overwrite: bool = False
    about: About = About()
    participants: Callable[[], Iterable[Participant]] = tuple

    counts: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)  # By reason.
    notes: list[str] = field(default_factory=list)

    def draw(self, *key: str) -> float:
        """From 0 to 1. It depends on the seed and the key alone, so later data cannot move it."""
        digest = hashlib.sha256(repr((self.seed, *key)).encode()).digest()
        return int.from_bytes(digest[:6]) / 2**48

    def split(self, dialogue: Dialogue) -> Split:
        topic, given = dialogue.topic, dialogue.split
        if given in ("valid_unseen", "test_unseen"):
            return given
        held_out = topic and self.hold_out and self.draw("hold out", topic) < self.hold_out
        if dialogue.unseen or topic in self.unseen or held_out:
            return "valid_unseen" if self.draw("topic", topic) < 0.5 else "test_unseen"
        if given:
            return given
        drawn = self.draw("dialogue", dialogue.id)
        if drawn < TEST_SHARE:
            return "test_seen"
        return "valid_seen" if drawn < TEST_SHARE + VALID_SHARE else "train"

    def part_of(self, dialogue: Dialogue) -> str:
        return self.split(dialogue).partition("_")[0]

    def taking(
        self, dialogues: Iterable[Dialogue], unfit: Callable[[Dialogue], str | None]
    ) -> Iterator[Dialogue]:
        for dialogue in dialogues:
            if self.part and self.part_of(dialogue) != self.part:
                self.left_out[f"outside the {self.part} split"] += 1
            elif reason := unfit(dialogue):
                self.left_out[reason] += 1
            else:
                self.counts["dialogues"] += 1
                yield dialogue

"""Everything that a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from evaluation.statistics.analysis import Trial
from evaluation.statistics.preferences import Comparison
from evaluation.statistics.ratings import Rating
from evaluation.statistics.scale import FIVE_POINTS, Scale


@dataclass(frozen=True, slots=True)
class Assigned:
    """A dialogue that a rater was given and that has ended, however it did."""

    system: str
    rater: str
    dialogue: str = ""  # As in its ratings. Empty if it never began.
    completed: bool = False
    wizard: str = ""  # A human Wizard's pseudonym. Empty for a model.
    seen: bool | None = None  # Whether its topic is a seen one, where topics are split.
    retries: int = 0
    flags: tuple[str, ...] = ()  # A guard's name for each time that it flagged a reply.
    reply_words: tuple[int, ...] = ()  # For each of the Wizard's replies.
    wiki_f1: float | None = None  # From 0 to 1.
    guess: Literal["person", "model"] | None = None


@dataclass(frozen=True, slots=True)
class Protocol:
    """The frozen plan's facts, for the methods paragraph. What is empty is left unsaid."""

    systems: Mapping[str, str] = field(default_factory=dict)  # Name: kind, revision, settings.
    questions: Mapping[str, str] = field(default_factory=dict)  # Measure: what raters were asked.
    corpus: str = ""
    seen_topics: int = 0
    unseen_topics: int = 0
    paced: bool = False  # Whether models' replies were delayed like people's.
    sentences: Sequence[str] = ()  # Anything else, such as recruitment and pay.


@dataclass(frozen=True, slots=True)
class Evidence:
    title: str
    ratings: Sequence[Rating] = ()
    scale: Scale = FIVE_POINTS
    primary: str | None = None
    trial: Trial | None = None  # It needs `primary`.
    running: bool = False  # If not, and the trial is not over, the round was closed early.
    simulated: bool = False
    protocol: Protocol = Protocol()
    assigned: Sequence[Assigned] = ()
    comparisons: Sequence[Comparison] = ()

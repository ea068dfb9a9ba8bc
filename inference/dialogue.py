"""The frozen types that the platform, the models and the file formats share."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypedDict

Role = Literal["apprentice", "wizard"]

# Why a passage is on the panel: it is the topic's article, it matches the last message of
# that role, it fills the panel up from the topic, or the Wizard searched for it.
Reason = Literal["topic", "apprentice", "wizard", "filler", "search"]

Split = Literal["train", "valid_seen", "valid_unseen", "test_seen", "test_unseen"]

MOST_STATES = 80  # Of a template.


@dataclass(frozen=True, slots=True)
class Source:
    """Where a passage came from."""

    id: str = ""
    url: str = ""
    # For each sentence: its paragraph in the document, from 0, and its first character there.
    offsets: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True, slots=True)
class Passage:
    title: str
    sentences: tuple[str, ...]
    source: Source = Source()
    fields: dict[str, str] = field(default_factory=dict, hash=False)

    def digest(self) -> str:
        """The hash of its content, under which it is stored."""
        source = {"id": self.source.id, "offsets": self.source.offsets, "url": self.source.url}
        content = {"fields": self.fields, "sentences": self.sentences, "title": self.title}
        text = json.dumps({**content, "source": source}, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:32]


@dataclass(frozen=True, slots=True)
class Retrieval:
    """The passages that are on a panel for one reason, best first."""

    reason: Reason
    query: str
    passages: tuple[Passage, ...]


Panel = tuple[Retrieval, ...]


def passages_of(panel: Panel) -> tuple[Passage, ...]:
    """The panel's passages in the order shown, which is the order that a pick counts in."""
    return tuple([passage for retrieval in panel for passage in retrieval.passages])


@dataclass(frozen=True, slots=True)
class Pick:
    """The sentence behind a reply, as indexes from 0."""

    passage: int
    sentence: int


@dataclass(frozen=True, slots=True)
class Request:
    """What a model Wizard is asked to answer. The Apprentice spoke last, if anyone has."""

    topic: str = ""
    turns: tuple[str, ...] = ()
    passages: tuple[Passage, ...] = ()
    candidates: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    language: str = "en"
    template: tuple[int, ...] = ()  # The states to write from, for a kind that has templates.


class Segment(TypedDict):
    text: str
    state: int


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    passage: int | None = None
    sentence: int | None = None
    # How the reply was made, such as settings and tokens used. It is stored with the turn.
    extra: dict[str, Any] = field(default_factory=dict, hash=False)
    ranking: tuple[int, ...] = ()  # The request's candidates, best first.
    recommended: tuple[str, ...] = ()  # Entities, best first.
    segments: tuple[Segment, ...] = ()  # The text in parts, each with the state that wrote it.

    @classmethod
    def using(cls, pick: Pick | None, text: str, extra: dict[str, Any]) -> Reply:
        return cls(text, pick.passage, pick.sentence, extra) if pick else cls(text, extra=extra)

    @property
    def pick(self) -> Pick | None:
        if self.passage is None or self.sentence is None:
            return None
        return Pick(self.passage, self.sentence)

    @property
    def details(self) -> dict[str, Any]:
        """What only some kinds give."""
        given = {"recommended": self.recommended, "segments": self.segments}
        return {name: list(value) for name, value in given.items() if value}


@dataclass(frozen=True, slots=True)
class Seat:
    """One speaker: a participant's pseudonym, a model Wizard's name, or an imported name."""

    role: Role | None
    kind: Literal["person", "model", "script", "imported"]
    name: str
    extra: dict[str, Any] = field(default_factory=dict)
    stand_in: bool = False  # A model in the place of a person.
    left_at_turn: int | None = None  # When a stand-in took over from this speaker.
    verdict: Literal["approved", "rejected"] | None = None
    flags: tuple[str, ...] = ()
    consent: str = ""  # The version of the form that they agreed to.
    may_release: bool | None = None  # None where nobody was asked, or it is not known.
    answers: dict[str, Any] = field(default_factory=dict)

    @property
    def model(self) -> str | None:
        """The name of the model or script in this seat. None for anyone else."""
        return (self.name or self.kind) if self.kind in ("model", "script") else None


@dataclass(frozen=True, slots=True)
class Turn:
    seat: int  # Index into the dialogue's seats.
    text: str
    sent_at: datetime | None = None
    panel: Panel = ()
    pick: Pick | None = None
    timings: dict[str, int] = field(default_factory=dict)
    flags: tuple[str, ...] = ()
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def picked(self) -> tuple[Passage, str] | None:
        """The picked passage and sentence, or None for "no sentence"."""
        if self.pick is None:
            return None
        passage = passages_of(self.panel)[self.pick.passage]
        return passage, passage.sentences[self.pick.sentence]


@dataclass(frozen=True, slots=True)
class Rating:
    """A score for the dialogue, or for the turn with this index."""

    rater: str
    measure: str
    score: int
    turn: int | None = None


@dataclass(frozen=True, slots=True)
class Comparison:
    """How the dialogue fared beside the one whose id is `other`."""

    rater: str
    measure: str
    other: str
    result: Literal["won", "lost", "tied"]


@dataclass(frozen=True, slots=True)
class Dialogue:
    id: str
    seats: tuple[Seat, ...]
    turns: tuple[Turn, ...]
    study: str = ""
    cohort: Literal["real", "simulated", "demo"] = "real"
    corpus: str = ""
    topic: str = ""
    topic_passage: Passage | None = None
    offered_topics: tuple[str, ...] = ()
    ending: str | None = None  # None while the dialogue is running.
    ended_by: str | None = None  # A role.
    started_at: datetime | None = None
    ended_at: datetime | None = None
    # Shown to the Wizard for a reply that never came.
    unanswered_panel: Panel = ()
    ratings: tuple[Rating, ...] = ()
    extra: dict[str, Any] = field(default_factory=dict)
    system: str = ""  # A round's system, or else the model Wizard's name, or "human".
    unseen: bool = False  # Its topic is kept out of training.
    split: Split | None = None  # The one that it was imported from.
    comparisons: tuple[Comparison, ...] = ()

    @property
    def roles(self) -> tuple[Role, ...]:
        """For each seat. Where no Apprentice is named, it is the first to speak with no role."""
        given = [seat.role for seat in self.seats]
        if None in given and "apprentice" not in given:
            for turn in self.turns:
                if given[turn.seat] is None:
                    given[turn.seat] = "apprentice"
                    break
        return tuple(role or "wizard" for role in given)

    def by_third_party(self, rating: Rating) -> bool:
        return all(seat.name != rating.rater for seat in self.seats)


@dataclass(frozen=True, slots=True)
class Participant:
    """One visit of a person to a study, whether or not it came to a dialogue."""

    name: str
    cohort: str
    outcome: str | None
    consent: str
    may_release: bool | None
    answers: dict[str, Any]

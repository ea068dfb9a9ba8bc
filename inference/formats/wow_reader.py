"""Reading the Wizard of Wikipedia format. What our types have no place for is kept in `extra`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from inference.dialogue import (
    Dialogue,
    Panel,
    Passage,
    Pick,
    Rating,
    Reason,
    Retrieval,
    Role,
    Split,
    Turn,
)
from inference.errors import InputError
from inference.formats.records import records
from inference.formats.turns import Cast, from_particulars

ALL = "data.json"
FILES: dict[str, Split] = {
    "train.json": "train",
    "valid_random_split.json": "valid_seen",
    "valid_topic_split.json": "valid_unseen",
    "test_random_split.json": "test_seen",
    "test_topic_split.json": "test_unseen",
}
NO_PASSAGE = "no_passages_used"
BORROWED = "borrowed_sentences"  # How many at the end of the topic's passage are not its own.
MEASURE = "engagement"
REASONS: dict[str, Reason] = {"chosen": "topic", "partner": "apprentice", "self": "wizard"}

Listed = list[dict[str, tuple[str, ...]]]


class _Entry(BaseModel, extra="allow"):
    speaker: str = Field(pattern="(?i)wizard|apprentice")
    text: str
    retrieved_passages: Listed = []
    retrieved_topics: list[str] | None = None
    checked_sentence: dict[str, str] | None = None
    checked_passage: Any = None
    model: str | None = None
    stand_in: bool = False

    @property
    def role(self) -> Role:
        return "wizard" if "wizard" in self.speaker.lower() else "apprentice"


class _Record(BaseModel, extra="allow"):
    chosen_topic: str
    dialog: list[_Entry]
    chosen_topic_passage: tuple[str, ...] = ()
    opening_passages: Listed = []
    wizard_eval: Any = None
    borrowed_sentences: int = Field(0, ge=0)


def files(folder: Path) -> list[Path]:
    """The splits hold all that data.json does, and say where each dialogue belongs."""
    if (folder / "wizard_of_wikipedia").is_dir():
        folder /= "wizard_of_wikipedia"
    present = {_name(path): path for path in sorted(folder.iterdir(), reverse=True)}
    splits = [present[name] for name in FILES if name in present]
    return splits if len(splits) == len(FILES) or ALL not in present else [present[ALL]]


def _name(path: Path) -> str:
    return path.stem if path.suffix in (".gz", ".bz2", ".xz") else path.name


def read(path: Path) -> Iterator[tuple[str, Dialogue]]:
    split = FILES.get(_name(path))
    for place, record in records(path, _Record):
        for number, (one, two) in enumerate(zip(record.dialog, record.dialog[1:], strict=False), 2):
            if one.role == two.role:
                raise InputError(f"{place}, turn {number}: the {two.role} speaks twice in a row.")
        yield place, _dialogue(record, split)


def _group(reason: Reason, query: str, listed: Listed) -> Panel:
    passages = tuple([Passage(title, text) for one in listed for title, text in one.items()])
    return (Retrieval(reason, query, passages),) if passages else ()


def _dialogue(record: _Record, split: Split | None) -> Dialogue:
    own = record.chosen_topic_passage[: -record.borrowed_sentences or None]
    topic = Passage(record.chosen_topic, own) if own else None
    first: Panel = (Retrieval("topic", topic.title, (topic,)),) if topic else ()
    # What has been retrieved and has not been on a panel yet, latest first.
    waiting = _group("filler", record.chosen_topic, record.opening_passages)
    cast, turns = Cast(), []
    for entry in record.dialog:
        panel: Panel = ()
        if entry.role == "wizard":
            panel, waiting = first + waiting, ()
        seat = cast.seat(entry.role.title(), entry.role, entry.model, entry.stand_in)
        pick, kept = _pick(entry, panel), _kept(entry)
        turns.append(Turn(seat, entry.text, None, panel, pick, extra={"wow": kept} if kept else {}))
        waiting = _group(entry.role, entry.text, entry.retrieved_passages) + waiting

    kept, score = dict(record.model_extra or {}), record.wizard_eval
    rated = type(score) is int and 1 <= score <= 5
    if rated:
        cast.seat("Apprentice")
    elif "wizard_eval" in record.model_fields_set:
        kept["wizard_eval"] = score
    if "opening_passages" in record.model_fields_set and not record.opening_passages:
        kept["opening_passages"] = []
    return Dialogue(
        **from_particulars(kept),
        seats=cast.seats,
        turns=tuple(turns),
        topic=record.chosen_topic,
        topic_passage=topic,
        unanswered_panel=first + waiting if waiting else (),
        ratings=(Rating("Apprentice", MEASURE, score),) if rated else (),
        extra={"wow": kept},
        unseen=split in ("valid_unseen", "test_unseen"),
        split=split,
    )


def _kept(entry: _Entry) -> dict[str, Any]:
    """The released keys do not always agree with each other, so they cannot be worked out."""
    kept = dict(entry.model_extra or {})
    for key in ("checked_sentence", "checked_passage"):
        if (value := getattr(entry, key)) is not None:
            kept[key] = value
    titles = [title for passage in entry.retrieved_passages for title in passage]
    if entry.retrieved_topics not in (None, titles):
        kept["retrieved_topics"] = entry.retrieved_topics
    return kept


def _pick(entry: _Entry, panel: Panel) -> Pick | None:
    """Where the sentence stands. Of several places, the one that agrees best with its key."""
    key, sentence = next(iter((entry.checked_sentence or {}).items()), ("", NO_PASSAGE))
    group, _, rest = key.partition("_")
    title, _, index = rest.rpartition("_")
    shown = ((one.reason, passage) for one in panel for passage in one.passages)
    places = [
        (passage.title.replace(" ", "_") != title, reason != REASONS.get(group), number, passage)
        for number, (reason, passage) in enumerate(shown)
        if sentence in passage.sentences
    ]
    if not places:
        return None
    *_, number, passage = min(places)
    matches = [place for place, one in enumerate(passage.sentences) if one == sentence]
    return Pick(number, next((place for place in matches if str(place) == index), matches[0]))

"""Training examples for the ranker, from Wizard turns whose picked sentence is known."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from math import log
from pathlib import Path

import numpy as np

from inference.files import read_jsonl
from inference.knowledge import names
from inference.knowledge.index import Index
from inference.knowledge.terms import packed_terms, stem, words
from inference.text import STOP_WORDS, letters

# The subject of an article's first sentence: "Kale (or leaf cabbage) is ...".
_DEFINED = re.compile(r"(An? |The )?(.{2,50}?)(?:,| \(| or | is | are | was | were | refers )")
_DEFINES = re.compile(r"\b(is|are|was|were) (an?|the|any)\b")
_FEWEST_DIALOGUES = 25
_CUES = ("", "", "", "Anyway. ", "By the way, ", "Let's change the subject. ")
_SMALL_TALK = (
    "Hi!",
    "Hey, how are you?",
    "Tell me more about it.",
    "Thanks, that's interesting. What else?",
    "Haha, yep. Please go on.",
    "Hmm, why is that?",
    "lol, really? Awesome.",
)
_ASKS = (
    "What about {}?",
    "Do you know anything about {}?",
    "Anyway, let's talk about {} instead.",
    "Enough of that, I would rather hear about {}",
    "Cool. I also really like {}.",
)


@dataclass(frozen=True)
class Grounded:
    dialogue: int
    turns: list[str]
    sentence: str | None
    reply: str


@dataclass(frozen=True)
class Example:
    turns: list[str]
    title: str
    kind: str = "real"
    topic: str = ""


def read_dialogues(data: Path) -> list[list[Grounded]]:
    return [
        list(turns)
        for split in ("train", "dev")
        for _, turns in groupby(
            read_jsonl(data / "wow" / f"grounded-{split}.jsonl.gz", Grounded), lambda t: t.dialogue
        )
    ]


def chatty_stems(dialogues: list[list[Grounded]]) -> dict[str, float]:
    """A discount for each stem that many dialogues use. It needs no labels."""
    used = Counter(
        found for turns in dialogues for found in set(map(stem, words(" ".join(turns[-1].turns))))
    )
    rarest = log(len(dialogues) / _FEWEST_DIALOGUES)
    discounts = {
        found: round(max(0.02, log(len(dialogues) / count) / rarest), 2)
        for found, count in used.items()
        if count > _FEWEST_DIALOGUES
    }
    for found in map(stem, [*STOP_WORDS, *words(" ".join(_SMALL_TALK + _ASKS))]):
        discounts[found] = min(discounts.get(found, 1), 0.15)
    return dict(sorted(discounts.items()))


def label(index: Index, dialogues: list[list[Grounded]]) -> Iterator[Example]:
    """The turns whose sentence can be traced to an article.

    The corpus holds other revisions than the Wizards saw, so few sentences match exactly. The
    others count if they define an article's name, or use a name traced in their dialogue.
    """
    wanted = {letters(t.sentence[:80])[:50] for turns in dialogues for t in turns if t.sentence}
    holders = defaultdict(list)
    for rows in index.store.batches():
        for row in rows:
            for sentence in row.text.split("\n"):
                if (key := letters(sentence[:80])[:50]) in wanted:
                    holders[key].append(row.title)

    def trace(sentence: str) -> str | None:
        if len(titles := holders[letters(sentence[:80])[:50]]) == 1:
            return titles[0]
        subject = _DEFINED.match(sentence.replace('"', ""))
        if subject and _DEFINES.search(sentence) and subject[2] not in ("It", "He", "She", "This"):
            for name in ((subject[1] or "") + subject[2], subject[2], subject[2].removesuffix("s")):
                if row := index.store.find(name):
                    return row.title
        return None

    for turns in dialogues:
        picks = [(turn.turns, turn.sentence) for turn in turns if turn.sentence and turn.turns]
        traced = [trace(sentence) for _, sentence in picks]
        known = [title for title, _ in Counter(filter(None, traced)).most_common()]
        for (history, sentence), title in zip(picks, traced, strict=True):
            said = packed_terms(sentence)
            used = (t for t in known if packed_terms(names.split_title(t)[0]) in said)
            if title := title or next(used, None):
                yield Example(history, title, topic=known[0])


def in_studies(real: list[Example], count: int, rng: random.Random) -> Iterator[Example]:
    """Turns as a study sends them: led by the topic, and at times ending in small talk."""
    for example in rng.sample(real, count):
        turns = [example.topic, *example.turns]
        if example.title == example.topic and rng.random() < 0.5:
            turns = [*turns[rng.random() < 0.5 : -1], rng.choice(_SMALL_TALK)]
        if len(turns) > 1:
            yield Example(turns, example.title, "study")


def changes_of_subject(real: list[Example], count: int, rng: random.Random) -> Iterator[Example]:
    """A dialogue that breaks off for the start of another, or to ask about another article."""
    starts = [example for example in real if len(example.turns) == 1]
    for _ in range(count):
        before, after = rng.choice(real), rng.choice(starts)
        name = names.split_title(after.title)[0]
        message = rng.choice(_CUES) + after.turns[0]
        if rng.random() < 0.4 or packed_terms(name) not in packed_terms(message):
            message = rng.choice(_ASKS).format(rng.choice((name, name.lower())))
        topic = [before.topic] if rng.random() < 0.3 else []
        yield Example([*topic, *before.turns[:-1], message], after.title, "change")


def lookups(index: Index, real: list[Example], count: int, rng: random.Random) -> Iterator[Example]:
    """Searches for any article at all, by title or by its words, so that fame is not everything."""
    for row in index.store.rows(rng.choices(range(len(index)), k=count)):
        said = [word for word in words(rng.choice(row.text.split("\n"))) if len(word) > 3]
        some = " ".join(rng.sample(said, min(len(said), rng.randint(3, 7))))
        query = rng.choice((row.title, some or row.title))
        message = rng.choice((query, rng.choice(_ASKS).format(query)))
        history = rng.choice(real).turns[:-1] if message != query and rng.random() < 0.5 else []
        yield Example([*history, message], row.title, "lookup")


def by_surname(index: Index, count: int, rng: random.Random) -> Iterator[Example]:
    """Well-known people and things by the last word of their name, as their articles call them."""
    facts = index.fulltext.facts
    known = np.argsort(-facts["mentions"].astype(int), kind="stable")[: len(index) // 10]
    best: dict[str, str] = {}
    for row in index.store.rows(known.tolist()):
        *first, last = row.title.split()
        short = first and row.title.istitle() and "," not in row.title and f"\n{last} " in row.text
        if short and last.isalpha() and not index.store.find(last):
            best.setdefault(last, row.title)
    for last, title in list(best.items())[:count]:
        yield Example([rng.choice(("{}", *_ASKS)).format(last)], title, "lookup")

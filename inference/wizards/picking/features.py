"""What the picker knows of each sentence without a model: its place, its words, its novelty.

Nothing here depends on the order of the passages. In published panels the person's passage is
often listed first, which a live panel could not know to do.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from inference.dialogue import Pick, Request
from inference.text import keywords, letters
from inference.wizards.prompting import clip

Table = NDArray[np.float64]  # (sentences, features)
Words = frozenset[str]

USED = 0.5  # Once the Wizard has said this share of a sentence, it counts as used.
_SAID, _FIT, _IS_TOPIC, _NAMES_TOPIC, _QUESTION = 0, 10, 23, 33, 39  # Columns of `describe`.

_QUALIFIER = re.compile(r"\s*\(.*")
_PRONOUN = re.compile(r"(It|Its|He|His|She|Her|They|Their|This|These|Such|However)\b")
_DEFINITION = re.compile(r"\b(is|are|was|were) (an?|the)\b")
_YEAR = re.compile(r"\b(1\d{3}|20\d\d)s?\b|centur")
# A kind of question, and what an answer to it tends to hold.
_QUESTIONS = [
    (re.compile(asked, re.IGNORECASE), re.compile(answer))
    for asked, answer in (
        (r"\b(when|what year|how (long|old)|histor|origin|start|invent|first)", _YEAR.pattern),
        (r"\b(where|countr|locat|origin)", r"\b(in|from|to) (the )?[A-Z]|origin"),
        (r"\bwho\b", r"\b(by|was|is) [A-Z]\w+ [A-Z]"),
        (r"\bhow (many|much|big|large|tall|fast|long|far)", r"\d|million"),
        (r"\b(kinds?|types?|favou?rite|what other|different)\b", r"includ|such as|(, \w+){2}"),
        (r"\bwhat (is|are|exactly)|\btell me|\bnever heard", _DEFINITION.pattern),
    )
]


@lru_cache(maxsize=8192)
def _words(text: str) -> Words:
    return frozenset(word[:5] for word in keywords(text))


def _share(part: Words, text: Words) -> float:
    return len(part & text) / max(1, len(part))


def _said(facts: Words, turns: Sequence[Words]) -> float:
    return max((len(facts & t) / max(3, min(len(facts), len(t))) for t in turns), default=0)


def already_said(request: Request, pick: Pick) -> bool:
    facts = _words(clip(request.passages[pick.passage].sentences[pick.sentence]))
    subject = _words(clip(request.topic))
    own = [_words(clip(turn)) - subject for turn in request.turns[-2::-2]]
    return _said(facts - subject, own) >= USED


def repeating(table: Table) -> Table:
    return (table[:, _SAID] >= USED).astype(np.float64)


def answering(table: Table) -> Table:
    """How many of a question's words each sentence has, in passages that touch on the topic."""
    on_topic = np.maximum(table[:, _IS_TOPIC], table[:, _NAMES_TOPIC])
    return np.asarray(table[:, _QUESTION] * table[:, _FIT] * (on_topic if on_topic.any() else 1))


def describe(request: Request, picks: Sequence[Pick]) -> Table:
    texts = [clip(request.passages[pick.passage].sentences[pick.sentence]) for pick in picks]
    sentences = [_words(text) for text in texts]
    subject = _words(_QUALIFIER.sub("", request.topic))
    turns = [_words(clip(turn)) for turn in request.turns[::-1]]  # The latest first.
    last, own, before = [*turns, *[frozenset[str]()] * 3][:3]
    everything = frozenset[str]().union(*turns)
    message = clip(request.turns[-1]) if request.turns else ""
    answers = [answer for asked, answer in _QUESTIONS if asked.search(message)]
    counts = Counter(word for words in sentences for word in words)

    def overlap(words: Words, turn: Words) -> float:
        rarity = sum(math.log(1 + len(picks) / counts[word]) for word in sorted(words & turn))
        return math.log1p(rarity)

    facts, own_facts = [s - subject for s in sentences], [t - subject for t in turns[1::2]]
    said = [_said(new, own_facts) for new in facts]
    just_said = [_said(new, own_facts[:1]) for new in facts]
    fits = [overlap(words, last - subject - own) for words in sentences]
    question = "?" in message or "？" in message
    situation = [math.log1p(len(turns)), len(turns) < 2, question, math.log1p(len(last))]
    situation += [_share(subject, last), max(fits)]

    rows = []
    for number, passage in enumerate(request.passages):
        inside = [i for i, pick in enumerate(picks) if pick.passage == number]
        title = _words(_QUALIFIER.sub("", passage.title))
        is_topic = bool(request.topic) and letters(passage.title) == letters(request.topic)
        about = [
            is_topic,
            bool(_QUALIFIER.search(passage.title)) and not is_topic,
            math.log1p(len(title)),
            *(_share(title, turn) for turn in (last, own, before, everything, subject)),
            _share(title - subject, last),
            bool(title - subject) and title <= last,
            any(subject & sentences[i] for i in inside),
            max((said[i] for i in inside), default=0),
            max((just_said[i] for i in inside), default=0),
            max((fits[i] for i in inside), default=0),
        ]
        for place, i in enumerate(inside):
            unused = sum(said[earlier] < USED for earlier in inside[:place])
            previous = inside[place - 1] if place else None
            rows.append(
                [
                    said[i],
                    just_said[i],
                    _said(facts[i], [turn - subject for turn in turns[2::2]]),
                    _said(facts[i], [last - subject]),
                    place == 0,
                    place == 1,
                    math.log1p(min(place, 12)),
                    unused == 0 and said[i] < USED,
                    math.log1p(min(unused, 12)),
                    0 if previous is None else just_said[previous],
                    fits[i],
                    fits[i] == max(fits) > 0,
                    *(overlap(sentences[i], turn) for turn in (last, own, before)),
                    _share(last, sentences[i]),
                    _share(subject, sentences[i]),
                    _share(title, sentences[i]),
                    math.log1p(min(len(sentences[i]), 30)),
                    bool(_PRONOUN.match(texts[i])),
                    bool(_DEFINITION.search(texts[i])),
                    bool(_YEAR.search(texts[i])),
                    sum(bool(answer.search(texts[i])) for answer in answers),
                    *about,
                    *situation,
                ]
            )
    return np.array(rows, dtype=np.float64)

"""Finding a record's values in a text, and the record that a turn should describe."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import regex

from inference.dialogue import Pick, Request
from inference.text import CJK, keywords
from inference.wizards.picking import options

Fields = dict[str, str]
TRUTH = {"yes": True, "true": True, "no": False, "false": False}
_LETTER = rf"[^\W{CJK}]"
_DENIAL = regex.compile(r"(?i)(\b(not|non|no)|n['’]t)\b[^.,;]{0,24}$")


def is_flag(value: str) -> bool:
    """A text says such a value in other words, so it is never copied."""
    return value.lower() in TRUTH


@lru_cache(50_000)
def _pattern(value: str) -> regex.Pattern[str]:
    before, after = (regex.match(_LETTER, end) for end in (value[0], value[-1]))
    return regex.compile(
        f"(?<!{_LETTER})" * bool(before) + regex.escape(value) + f"(?!{_LETTER})" * bool(after),
        regex.IGNORECASE,
    )


def cut(text: str, values: Iterable[str]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is a whole value. Longer values are found first."""
    pieces, lower = [(text, False)], text.lower()
    for value in sorted({v.lower() for v in values}, key=lambda v: (-len(v), v)):
        if value.strip() and value in lower and not is_flag(value):
            pieces = [new for piece in pieces for new in _cut_once(*piece, value)]
    return [piece for piece in pieces if piece[0]]


def _cut_once(text: str, is_value: bool, value: str) -> list[tuple[str, bool]]:
    if is_value:
        return [(text, True)]
    between = _pattern(value).split(text)
    return [piece for part in between for piece in ((value, True), (part, False))][1:]


def _flag_said(name: str, text: str) -> bool | None:
    """For `familyFriendly`: whether the text affirms "friendly". None if it has no such word."""
    word = (regex.findall(r"\p{Lu}?\p{Ll}+|\p{Lu}+", name) or [name])[-1].lower()
    before, found, _ = text.lower().partition(word)
    return not _DENIAL.search(before) if found else None


@dataclass(frozen=True)
class Faults:
    missing: frozenset[str]  # Fields whose value the text does not give in the record's words.
    wrong: frozenset[str]  # Fields for which it gives a value that the record does not have.

    def __len__(self) -> int:
        return len(self.missing) + len(self.wrong)


class Checker:
    def __init__(self, known: dict[str, list[str]]) -> None:
        self.known = known  # Each value that the data has, in lower case, with its fields.

    @classmethod
    def of(cls, records: Iterable[Fields], most: int = 2000) -> Checker:
        """Of very many values it keeps the first, since each is sought in each text."""
        known: dict[str, set[str]] = defaultdict(set)
        for fields in records:
            for name, value in fields.items():
                if len(known) < most:
                    known[value.lower()].add(name)
        return cls({value: sorted(names) for value, names in known.items()})

    def faults(self, fields: Fields, text: str) -> Faults:
        own = {name: value.lower() for name, value in fields.items()}
        pieces = cut(text, own.values())
        said = [piece for piece, is_value in pieces if is_value]
        missing, wrong = set(), set()
        for name, value in own.items():
            if is_flag(value) and (told := _flag_said(name, text)) is not None:
                wrong |= {name} if told != TRUTH[value] else set()
            elif value in said:
                said.remove(value)  # Two fields that are both "high" need it twice.
            else:
                missing.add(name)
        rest = "\n".join(piece for piece, is_value in pieces if not is_value)
        for value, is_value in cut(rest, self.known):
            if is_value:
                wrong.add(min(self.known[value], key=lambda name: name not in missing))
        flags = {name for value in TRUTH for name in self.known.get(value, ())} - own.keys()
        wrong |= {name for name in flags if _flag_said(name, rest) is not None}
        return Faults(frozenset(missing - wrong), frozenset(wrong))


def record_for(request: Request) -> tuple[Pick | None, Fields]:
    """The record that best fits the last message, of those that the Wizard has not described."""
    asked, topic = keywords(" ".join(request.turns[-1:])), keywords(request.topic)
    own = [turn.lower() for turn in request.turns[-2::-2]]

    def fit(number: int) -> tuple[bool, int, int]:
        values = [v.lower() for v in request.passages[number].fields.values() if not is_flag(v)]
        described = any(sum(value in turn for value in values) > 0.75 * len(values) for turn in own)
        words = keywords(" ".join(values))
        return not described, len(words & asked), len(words & topic)

    numbers = [number for number, passage in enumerate(request.passages) if passage.fields]
    if not numbers:
        return None, {}
    best = max(numbers, key=fit)
    fields = {name: v.strip() for name, v in request.passages[best].fields.items() if v.strip()}
    return next((pick for pick in options(request) if pick.passage == best), None), fields

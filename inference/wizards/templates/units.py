"""Records and texts as numbers. A unit is a word, a punctuation mark or a field's whole value."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex
import torch
from torch import Tensor

from inference.dialogue import MOST_STATES
from inference.text import CJK
from inference.training import Origin, fields_of
from inference.wizards.templates.values import Fields, cut, is_flag
from inference.wizards.vocabulary import join, split

FILE = "units.json"
CLOSE, UNKNOWN, END, VALUE = range(4)  # CLOSE ends a segment, and END the text.
MOST_FIELDS, VALUE_WORDS = 32, 6

_WORD = regex.compile(r"\p{Sc}?\w+(?:(?: ?- ?|['’]|(?<=\d)[.,](?=\d))\p{Sc}?\w+)*|\S")
_UNSPACED = regex.compile(rf"[{CJK}]")
_MARK = regex.compile(r"\p{P}")
_ENDS = (".", "!", "?")


def words_of(text: str) -> list[str]:
    if _UNSPACED.search(text):
        return list(split(text))
    return [word.replace(" ", "") for word in _WORD.findall(text)]


def _units_of(fields: Fields, text: str) -> list[tuple[str, bool]]:
    return [
        (unit, is_value)
        for piece, is_value in cut(text, fields.values())
        for unit in ([piece] if is_value else words_of(piece))
    ][:MOST_STATES]


@dataclass(frozen=True, slots=True)
class Text:
    units: list[int]  # It ends with END.
    copies: list[int]  # For each unit, a bit for each field that has it as its value.


@dataclass(frozen=True)
class Records:
    """A batch. Its records are padded to the same number of fields."""

    names: Tensor  # (records, fields). 0 is padding.
    words: Tensor  # (records, fields, VALUE_WORDS). 0 is padding.
    flags: Tensor  # (records, fields): yes or no, which is never copied.


class Units:
    """The first `written` words can be written. The rest are only read, in values."""

    def __init__(self, origin: Origin, size: int) -> None:
        stored = origin.read(FILE) if origin.folder else _learn(origin, size)
        self.stored, self.written = stored, int(stored["written"])
        self.words: list[str] = stored["words"]
        self.numbers = {word.lower(): number for number, word in enumerate(self.words)}
        self.names = {name: number for number, name in enumerate(stored["fields"], 1)}
        # Each of these is always a segment of its own.
        self.alone = [
            number in (END, VALUE) or bool(_MARK.fullmatch(word))
            for number, word in enumerate(self.words[: self.written])
        ]

    def known(self, fields: Fields) -> Fields:
        """With the names that training had, whatever their case here."""
        given = {name.lower(): value for name, value in fields.items()}
        return dict([(n, given[n.lower()]) for n in self.names if n.lower() in given][:MOST_FIELDS])

    def text(self, fields: Fields, text: str) -> Text:
        units, copies = [], []
        values = [value.lower() for value in fields.values()]
        for unit, is_value in _units_of(fields, text):
            number = self.numbers.get(unit.lower(), UNKNOWN)
            units.append(VALUE if is_value else number if number < self.written else UNKNOWN)
            copies.append(sum(1 << n for n, value in enumerate(values) if value == unit) * is_value)
        return Text([*units, END], [*copies, 0])

    def records(self, records: Sequence[Fields], device: torch.device) -> Records:
        most, rows = max(map(len, records)), []
        for fields in records:
            for name, value in fields.items():
                words = [self.numbers.get(w.lower(), UNKNOWN) for w in words_of(value[:200])]
                rows.append([self.names[name], is_flag(value), *words, *[0] * VALUE_WORDS])
            rows += [[0] * (2 + VALUE_WORDS)] * (most - len(fields))
        table = torch.tensor([row[: 2 + VALUE_WORDS] for row in rows], device=device)
        table = table.unflatten(0, (len(records), most))
        return Records(table[..., 0], table[..., 2:], table[..., 1].bool())

    def spell(self, fields: Fields, segments: Sequence[Sequence[int]]) -> list[str]:
        """Each segment's text. A number from `written` on is the value of that field."""
        choices, texts, opens = [*self.words[: self.written], *fields.values()], [], True
        for segment in segments:
            words = [choices[number] for number in segment]
            if opens and words[0].islower():
                words[0] = words[0][0].upper() + words[0][1:]
            opens = words[-1] in _ENDS
            texts.append(join(words))
        return texts

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(self.stored))


def _learn(origin: Origin, size: int) -> dict[str, Any]:
    """A word is spelt as it most often is in the middle of a sentence."""
    counts: Counter[str] = Counter()
    spellings: Counter[str] = Counter()
    for one in origin.examples:
        before = _ENDS[0]
        for unit, is_value in _units_of(fields_of(one), one.reply):
            if not is_value:
                counts[unit.lower()] += 1
                spellings[unit] += before not in _ENDS
            before = unit
    spelt = {word.lower(): word if n else word.lower() for word, n in spellings.most_common()[::-1]}
    written = ["<close>", "<unknown>", "<end>", "<value>", *dict(counts.most_common(size))]
    records = {tuple(fields_of(one).items()): None for one in origin.examples}
    read = Counter(w.lower() for record in records for _, v in record for w in words_of(v[:200]))
    rest = [word for word, n in read.most_common(20_000) if n > 1 and word not in written]
    return {
        "words": [spelt.get(word, word) for word in written] + rest,
        "written": len(written),
        "fields": list(dict.fromkeys(name for record in records for name, _ in record)),
    }

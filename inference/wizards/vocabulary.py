"""Words as numbers, for the recurrent kinds. Japanese is split into morphemes."""

import functools
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import regex
import torch
lazy from sudachipy import Dictionary

from inference.training import Origin

FILE = "vocabulary.json"
PADDING, UNKNOWN, END = range(3)
LONGEST_TEXT = 4000  # Characters that are worth splitting.
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_TOKEN = regex.compile(r"\p{Han}|[^\W\p{Han}]+(?:'\w+)?|\S")
_NO_SPACE = regex.compile(r" (?=[,.!?;:)])|(?<=[(\p{ea=W}\p{ea=F}]) | (?=[\p{ea=W}\p{ea=F}])")


@functools.cache
def _morphemes() -> Any:
    return Dictionary(dict="small").tokenizer()


@functools.lru_cache(200_000)
def split(text: str) -> tuple[str, ...]:
    if not _KANA.search(text):
        return tuple(_TOKEN.findall(text[:LONGEST_TEXT].lower()))
    whole = text[:LONGEST_TEXT].encode(errors="replace").decode()
    return tuple(word for one in _morphemes().tokenize(whole) if (word := one.surface().strip()))


def join(words: Iterable[str]) -> str:
    return _NO_SPACE.sub("", " ".join(words))


class Vocabulary:
    def __init__(
        self, origin: Origin, size: int, least: int, rows: Sequence[Sequence[str]] = ()
    ) -> None:
        """It is learnt from `rows` of words, or without any, from the examples' texts."""
        if origin.folder:
            self.words: list[str] = origin.read(FILE)
        else:
            texts = {text for one in origin.examples for text in (one.reply, *one.request.turns)}
            counts = Counter(word for row in rows or map(split, sorted(texts)) for word in row)
            counts.pop("<end>", None)
            # A small corpus would have nothing left if its rare words went.
            common = [w for w, n in counts.most_common(size) if n >= least or len(counts) < 2000]
            self.words = ["<padding>", "<unknown>", "<end>", *common]
        self.numbers = {word: number for number, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, *texts: str) -> list[int]:
        """With END after each text."""
        return self.numbered(w for text in texts or [""] for w in (*split(text), self.words[END]))

    def numbered(self, words: Iterable[str]) -> list[int]:
        return [self.numbers.get(word, UNKNOWN) for word in words]

    def decode(self, numbers: Sequence[int]) -> str:
        return join(self.words[number] for number in numbers)

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(self.words))


def repeating(row: list[int]) -> list[int]:
    """The tokens that would end three in a row that it already has."""
    return [row[n + 2] for n in range(len(row) - 2) if row[n : n + 2] == row[-2:]]


def padded(rows: Sequence[list[int]], like: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Tokens (rows, length) on the device of `like`, and each row's length."""
    lengths = torch.tensor([len(row) for row in rows])
    tokens = [row + [PADDING] * (int(lengths.max()) - len(row)) for row in rows]
    return torch.tensor(tokens, device=like.device), lengths

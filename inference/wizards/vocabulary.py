"""Words as numbers, for the recurrent kinds. Japanese is split into morphemes."""

import functools
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import regex
import torch

from inference.training import Origin

FILE = "vocabulary.json"
PADDING, UNKNOWN, END = range(3)
LONGEST_TEXT = 4000  # Characters that are worth splitting.
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_TOKEN = regex.compile(r"\p{Han}|[^\W\p{Han}]+(?:'\w+)?|\S")
_NO_SPACE = regex.compile(r" (?=[,.!?;:)])|(?<=[(\p{ea=W}\p{ea=F}]) | (?=[\p{ea=W}\p{ea=F}])")


@functools.cache
def _morphemes() -> Any:
    from sudachipy import Dictionary

    return Dictionary(dict="small").tokenizer()


@functools.lru_cache(200_000)
def split(text: str) -> tuple[str, ...]:
    if not _KANA.search(text):
        return tuple(_TOKEN.findall(text[:LONGEST_TEXT].lower()))
    whole = text[:LONGEST_TEXT].encode(errors="replace").decode()
    return tuple(word for one in _morphemes().tokenize(whole) if (word := one.surface().strip()))


class Vocabulary:
    def __init__(self, origin: Origin, size: int, least: int) -> None:
        if origin.folder:
            self.words: list[str] = origin.read(FILE)
        else:
            texts = {text for one in origin.examples for text in (one.reply, *one.request.turns)}
            counts = Counter(word for text in sorted(texts) for word in split(text))
            # A small corpus would have nothing left if its rare words went.
            common = [w for w, n in counts.most_common(size) if n >= least or len(counts) < 2000]
            self.words = ["<padding>", "<unknown>", "<end>", *common]
        self.numbers = {word: number for number, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, *texts: str) -> list[int]:
        """With END after each text."""
        words = [word for text in texts or [""] for word in (*split(text), self.words[END])]
        return [self.numbers.get(word, UNKNOWN) for word in words]

    def decode(self, numbers: Sequence[int]) -> str:
        return _NO_SPACE.sub("", " ".join(self.words[number] for number in numbers))

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(self.words))


def padded(rows: Sequence[list[int]], like: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Tokens (rows, length) on the device of `like`, and each row's length."""
    lengths = torch.tensor([len(row) for row in rows])
    tokens = [row + [PADDING] * (int(lengths.max()) - len(row)) for row in rows]
    return torch.tensor(tokens, device=like.device), lengths

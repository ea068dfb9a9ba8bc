"""Finding a graph's entities in a text, by their names."""

import json
import unicodedata
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import regex

from inference.text import CJK, STOP_WORDS
from inference.training import Origin
from inference.wizards.crgis.graph import Graph

FILE = "plain_words.json"
LONGEST_TEXT = 4000  # Characters that are searched.
HUB = 30  # Edges. People write a genre in lower case, and mean it.
_TOKEN = regex.compile(rf"[{CJK}]|[^\W_{CJK}]+|&")
_QUALIFIER = regex.compile(r"\s*\([^()]*\)$")
_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}")
_OPENS = regex.compile(r"(^|[.!?,]\s*)$")


class Mention(NamedTuple):
    start: int
    end: int
    entity: int


@lru_cache(100_000)
def _fold(token: str) -> str:
    return "and" if token == "&" else _ACCENT.sub("", unicodedata.normalize("NFKD", token)).lower()


def _key(name: str) -> tuple[str, ...]:
    return tuple(map(_fold, _TOKEN.findall(name)))


class Linker:
    """The longest name wins. One that is also plain words, such as "Up", must look like a name."""

    def __init__(self, graph: Graph, origin: Origin) -> None:
        self.graph = graph
        self.entities: dict[tuple[str, ...], int] = {}
        by_degree = graph.degrees.argsort(kind="stable").tolist()
        for short in (True, False):  # So that a whole name beats another's short one.
            for entity in by_degree:
                name = graph.names[entity]
                if not short or (name := _QUALIFIER.sub("", name)) != graph.names[entity]:
                    self.entities[_key(name)] = entity
        self.prefixes = {key[:n] for key in self.entities for n in range(1, len(key) + 1)}
        self.plain: set[int] = set()
        self.mentions = lru_cache(50_000)(self._mentions)
        self.plain = set(origin.read(FILE)) if origin.folder else self._learn(origin)
        self.mentions.cache_clear()

    def _mentions(self, text: str) -> tuple[Mention, ...]:
        tokens = list(_TOKEN.finditer(text[:LONGEST_TEXT]))
        words = tuple(_fold(token[0]) for token in tokens)
        found, first = [], 0
        while first < len(words):
            last = first
            while last < len(words) and words[first : last + 1] in self.prefixes:
                last += 1
            for end in range(last, first, -1):
                if (entity := self.entities.get(words[first:end])) is not None:
                    mention = Mention(tokens[first].start(), tokens[end - 1].end(), entity)
                    plain = entity in self.plain or STOP_WORDS.issuperset(words[first:end])
                    if not plain or _looks_like_a_name(text, mention):
                        found.append(mention)
                        first = end - 1
                        break
            first += 1
        return tuple(found)

    def linked(self, *texts: str) -> list[int]:
        return [mention.entity for text in texts for mention in self.mentions(text)]

    def _learn(self, origin: Origin) -> set[int]:
        """The names of one word that people mostly write without a capital."""
        small: Counter[int] = Counter()
        for text in {text for one in origin.examples for text in (one.reply, *one.request.turns)}:
            for start, end, entity in self.mentions(text):
                if len(set(_key(text[start:end])) - STOP_WORDS) == 1:
                    small[entity] += 1 if text[start:end].islower() else -1
        return {e for e, lead in small.items() if lead > 0 and self.graph.degrees[e] < HUB}

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(sorted(self.plain)))


def _looks_like_a_name(text: str, mention: Mention) -> bool:
    before, words = text[max(0, mention.start - 8) : mention.start], text[slice(*mention[:2])]
    capitals = len(words) > 1 and words.split()[-1][0].isupper()
    return before.endswith(('"', "“", "「", "『")) or (capitals and not _OPENS.search(before))

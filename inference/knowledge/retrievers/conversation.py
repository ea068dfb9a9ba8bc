"""A conversation as the default retriever reads it: weighted terms, and the names in it."""

from collections.abc import Mapping, Sequence

import numpy as np
import regex

from inference.knowledge import names
from inference.knowledge.arrays import Array, locate
from inference.knowledge.fulltext import Fulltext
from inference.knowledge.terms import hashed, stem, words

TURNS = 12  # The first, which usually sets the subject, and the latest.
TURN_CHARS = 2000
TURN_TERMS = 200
LONGEST_NAME = 10  # Terms, or twice that in a script where one word makes several.
DECAY = 0.7

_BUDGET = 60_000  # Entries of the index that one query may read.
_FROM_ALL, _FROM_LAST, _FROM_NAMES = 60, 30, 30
_NAMESAKES = 2
_HIRAGANA = regex.compile(r"\p{Hiragana}")


class Conversation:
    """Arrays over turns start with the latest. T counts turns, and U distinct terms."""

    def __init__(self, index: Fulltext, turns: Sequence[str], chatty: Mapping[str, float]) -> None:
        """`chatty` discounts the stems that people use whatever their subject."""
        self.index = index
        kept = [*turns[:0:-1][: TURNS - 1], turns[0]]
        said = [words(turn[:TURN_CHARS])[:TURN_TERMS] for turn in kept]
        self.words = [word for turn in said for word in turn]
        self.turn = np.repeat(np.arange(len(said)), [len(turn) for turn in said])  # Of each word.
        stems = list(map(stem, self.words))
        sequence = np.frombuffer(hashed(stems), "<u4")
        self.terms, firsts, self.sequence = np.unique(
            sequence, return_index=True, return_inverse=True
        )
        self.said = np.zeros((len(said), len(self.terms)))  # T, U
        self.said[self.turn, self.sequence] = 1
        self.recency = DECAY ** np.arange(len(said))
        self.content = np.array([_content(stems[at], chatty) for at in firsts])
        self.weights = self.content * self.rarity(self.terms)
        self._find_names(sequence)

    def rarity(self, terms: Array) -> Array:
        """Inverse document frequency, from 0 to 1."""
        holders = np.maximum(self.index.postings.frequencies(terms), 1)
        scaled: Array = 1 - np.log(holders) / np.log(self.index.size + 1)
        return scaled

    def _find_names(self, sequence: Array) -> None:
        """Note each phrase that is an article's name, shortest first."""
        longest = LONGEST_NAME if "".join(self.words).isascii() else 2 * LONGEST_NAME
        hashes = [np.empty(0, np.uint64), *names.phrases(sequence, longest)]
        starts = np.concatenate([np.arange(len(row)) for row in hashes])
        ends = starts + np.repeat(np.arange(len(hashes)), [len(row) for row in hashes])
        phrases = np.concatenate(hashes)
        kept = locate(self.index.names, phrases)[1] & (self.turn[starts] == self.turn[ends - 1])
        self.names, starts, ends = phrases[kept], starts[kept], ends[kept]
        self.name_turns = self.turn[starts]
        self.name_spellings = np.array(
            [names.spelling(self.words[a:b]) for a, b in zip(starts, ends, strict=True)], np.uint32
        )
        before = np.concatenate(([0], np.cumsum(self.weights[self.sequence])))
        self.name_weights = before[ends] - before[starts]
        # A name between two chatty words is more often the subject than "rock" in "rock band".
        content = np.append(self.content[self.sequence], 0)
        turn = np.append(self.turn, -1)
        self.name_apart = 1 - np.maximum(
            *(content[at] * (turn[at] == self.name_turns) for at in (starts - 1, ends))
        )
        # "York" in "New York" is not a mention of York, but it is in "the York".
        inside = (starts[:, None] >= starts) & (ends[:, None] <= ends)
        self.name_alone = ~(inside & (self.name_weights > self.name_weights[:, None] + 0.1)).any(1)

    def candidates(self, k: int) -> Array:
        """Passages that match the whole conversation, match its last turn, or are named in it."""
        best = self.index.postings.best
        overall = self.weights * ((0.5 + self.recency) @ self.said)
        distinct, which = np.unique(self.names, return_inverse=True)
        strength = np.bincount(which, self.name_weights * (0.5 + self.recency[self.name_turns]))
        named = distinct[np.argsort(-strength, kind="stable")[:_FROM_NAMES]]
        found = (
            best(self.terms, overall, max(k, _FROM_ALL), _BUDGET),
            best(self.terms, self.weights * self.said[0], _FROM_LAST, _BUDGET // 2),
            self.index.named(named, _NAMESAKES),
        )
        return np.unique(np.concatenate(found))


def _content(term: str, chatty: Mapping[str, float]) -> float:
    # Hiragana mostly spells grammar.
    return chatty.get(term, 1.0) if term.isascii() else 0.4 ** len(_HIRAGANA.findall(term))

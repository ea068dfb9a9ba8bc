"""What the ranker is told about each candidate passage.

No feature names a word or an article, and each is scaled so that it means much the same in any
corpus. C counts candidates, T turns (latest first) and U the conversation's distinct terms.
"""

import numpy as np

from inference.knowledge.arrays import Array, locate, spans
from inference.knowledge.fulltext import fame, saturate
from inference.knowledge.retrievers.conversation import Conversation

_LEAD = 25  # Terms: about a first sentence, which says what the subject is.
_TINY = 1e-6


def describe(chat: Conversation, candidates: Array) -> dict[str, Array]:
    """Each feature's value for each candidate."""
    passages = _Passages(chat, candidates)
    found = _text(chat, passages) | _title(chat, passages) | _named(chat, passages) | _own(passages)
    return found | _rivals(found)


class _Passages:
    """The candidates' terms end to end, and which of them the conversation used."""

    def __init__(self, chat: Conversation, candidates: Array) -> None:
        self.index = chat.index
        self.facts = facts = self.index.facts[candidates]
        self.count = len(candidates)
        self.terms = self.index.text[spans(facts["start"], facts["length"])]
        self.owner = np.repeat(np.arange(self.count), facts["length"])
        self.place = spans(np.zeros(self.count, np.int64), facts["length"])
        # A table rules out most terms, which is much faster than searching for each.
        possible = np.zeros(1 << 16, bool)
        possible[chat.terms.astype(np.uint16)] = True
        at = np.flatnonzero(possible.take(self.terms.astype(np.uint16)))
        self.column = np.zeros(len(self.terms), np.int64)
        self.shared = np.zeros(len(self.terms), bool)
        self.column[at], self.shared[at] = locate(chat.terms, self.terms[at])
        self._width = len(chat.terms)

    def counts(self, where: Array) -> Array:
        """C, U: how often each of the conversation's terms stands at the chosen places."""
        at = np.flatnonzero(where)
        cells = self.owner[at] * self._width + self.column[at]
        return np.bincount(cells, minlength=self.count * self._width).reshape(self.count, -1)

    def total(self, at: Array, values: Array) -> Array:
        return np.bincount(self.owner[at], values, self.count)

    def most(self, at: Array, values: Array) -> Array:
        highest = np.zeros(self.count)
        np.maximum.at(highest, self.owner[at], values)
        return highest


def _views(by_turn: Array, recency: Array) -> dict[str, Array]:
    """Ways to sum up an array whose first axis is the turns."""
    return {
        "last": by_turn[0],
        "previous": by_turn[1:2].sum(axis=0),
        "third": by_turn[2:3].sum(axis=0),
        "first": by_turn[-1],
        "recent": recency @ by_turn / recency.sum(),
        "all": by_turn.mean(axis=0),
        "any": by_turn.max(axis=0),
        "new": by_turn[0] * (by_turn[1:].sum(axis=0) == 0),
    }


def _text(chat: Conversation, passages: _Passages) -> dict[str, Array]:
    relative_length = passages.facts["length"] / chat.index.mean_length
    matches = saturate(passages.counts(passages.shared), relative_length[:, None])
    leads = passages.counts(passages.shared & (passages.place < _LEAD)) > 0
    views = _views(chat.said, chat.recency)
    views["repeated"] = np.maximum(chat.said.sum(axis=0) - 1, 0)
    found = {}
    for view, said in views.items():
        weights = chat.weights * said
        score = matches @ weights
        found[f"text {view}"] = score / (score.max() + _TINY)
        found[f"text {view} share"] = score / (weights.sum() + 0.1)
        if view in ("last", "all"):
            found[f"lead {view}"] = leads @ weights / (weights.sum() + 0.1)
            found[f"best term {view}"] = (matches * weights).max(axis=1)
    found["text last score"] = np.log1p(matches @ (chat.weights * chat.said[0]))
    # Pairs of words in a row show a passage that the Wizard has been drawing on.
    at = np.flatnonzero(passages.shared[:-1] & passages.shared[1:])
    width = len(chat.terms)
    for view, turns in (("last", chat.turn[1:] == 0), ("earlier", chat.turn[1:] > 0)):
        pairs = np.unique((chat.sequence[:-1] * width + chat.sequence[1:])[turns])
        which, held = locate(pairs, passages.column[at] * width + passages.column[at + 1])
        holds = np.zeros((passages.count, len(pairs)))
        holds[passages.owner[at[held]], which[held]] = 1
        weights = np.sqrt(chat.weights[pairs // width] * chat.weights[pairs % width])
        found[f"pairs {view}"] = np.log1p(holds @ weights)
    found["turns"] = np.full(passages.count, 1 / len(chat.said))
    return found


def _title(chat: Conversation, passages: _Passages) -> dict[str, Array]:
    facts = passages.facts
    at = np.flatnonzero(passages.place < facts["title_length"][passages.owner])
    column, shared = passages.column[at], passages.shared[at]
    weights = np.where(shared, chat.weights[column], chat.rarity(passages.terms[at]))
    in_name = passages.place[at] < facts["name_length"][passages.owner[at]]
    name = passages.total(at, weights * in_name) + _TINY
    rest = passages.total(at, weights * ~in_name) + _TINY
    heard = weights * shared
    found = {
        f"name {view}": passages.total(at, heard * in_name * said[column]) / name
        for view, said in _views(chat.said, chat.recency).items()
    }
    last = chat.weights @ chat.said[0] + _TINY
    found["title fills last"] = np.minimum(
        passages.total(at, heard * chat.said[0, column]) / last, 1
    )
    found["name heard"] = np.log1p(passages.total(at, heard * in_name))
    found["name unheard"] = np.log1p(passages.total(at, (weights - heard) * in_name))
    found["qualifier heard"] = passages.total(at, heard * ~in_name) / rest
    found["name content"] = passages.most(at, chat.content[column] * shared * in_name)
    # Most passages that say "Elvis" say "Elvis Presley": the word stands for the whole name.
    holders = chat.index.postings.frequencies(chat.terms)[column]
    stands_for = np.minimum(facts["mentions"][passages.owner[at]] / (holders + 2), 1)
    claim = np.sqrt(stands_for) * heard * in_name * (found["name any"] < 0.99)[passages.owner[at]]
    found["short name"] = passages.most(at, claim * chat.said.mean(axis=0)[column] ** 0.5)
    found["short name last"] = passages.most(at, claim * chat.said[0, column])
    return found


def _named(chat: Conversation, passages: _Passages) -> dict[str, Array]:
    mentions = chat.names[:, None] == passages.facts["name"]
    turns = (np.arange(len(chat.said))[:, None] == chat.name_turns).astype(np.float32)
    kinds = {
        "named": mentions,
        "named alone": mentions & chat.name_alone[:, None],
        "named apart": mentions * chat.name_apart[:, None].astype(np.float32),
        "spelt": mentions & (chat.name_spellings[:, None] == passages.facts["spelling"]),
    }
    return {
        f"{kind} {view}": value
        for kind, held in kinds.items()
        for view, value in _views(np.minimum(turns @ held, 1), chat.recency).items()
        if kind == "named" or view in ("last", "first", "all")
    }


def _own(passages: _Passages) -> dict[str, Array]:
    facts, size = passages.facts, passages.index.size
    return {
        "mentions": fame(facts["mentions"], size),
        "repeats": fame(facts["repeats"], size),
        "dwelt on": facts["repeats"] / (facts["mentions"] + 3),
        "standing": facts["standing"],
        "length": np.log1p(facts["length"] / passages.index.mean_length),
        "qualified": facts["title_length"] > facts["name_length"],
        "name length": 1 / np.maximum(facts["name_length"], 1),
        "corpus size": np.full(passages.count, np.log(np.clip(size, 300, 350_000)) / 10),
    }


def _rivals(found: dict[str, Array]) -> dict[str, Array]:
    """How each candidate stands as the old subject or as a new one, and how the best one does."""
    salience = found["name heard"] * found["name content"] * (0.3 + found["repeats"])
    claims = {
        "old subject": salience * found["named alone all"],
        "new subject": salience * found["named alone last"] * found["name new"],
    }
    return claims | {
        f"best {name}": np.full(len(claim), claim.max()) for name, claim in claims.items()
    }

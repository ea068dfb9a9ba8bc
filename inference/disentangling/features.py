"""What the linker is told about each message, and about each earlier one that it might answer.

No feature looks further than a few hundred lines, so time grows linearly with the log.
M counts messages, and W the candidates of one: itself, for a new conversation, and those before.
"""

import functools
import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from inference.disentangling.log import Message

Array = NDArray[Any]

WINDOW = 60
MEMORY = 300  # Messages. For so long a nick counts as present, and a partner is remembered.
BUCKETS = 8192
NOBODY = -1
_WORD = re.compile(r"\w+|[?!|>]")
_NICK = re.compile(r"[\w\[\]\\`^{}|-]+")
_BOT = re.compile(r"bot(t?u|\w?\d*)$")


@functools.lru_cache(100_000)
def _hashed(word: str) -> int:
    return zlib.crc32(word.encode())


@dataclass
class Facts:
    own: Array  # (M, features)
    words: Any  # Sparse (M, BUCKETS), for the embedding.
    rare: Any  # Sparse (M, many): TF-IDF without nicks, of length one.
    who: dict[str, Array]  # (M) each: people's numbers, and the minute.


def facts_of(messages: Sequence[Message]) -> Facts:
    numbers: dict[str, int] = {}
    spoke: dict[int, int] = {}
    senders = [numbers.setdefault(one.sender.lower(), len(numbers)) for one in messages]
    targets, own, bags, contents, stubs = [], [], [], [], []
    for at, (one, sender) in enumerate(zip(messages, senders, strict=True)):
        text = one.text[:500].lower()
        tokens = _NICK.findall(text)
        named = {
            token: number
            for token in tokens
            if (number := numbers.get(token, sender)) != sender
            and at - spoke.get(number, -MEMORY) < MEMORY
        }
        targets.append([*named.values(), NOBODY, NOBODY][:2])
        words = _WORD.findall(_NICK.sub(lambda m, n=named: "" if m[0] in n else m[0], text))  # type: ignore[misc]
        contents.append([_hashed(word) % 2**20 for word in set(words)])
        marks = [f"^{word}" for word in words[:1]] + [f"={' '.join(words)}"] * (len(words) < 3)
        bags.append([_hashed(word) % BUCKETS for word in (*words, *marks)])
        stubs.append([_hashed(t[:3]) if len(t) > 2 else NOBODY for t in [*tokens[:1], ""][:1]])
        first = text.partition(" ")[0]
        own.append(
            [
                *(bool(named), len(named) > 1, bool(named) and tokens[0] in named),
                *(first.endswith((":", ",")), text.startswith("!"), "?" in text, "://" in text),
                *(one.action, bool(_BOT.search(one.sender.lower())), one.text[:1].isupper()),
                *(math.log1p(len(words)) / 2, len(words) < 2),
                one.joined is not None and one.joined >= messages[spoke.get(sender, 0)].line,
            ]
        )
        spoke[sender] = at
    who = {
        "sender": np.array(senders),
        "minute": np.array([one.minute for one in messages]),
        **dict(zip(("target", "second"), np.array(targets).T, strict=True)),
        "stub": np.array(stubs)[:, 0],
        "sender's stub": np.array([_hashed(one.sender[:3].lower()) for one in messages]),
    }
    columns = [np.array(own, np.float32), *_neighbours(who)]
    bag, rare = _rows(bags, BUCKETS), _rows(contents, 2**20)
    bag.data /= np.repeat(np.sqrt(np.diff(bag.indptr)), np.diff(bag.indptr))
    _, which, counts = np.unique(rare.indices, return_inverse=True, return_counts=True)
    rarity = np.log((len(messages) + 50) / counts[which])
    rare = csr_array((rarity, which, rare.indptr), (len(messages), len(counts) + 1))
    return Facts(np.column_stack(columns).astype(np.float32), bag, rare, who)


def _rows(rows: list[list[int]], width: int) -> Any:
    columns = np.array([column for row in rows for column in row], np.int64)
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))


def _neighbours(who: dict[str, Array]) -> list[Array]:
    """How far off the sender's other messages are, both ways. Adds their partners to `who`."""
    count, columns = len(who["sender"]), []
    senders, targets = who["sender"].tolist(), who["target"].tolist()
    for way, order in (("last", range(count)), ("next", range(count - 1, -1, -1))):
        spoke, called, was_called = ({NOBODY: NOBODY} for _ in range(3))
        found = np.zeros((count, 3), np.int64)
        for at in order:
            sender, target = senders[at], targets[at]
            found[at] = [seen.get(sender, NOBODY) for seen in (spoke, called, was_called)]
            spoke[sender] = at
            if target != NOBODY:
                called[sender] = was_called[target] = at
        away = np.abs(found - np.arange(count)[:, None])
        known = (found != NOBODY) & (away < MEMORY)
        minutes = np.abs(who["minute"][found] - who["minute"][:, None])
        columns += [known, known * np.log1p(away) / 3, known * np.log1p(minutes) / 2]
        columns += [
            known[:, 1] & (away[:, 1] == away[:, 0]),
            known[:, 2] & (away[:, 2] < away[:, 0]),
        ]
        who[f"{way} called"] = np.where(known[:, 1], who["target"][found[:, 1]], NOBODY)
        who[f"{way} caller"] = np.where(known[:, 2], who["sender"][found[:, 2]], NOBODY)
    return columns


def pairs_of(facts: Facts, start: int, stop: int) -> tuple[Array, Array]:
    """For these messages: the candidates' places (M, W), negative for none, and features."""
    here = np.arange(start, stop)[:, None]
    back = np.arange(WINDOW)
    places = here - back
    there = np.maximum(places, 0)
    mine, theirs = ({k: v[at] for k, v in facts.who.items()} for at in (here, there))

    def same(ours: str, other: str) -> Array:
        return np.asarray((mine[ours] == theirs[other]) & (mine[ours] != NOBODY) & (back > 0))

    own = same("sender", "sender")
    calls = same("target", "sender") | same("second", "sender")
    called = same("sender", "target") | same("sender", "second")
    to_all = theirs["target"] == NOBODY
    partners = ("last called", "last caller", "next called", "next caller")
    # For each of these it also matters whether a nearer candidate has it too.
    kinds = [own, calls, called, calls & called, calls & to_all, own & to_all]
    kinds += [own & same("target", "target"), same("stub", "sender's stub")]
    kinds += [same(partner, "sender") for partner in partners]
    kinds += [to_all & (back > 0) & ~own]
    columns = [*kinds, *(kind & (kind.cumsum(1) == 1) for kind in kinds)]
    columns += [same("target", "target"), *(same("sender", partner) for partner in partners)]
    columns += [same(a, b) for p in partners for a, b in ((p, "target"), ("target", p))]
    columns += [same("last called", "last called"), same("last caller", "last caller")]
    columns += [np.log1p(own.cumsum(1)) / 2, np.log1p(called.cumsum(1)) / 2]
    # Whether the candidate is still its sender's latest message.
    following = theirs["sender"][:, :, None] == theirs["sender"][:, None, :]
    columns.append(np.log1p((following & np.tri(WINDOW, k=-1, dtype=bool)).sum(2)) / 2)

    first = int(there.min())
    ours, others = facts.rare[start:stop], facts.rare[first:stop]
    shared = (ours @ others.T).toarray()[here - start, there - first] * (back > 0)
    lengths = np.sqrt((others * others).sum(1)) + 1
    cosine = shared / (lengths[here - first] * lengths[there - first])
    columns += [np.log1p(shared) / 3, 3 * cosine, shared / (shared.max(1, keepdims=True) + 10)]
    minutes = mine["minute"] - theirs["minute"]
    columns += [np.log1p(minutes) / 2, minutes == 0, np.log1p(back) / 2, back == 0, back == 1]
    table = np.empty((len(columns), *places.shape), np.float32)
    for row, column in zip(table, columns, strict=True):
        row[...] = column
    return places, table.transpose(1, 2, 0)

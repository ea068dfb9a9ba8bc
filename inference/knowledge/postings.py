"""An inverted index on disk: for each hashed term, its passages, the heaviest first.

Because of that order a search can stop early in a common term's list, and so take about the
same time in a corpus of any size.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from inference.knowledge.arrays import Array, append, locate, mapped, run_starts, spans

_ENTRY = np.dtype([("term", "<u4"), ("passage", "<u4"), ("weight", "<f4")])
_SHARD_BITS = 7  # Terms are sorted one shard at a time, which bounds a build's memory.


def write(folder: Path, batches: Iterable[tuple[Array, Array, Array]]) -> None:
    """Each batch is terms (32-bit hashes, in order), passage numbers and positive weights."""
    shards = [folder / f"shard-{number}" for number in range(1 << _SHARD_BITS)]
    edges = np.arange(1, len(shards), dtype=np.uint32) << (32 - _SHARD_BITS)
    for batch in batches:
        entries = np.empty(len(batch[0]), _ENTRY)
        entries["term"], entries["passage"], entries["weight"] = batch
        pieces = np.split(entries, np.searchsorted(batch[0], edges))
        for shard, piece in zip(shards, pieces, strict=True):
            append(shard, piece, _ENTRY)
    written = 0
    for shard in shards:
        entries = np.fromfile(shard, _ENTRY)
        shard.unlink()
        # Positive floats sort as their bits do.
        order = entries["term"].astype(np.uint64) << 32 | ~entries["weight"].view(np.uint32)
        entries = entries[np.argsort(order, kind="stable")]
        starts = run_starts(entries["term"])
        append(folder / "terms", entries["term"][starts], "<u4")
        append(folder / "starts", starts + written, "<i8")
        append(folder / "passages", entries["passage"], "<u4")
        append(folder / "weights", entries["weight"], "<f4")
        written += len(entries)
    append(folder / "starts", np.array([written]), "<i8")


class Postings:
    def __init__(self, folder: Path) -> None:
        self._terms = mapped(folder / "terms", "<u4")
        self._starts = mapped(folder / "starts", "<i8")
        self._passages = mapped(folder / "passages", "<u4")
        self._weights = mapped(folder / "weights", "<f4")

    def frequencies(self, terms: Array) -> Array:
        """How many passages hold each term."""
        return self._lists(terms)[1]

    def best(self, terms: Array, weights: Array, k: int, budget: int | None = None) -> Array:
        """The `k` passages with the highest dot product, best first, and earliest among equals.

        A `budget` is how many entries to read, shared out among the terms by their weight.
        """
        starts, lengths = self._lists(terms)
        weights = np.where(lengths > 0, weights, 0)
        if not weights.any():
            return np.empty(0, np.int64)
        lengths[weights == 0] = 0
        if budget:
            lengths = np.minimum(lengths, (budget * weights / weights.sum()).astype(np.int64))
        at = spans(starts, lengths)
        scores = self._weights[at] * np.repeat(weights.astype(np.float32), lengths)
        # One plain sort brings each passage's scores together, far faster than an argsort.
        packed = np.sort(self._passages[at].astype(np.uint64) << 32 | scores.view(np.uint32))
        passages = (packed >> 32).astype(np.int64)
        firsts = run_starts(passages)
        totals = np.add.reduceat(packed.astype(np.uint32).view(np.float32), firsts)
        least = np.partition(totals, -k)[-k] if 0 < k < len(totals) else 0
        top = np.flatnonzero(totals >= least)
        best: Array = passages[firsts[top[np.argsort(-totals[top], kind="stable")[:k]]]]
        return best

    def _lists(self, terms: Array) -> tuple[Array, Array]:
        at, found = locate(self._terms, terms)
        return self._starts[at], self._starts[at + found] - self._starts[at]

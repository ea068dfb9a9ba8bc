"""Arrays kept in plain files, which are appended to in a build and mapped in a search."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


def append(path: Path, values: Array, dtype: DTypeLike) -> None:
    with path.open("ab") as file:
        file.write(np.ascontiguousarray(values, dtype).data)


def mapped(path: Path, dtype: DTypeLike) -> Array:
    """The file as an array. Processes that map one file share its memory."""
    if not path.stat().st_size:
        return np.empty(0, dtype)
    return np.asarray(np.memmap(path, dtype, "r"))


def spans(starts: Array, lengths: Array) -> Array:
    """The indexes of several slices, end to end."""
    ends = np.cumsum(lengths, dtype=np.int64)
    indexes: Array = np.repeat(starts - ends + lengths, lengths)
    return indexes + np.arange(len(indexes))


def run_starts(ordered: Array) -> Array:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.concatenate((ordered[:1] == ordered[:1], ordered[1:] != ordered[:-1])))


def locate(ordered: Array, values: Array) -> tuple[Array, Array]:
    """For each value, its index in `ordered` and whether it is really there."""
    if not len(ordered):
        return np.zeros(values.shape, np.int64), np.zeros(values.shape, bool)
    at = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    return at, ordered[at] == values


def count_pairs(terms: Array, passages: Array) -> tuple[Array, Array, Array]:
    """The distinct pairs of a 32-bit term and a passage, in order, and how often each occurs."""
    pairs, counts = np.unique(
        terms.astype(np.uint64) << 32 | passages.astype(np.uint64), return_counts=True
    )
    return (pairs >> 32).astype(np.uint32), pairs.astype(np.uint32), counts

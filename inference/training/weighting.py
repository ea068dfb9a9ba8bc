"""TF-IDF vectors, in which a word that training never saw counts as the rarest."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from inference.knowledge.arrays import locate
from inference.text import unigrams

BUCKETS = 2**22


class Weighting:
    def __init__(self, documents: Sequence[str]) -> None:
        found = np.bincount(self._counts(documents).indices, minlength=BUCKETS)
        self.rarity = np.log((1 + len(documents)) / (1 + found)) + 1

    def vectors(self, texts: Sequence[str]) -> Any:
        """(texts, buckets), each of length one."""
        rows = self._counts(texts)
        rows.data = (1 + np.log(rows.data)) * self.rarity[rows.indices]
        rows.data /= np.repeat(np.sqrt((rows * rows).sum(1)), np.diff(rows.indptr))
        return rows

    def _counts(self, texts: Sequence[str]) -> Any:
        words = [[zlib.crc32(word.encode()) % BUCKETS for word in unigrams(t)] for t in texts]
        columns = np.array([bucket for row in words for bucket in row], dtype=np.int64)
        starts = np.cumsum([0, *map(len, words)])
        rows = csr_array((np.ones(len(columns)), columns, starts), (len(texts), BUCKETS))
        rows.sum_duplicates()
        return rows


def cosines(texts: Any, queries: Any) -> NDArray[Any]:
    """For each text, the sum of its cosines with the queries."""
    words, which = np.unique(queries.indices, return_inverse=True)
    weights = np.append(np.bincount(which, queries.data), 0)
    places, shared = locate(words, texts.indices)
    rows = np.repeat(np.arange(texts.shape[0]), np.diff(texts.indptr))
    return np.bincount(rows, texts.data * weights[places] * shared, texts.shape[0])

"""The original task's retriever: TF-IDF over hashed words and pairs of words (Chen et al. 2017)."""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import regex

from inference.knowledge import postings
from inference.knowledge.arrays import Array, count_pairs
from inference.knowledge.index import Index
from inference.knowledge.store import Store
from inference.knowledge.terms import hashed

FOLDER = "paper-1"

# NLTK's English list, which the original uses. An exact replication needs the same words.
STOP_WORDS = frozenset(
    """a about above after again against ain all am an and any are aren as at be because been
    before being below between both but by can couldn d did didn do does doesn doing don down
    during each few for from further had hadn has hasn have haven having he her here hers herself
    him himself his how i if in into is isn it its itself just ll m ma me mightn more most mustn my
    myself needn no nor not now o of off on once only or other our ours ourselves out over own re
    s same shan she should shouldn so some such t than that the their theirs them themselves then
    there these they this those through to too under until up ve very was wasn we were weren what
    when where which while who whom why will with won wouldn y you your yours yourself
    yourselves""".split()  # noqa: SIM905
)
# Punctuation is matched but not captured, so that it still parts the words on either side.
_TOKEN = regex.compile(r"([\p{L}\p{N}\p{M}]+|\p{S})|\p{P}")


def ngrams(text: str) -> list[str]:
    tokens = [token.lower() for token in _TOKEN.findall(unicodedata.normalize("NFD", text))]
    tokens = ["" if token in STOP_WORDS else token for token in tokens]
    return [*filter(None, tokens), *[f"{a} {b}" for a, b in pairwise(tokens) if a and b]]


def _buckets(text: str) -> Array:
    # Modulo 2**24, kept in the high bits, by which the postings are sharded.
    return np.frombuffer(hashed(ngrams(text)), np.dtype("<u4")) << np.uint32(8)


def _entries(store: Store) -> Iterator[tuple[Array, Array, Array]]:
    for rows in store.batches(10_000):
        buckets = [_buckets(f"{row.document_title}\n\n{row.searched_text}") for row in rows]
        owners = np.repeat([row.number for row in rows], list(map(len, buckets)))
        terms, passages, counts = count_pairs(np.concatenate(buckets), owners)
        yield terms, passages, np.log1p(counts)


def _write(store: Store, folder: Path) -> None:
    postings.write(folder, _entries(store))


def load(index: Index) -> postings.Postings:
    return index.derived(FOLDER, _write, postings.Postings)


def rank(index: Index, message: str, k: int) -> list[int]:
    lists = load(index)
    terms, counts = np.unique(_buckets(message), return_counts=True)
    holders = lists.frequencies(terms)
    idf = np.maximum(0, np.log((len(index) - holders + 0.5) / (holders + 0.5)))
    # The stored weights lack their own factor of idf, which is known only after a build.
    return list(map(int, lists.best(terms, np.log1p(counts) * idf**2, k)))

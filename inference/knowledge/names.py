"""Finding where a text names an article."""

import re
from collections.abc import Iterable, Iterator

import mmh3
import numpy as np

from inference.knowledge.arrays import Array, locate, run_starts
from inference.knowledge.terms import words

LONGEST_COUNTED = 6  # Terms. Longer names are too rare to be worth a pass over the corpus.
_PASSAGE_BITS = 20  # A phrase's hash leaves these free, for a passage's number in its batch.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_QUALIFIER = re.compile(r" ?[(（]|, ")


def split_title(title: str) -> tuple[str, str]:
    """What people call an article, and the rest: "Mercury" and "planet)"."""
    found = _QUALIFIER.search(title, 1)
    return (title[: found.start()], title[found.end() :]) if found else (title, "")


def spelling(name_words: Iterable[str]) -> int:
    """A hash that tells "Baking" from "Baked", which have the same terms."""
    return mmh3.hash(" ".join(name_words), signed=False)


def spelling_of(name: str) -> int:
    return spelling(words(name))


def phrases(terms: Array, longest: int) -> Iterator[Array]:
    """For each length from 1, the hash of the phrase that starts at each term."""
    wide = terms.astype(np.uint64)
    hashes = np.zeros(len(terms) + 1, np.uint64)
    for length in range(min(longest, len(terms))):
        hashes = (hashes[:-1] + wide[length:]) * _MIX
        yield hashes >> _PASSAGE_BITS


def hash_names(terms: Array, starts: Array, lengths: Array) -> Array:
    """The hashes that `phrases` gives these slices of `terms`."""
    hashes = np.zeros(len(starts), np.uint64)
    for at in range(lengths.max(initial=0)):
        going = lengths > at
        hashes[going] = (hashes[going] + terms[starts[going] + at]) * _MIX
    return hashes >> _PASSAGE_BITS


def count_mentions(names: Array, batches: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """How many passages use each of the sorted `names`, and how many use it more than once.

    A batch is terms and, for each, its passage counted from the batch's first. These counts
    stand in for the links to an article, which most corpora lack.
    """
    mentions, repeats = np.zeros((2, len(names)), np.uint32)
    # Most phrases are no name, and a table of bits says so faster than a search can.
    shift = np.uint64(64 - _PASSAGE_BITS - min(28, len(names).bit_length() + 4))
    possible = np.zeros(1 << (64 - _PASSAGE_BITS - int(shift)), bool)
    possible[names >> shift] = True
    for terms, passages in batches:
        for hashes in phrases(terms, LONGEST_COUNTED):
            kept = np.flatnonzero(possible[(hashes >> shift).view(np.int64)])
            pairs, counts = np.unique(
                hashes[kept] << _PASSAGE_BITS | passages[kept].astype(np.uint64),
                return_counts=True,
            )
            firsts = run_starts(pairs >> _PASSAGE_BITS)
            at, found = locate(names, pairs[firsts] >> _PASSAGE_BITS)
            mentions[at[found]] += np.add.reduceat(counts > 0, firsts, dtype=np.uint32)[found]
            repeats[at[found]] += np.add.reduceat(counts > 1, firsts, dtype=np.uint32)[found]
    return mentions, repeats

"""Finding the titles that are spelt like a given one."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from inference.knowledge import names, postings
from inference.knowledge.arrays import Array, count_pairs
from inference.knowledge.store import Store, title_key

FOLDER = "titles-1"
_CLOSE = 0.6


def _trigrams(titles: Sequence[str]) -> tuple[Array, Array]:
    """Each title's distinct runs of three characters, hashed, and the title's place in the list."""
    padded = [f"  {title_key(title)} " for title in titles]
    characters = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), "<u4")
    owners = np.repeat(np.arange(len(padded)), list(map(len, padded)))
    *_, hashes = names.phrases(characters, 3)
    within = owners[:-2] == owners[2:]
    return count_pairs(hashes[within].astype(np.uint32), owners[2:][within])[:2]


def write(store: Store, folder: Path) -> None:
    def entries() -> Iterator[tuple[Array, Array, Array]]:
        for rows in store.batches(20_000):
            trigrams, owners = _trigrams([row.title for row in rows])
            yield trigrams, owners + rows[0].number, np.bincount(owners)[owners] ** -0.5

    postings.write(folder, entries())


def near(store: Store, lists: postings.Postings, title: str, k: int) -> list[str]:
    key = title_key(title)
    trigrams, _ = _trigrams([key])
    numbers = lists.best(trigrams, np.ones(len(trigrams)), 100 + k, budget=200_000)

    def likeness(other: str) -> float:
        whole, name = (
            SequenceMatcher(None, key, title_key(text)).ratio()
            for text in (other, names.split_title(other)[0])
        )
        reordered = sorted(key.split()) == sorted(title_key(other).split())
        return max(whole, 0.9 * name, 0.9 * reordered)

    scores = {
        row.title: likeness(row.title) for row in store.rows(numbers.tolist()) if not row.part
    }
    return sorted((t for t in scores if scores[t] >= _CLOSE), key=lambda t: -scores[t])[:k]

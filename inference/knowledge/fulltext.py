"""What the default retriever knows of a corpus: its terms, its names and how well known each is."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from inference.knowledge import names, postings
from inference.knowledge.arrays import Array, append, count_pairs, mapped, spans
from inference.knowledge.store import Row, Store
from inference.knowledge.terms import packed_terms

# Raise the number when what is indexed changes: stored corpora then rebuild on first use.
FOLDER = "fulltext-2"

_BATCH = 10_000
_TITLE_BOOST = 2  # A term of the title counts as this many more uses.
_FAME_BOOST = 0.8

FACTS = np.dtype(
    [
        ("start", "<i8"),  # Of its terms, which begin with its name and the rest of its title.
        ("name", "<u8"),
        ("spelling", "<u4"),
        ("length", "<i4"),
        ("name_length", "<i4"),
        ("title_length", "<i4"),
        ("part", "<i4"),
        ("mentions", "<u4"),
        ("repeats", "<u4"),
        ("standing", "<f4"),  # The share of passages that are shorter.
    ]
)


def saturate(counts: Array, relative_length: Array) -> Array:
    """BM25's weight for a term used `counts` times. Long openings are seldom padded: b is low."""
    weights: Array = counts / (counts + 1.2 * (0.6 + 0.4 * relative_length))
    return weights


def fame(mentions: Array, size: int) -> Array:
    """From 0 to 1, in a corpus of any size."""
    scaled: Array = np.log1p(mentions) / np.log(size + 2)
    return scaled


def write(store: Store, folder: Path, progress: Callable[[float], None] = lambda _: None) -> None:
    """`progress` is told the share of the work that is done."""

    def watched[T](batches: Iterable[T], start: float, end: float) -> Iterator[T]:
        for number, batch in enumerate(batches):
            progress(start + (end - start) * number * _BATCH / len(store))
            yield batch

    facts = _write_terms(watched(store.batches(_BATCH), 0, 0.6), len(store), folder / "text")
    distinct, which = np.unique(facts["name"], return_inverse=True)
    batches = watched(_batches(facts, folder / "text"), 0.6, 0.75)
    mentions, repeats = names.count_mentions(distinct, (batch[1:] for batch in batches))
    facts["mentions"], facts["repeats"] = mentions[which], repeats[which]
    facts["standing"] = np.searchsorted(np.sort(facts["length"]), facts["length"]) / len(facts)
    postings.write(folder, watched(_entries(facts, folder / "text"), 0.75, 0.9))
    by_name = np.lexsort((-facts["standing"], facts["title_length"], facts["part"], facts["name"]))
    append(folder / "names", facts["name"][by_name], "<u8")
    append(folder / "named", by_name, "<u4")
    append(folder / "facts", facts, FACTS)
    progress(1)


def _write_terms(batches: Iterable[list[Row]], size: int, path: Path) -> Array:
    facts = np.zeros(size, FACTS)
    written = 0
    for rows in batches:
        batch = facts[rows[0].number : rows[-1].number + 1]
        titles = [names.split_title(row.document_title) for row in rows]
        pieces = [
            packed_terms(text)
            for row, title in zip(rows, titles, strict=True)
            for text in (*title, row.searched_text)
        ]
        lengths = np.fromiter(map(len, pieces), np.int64).reshape(-1, 3).cumsum(axis=1) // 4
        batch["name_length"], batch["title_length"], batch["length"] = lengths.T
        starts = np.cumsum(batch["length"]) - batch["length"]
        terms = np.frombuffer(b"".join(pieces), "<u4")
        batch["start"] = starts + written
        batch["name"] = names.hash_names(terms, starts, batch["name_length"])
        batch["spelling"] = [names.spelling_of(name) for name, _ in titles]
        batch["part"] = [row.part for row in rows]
        append(path, terms, "<u4")
        written += len(terms)
    return facts


def _batches(facts: Array, path: Path) -> Iterator[tuple[int, Array, Array]]:
    """The first passage's number, the terms, and each term's passage counted from that one."""
    with path.open("rb") as file:
        for first in range(0, len(facts), _BATCH):
            lengths = facts["length"][first : first + _BATCH]
            terms = np.fromfile(file, "<u4", lengths.sum())
            yield first, terms, np.repeat(np.arange(len(lengths)), lengths)


def _entries(facts: Array, path: Path) -> Iterator[tuple[Array, Array, Array]]:
    mean_length = max(1, facts["length"].mean())
    for first, terms, passages in _batches(facts, path):
        batch = facts[first : first + _BATCH]
        titles = spans(batch["start"] - batch["start"][0], batch["title_length"])
        again = np.tile(titles, _TITLE_BOOST)
        terms, passages, counts = count_pairs(
            np.concatenate((terms, terms[again])), np.concatenate((passages, passages[again]))
        )
        weights = saturate(counts, (batch["length"] / mean_length)[passages])
        boost = 1 + _FAME_BOOST * fame(batch["mentions"], len(facts))
        yield terms, passages + first, weights * boost[passages]


class Fulltext:
    def __init__(self, folder: Path) -> None:
        self.postings = postings.Postings(folder)
        self.facts = mapped(folder / "facts", FACTS)
        self.text = mapped(folder / "text", "<u4")
        self.size = len(self.facts)
        self.mean_length = max(1, len(self.text) / self.size)
        self.names = mapped(folder / "names", "<u8")
        self._named = mapped(folder / "named", "<u4")

    def named(self, hashes: Array, each: int) -> Array:
        """Up to `each` passages of every name, plainest title first."""
        starts = np.searchsorted(self.names, hashes)
        counts = np.minimum(np.searchsorted(self.names, hashes, "right") - starts, each)
        return self._named[spans(starts, counts)].astype(np.int64)

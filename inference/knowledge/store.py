"""A corpus's passages, in one SQLite file. Every index can be rebuilt from it."""

import json
import sqlite3
import threading
import unicodedata
import weakref
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from inference.dialogue import Passage, Source
from inference.errors import InputError
from inference.knowledge.document import Document
from inference.knowledge.splitting import Sentence, count_within

FILE = "passages.sqlite"
FORMAT = 1

_SCHEMA = f"""
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -100000;
PRAGMA user_version = {FORMAT};
CREATE TABLE passage (
    number INTEGER PRIMARY KEY,  -- From 0, without gaps.
    title TEXT NOT NULL UNIQUE,
    part INTEGER NOT NULL,       -- Its place in its document, from 0.
    text TEXT NOT NULL,          -- One sentence a line.
    shown INTEGER NOT NULL,      -- How many of the sentences a panel shows.
    offsets TEXT NOT NULL,       -- JSON: [paragraph, character] for each sentence.
    id TEXT NOT NULL,
    url TEXT NOT NULL,
    fields TEXT NOT NULL,        -- A JSON object, or nothing.
    key TEXT NOT NULL            -- title_key(title)
);
"""
_PART = " (part "
_SELECT = "SELECT number, title, part, text, shown, offsets, id, url, fields FROM passage"


def title_key(title: str) -> str:
    """The same for titles that differ only in letter case, underscores or spacing."""
    return " ".join(unicodedata.normalize("NFKC", title).casefold().replace("_", " ").split())


class Row(NamedTuple):
    number: int
    title: str
    part: int
    text: str
    shown: int
    offsets: str
    id: str
    url: str
    fields: str

    @property
    def document_title(self) -> str:
        return self.title.rpartition(_PART)[0] if self.part else self.title

    @property
    def searched_text(self) -> str:
        if not self.fields:
            return self.text
        return "\n".join([self.text, *from_json(self.fields).values()])

    def passage(self, chars: int = 0) -> Passage:
        """The passage as shown, or with more sentences where it has them and `chars` allows."""
        sentences = self.text.split("\n")
        count = max(self.shown, count_within(sentences, chars))
        offsets = tuple(map(tuple, from_json(self.offsets)[:count]))
        source = Source(self.id, self.url, offsets)
        return Passage(self.title, tuple(sentences[:count]), source, from_json(self.fields or "{}"))


class Writer:
    def __init__(self, folder: Path) -> None:
        self._db = sqlite3.connect(folder / FILE)
        self._db.executescript(_SCHEMA)
        self._copies: dict[str, int] = {}
        self.count = 0

    def add(self, document: Document, runs: Iterable[tuple[Sequence[Sentence], int]]) -> str | None:
        """Store a passage for each run of sentences, given with how many of them are shown.

        Returns the document's title, with a number added if it was taken, or None for no runs.
        """
        title = None
        fields = json.dumps(document.fields, ensure_ascii=False) if document.fields else ""
        for part, (run, shown) in enumerate(runs):
            text = "\n".join([sentence.text for sentence in run])
            offsets = f"[{','.join([f'[{paragraph},{start}]' for _, paragraph, start in run])}]"
            values = (part, text, shown, offsets, document.id, document.url, fields)
            if title is None:
                title = self._insert(document.title, values)
            else:
                self._insert(f"{title}{_PART}{part + 1})", values)
        return title

    def _insert(self, title: str, values: tuple[str | int, ...]) -> str:
        free = title
        while not self._db.execute(
            "INSERT OR IGNORE INTO passage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (self.count, free, *values, title_key(free)),
        ).rowcount:
            self._copies[title] = self._copies.get(title, 1) + 1
            free = f"{title} ({self._copies[title]})"
        self.count += 1
        return free

    def finish(self) -> None:
        self._db.execute("CREATE INDEX passage_key ON passage (key)")
        self._db.commit()

    def close(self) -> None:
        self._db.close()


class Store:
    """Reads the passages, from any thread."""

    def __init__(self, folder: Path) -> None:
        self._lock = threading.Lock()
        address = f"{(folder / FILE).resolve().as_uri()}?mode=ro&immutable=1"
        try:
            self._db = sqlite3.connect(address, uri=True, check_same_thread=False)
            weakref.finalize(self, self._db.close)
            if self._fetch("PRAGMA user_version")[0][0] > FORMAT:
                raise InputError(f"The corpus in {folder} needs a newer release of wizardlab.")
            self._count: int = self._fetch("SELECT max(number) + 1 FROM passage")[0][0]
        except sqlite3.Error as error:
            raise InputError(f"Cannot open the corpus in {folder}: {error}.") from None

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        self._db.close()

    def rows(self, numbers: Sequence[int]) -> list[Row]:
        """The rows with these numbers, in this order."""
        found = self._fetch(
            f"{_SELECT} WHERE number IN (SELECT value FROM json_each(?))", json.dumps(numbers)
        )
        by_number = {row[0]: row for row in found}
        return [Row(*by_number[number]) for number in numbers]

    def batches(self, size: int = 2000) -> Iterator[list[Row]]:
        """Every row, in order."""
        for start in range(0, len(self), size):
            found = self._fetch(f"{_SELECT} WHERE number >= ? ORDER BY number LIMIT ?", start, size)
            yield [Row(*row) for row in found]

    def find(self, title: str) -> Row | None:
        """The row with this title, or else the first that differs only as `title_key` allows."""
        title = title.encode(errors="replace").decode()  # JSON can hold half a character.
        found = self._fetch(
            f"{_SELECT} WHERE key = ? ORDER BY title != ?, number LIMIT 1",
            title_key(title),
            " ".join(title.replace("_", " ").split()),
        )
        return Row(*found[0]) if found else None

    def _fetch(self, sql: str, *values: str | int) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, values).fetchall()

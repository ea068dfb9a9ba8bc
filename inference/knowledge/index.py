"""One built version of a corpus, open for reading."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, cast

from inference.dialogue import Passage
from inference.knowledge import fulltext, titles, topics
from inference.knowledge.folders import ensure
from inference.knowledge.postings import Postings
from inference.knowledge.splitting import TOPIC_CHARS
from inference.knowledge.store import Store


class Index:
    """Cheap to open, and safe to share between threads. Many processes may read one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.store = Store(folder)
        self._derived: dict[str, Any] = {}

    def __len__(self) -> int:
        return len(self.store)

    def derived[T](
        self, name: str, write: Callable[[Store, Path], None], load: Callable[[Path], T]
    ) -> T:
        """Something worked out from the passages, which the first caller builds if need be."""
        if name not in self._derived:
            self._derived[name] = load(ensure(self.folder / name, partial(write, self.store)))
        return cast(T, self._derived[name])

    @property
    def fulltext(self) -> fulltext.Fulltext:
        return self.derived(fulltext.FOLDER, fulltext.write, fulltext.Fulltext)

    def article(self, title: str) -> Passage | None:
        """The article's first passage, as shown for a topic."""
        row = self.store.find(title)
        return row.passage(TOPIC_CHARS) if row else None

    def near_titles(self, title: str, k: int = 3) -> list[str]:
        """The titles that `title` is most likely a slip for."""
        return titles.near(
            self.store, self.derived(titles.FOLDER, titles.write, Postings), title, k
        )

    def topics(self, k: int) -> list[str]:
        """Up to `k` titles that make good topics for a chat, the best known first."""
        return topics.best(self.store, self.fulltext, k)

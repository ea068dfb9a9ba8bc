"""The 15 passages that a Wizard is shown."""

from collections.abc import Iterable, Iterator, Sequence

from inference.dialogue import Panel, Passage, Reason, Retrieval
from inference.knowledge.index import Index
from inference.knowledge.retrievers import search, search_back

PANEL_SIZE = 15
PER_MESSAGE = 7


def build_panel(
    index: Index, topic: str, turns: Sequence[str], *, retriever: str = "default"
) -> Panel:
    """The topic's article, passages for each of the last two messages, and fillers.

    The Apprentice spoke last, if anyone has. No title appears twice.
    """
    shown: set[str] = set()

    def group(reason: Reason, query: str, found: Iterable[Passage], room: int) -> Retrieval:
        passages: list[Passage] = []
        for passage in found if room else ():
            if passage.title not in shown:
                shown.add(passage.title)
                passages.append(passage)
                if len(passages) == room:
                    break
        return Retrieval(reason, query, tuple(passages))

    article = index.article(topic)
    panel = [group("topic", topic, [article] if article else [], 1)]
    spare: list[Passage] = []
    speakers: tuple[Reason, ...] = ("apprentice", "wizard")
    results = search_back(index, turns, topic=topic, retriever=retriever, k=PANEL_SIZE)
    for reason, message, found in zip(speakers, reversed(turns), results, strict=False):
        panel.append(group(reason, message, found, PER_MESSAGE))
        spare += found
    fillers = _fillers(index, topic, article, spare, retriever)
    panel.append(group("filler", topic, fillers, PANEL_SIZE - len(shown)))
    return tuple(retrieval for retrieval in panel if retrieval.passages)


def _fillers(
    index: Index, topic: str, article: Passage | None, spare: list[Passage], retriever: str
) -> Iterator[Passage]:
    """Ever less related passages, each kind looked up only if the panel still has room."""
    yield from search(index, [], topic=topic, retriever=retriever, k=PANEL_SIZE)
    yield from spare
    if article:
        yield from search(index, [" ".join(article.sentences)], retriever=retriever, k=PANEL_SIZE)
    yield from (row.passage() for row in next(index.store.batches(PANEL_SIZE)))

"""Finding passages for a conversation."""

from collections.abc import Iterable, Iterator, Sequence

from inference.dialogue import Passage
from inference.errors import InputError
from inference.knowledge.index import Index
from inference.knowledge.retrievers import default, paper

RETRIEVERS = ("default", "paper")


def prepare(index: Index, retriever: str) -> None:
    """Build what the retriever needs, if it is missing, so that no chat has to wait for it."""
    search(index, ["ready"], retriever=retriever, k=1)


def search(
    index: Index, turns: Sequence[str], *, topic: str = "", retriever: str = "default", k: int = 7
) -> list[Passage]:
    """Up to `k` passages for the last of `turns`, best first. With no turns, for the topic."""
    return next(search_back(index, turns, topic=topic, retriever=retriever, k=k), [])


def search_back(
    index: Index, turns: Sequence[str], *, topic: str, retriever: str, k: int
) -> Iterator[list[Passage]]:
    """Passages for the last of `turns`, and then for the one before it."""
    if retriever not in RETRIEVERS:
        raise InputError(
            f"There is no retriever {retriever!r}. There are: {', '.join(RETRIEVERS)}."
        )
    said = [topic, *turns] if topic.strip() else turns
    rankings: Iterable[list[int]]
    if retriever == "paper":
        rankings = (paper.rank(index, message, k) for message in said[:-3:-1])
    else:
        rankings = default.rank(index.fulltext, said, k) if said else []
    for numbers in rankings:
        yield [row.passage() for row in index.store.rows(numbers)]

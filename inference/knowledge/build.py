"""Building one version of a corpus from a user's files."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from inference.errors import InputError
from inference.knowledge import fulltext, readers, splitting
from inference.knowledge.document import EXAMPLES, Document, Notes
from inference.knowledge.folders import ensure
from inference.knowledge.store import Store, Writer

_TICK = 1000  # Documents between calls of `progress`.


@dataclass(frozen=True, slots=True)
class Report:
    documents: int
    passages: int
    notes: tuple[str, ...]


def build(
    paths: Sequence[Path],
    folder: Path,
    *,
    openings: bool | None = None,
    progress: Callable[[int], None] = lambda documents: None,
    indexing: Callable[[float], None] = lambda share: None,
) -> Report:
    """Build a corpus into the new `folder`, which appears only when it is whole.

    By default Wikipedia's articles are cut to their openings, and other documents are kept whole.
    `progress` is told how many documents are read, and then `indexing` the share that is indexed.
    """
    if folder.exists():
        raise InputError(f"{folder} already exists. Each version needs a folder of its own.")
    notes = Notes()
    documents = 0

    def write(partial: Path) -> None:
        nonlocal documents
        with closing(Writer(partial)) as writer:
            for _ in _store(writer, readers.read(paths, notes, openings), notes, openings):
                documents += 1
                if documents % _TICK == 0:
                    progress(documents)
            if not documents:
                raise InputError(" ".join(["The files hold no text.", *notes.lines()[:EXAMPLES]]))
            progress(documents)
            writer.finish()
        with closing(Store(partial)) as store:
            ensure(partial / fulltext.FOLDER, lambda index: fulltext.write(store, index, indexing))

    try:
        ensure(folder, write)
    except sqlite3.OperationalError as error:
        raise InputError(f"Cannot write {folder}: {error}.") from None
    return Report(documents, len(Store(folder)), notes.lines())


def _store(
    writer: Writer, documents: Iterable[Document], notes: Notes, openings: bool | None
) -> Iterator[Document]:
    """Store the documents, yielding each one that had text."""
    for document in documents:
        document.tidy()
        sentences = splitting.split_sentences(document.text, splitting.language_of(document.url))
        runs: Iterable[tuple[list[splitting.Sentence], int]]
        if openings or (openings is None and document.wikipedia):
            run = splitting.opening(sentences, to_heading=document.wikipedia)
            shown = splitting.count_within([s.text for s in run], splitting.PASSAGE_CHARS)
            runs = [(run, shown)] if run else []
            if openings is None:
                notes.say("Kept each Wikipedia article's opening. Use --whole to keep all of it.")
        else:
            runs = ((run, len(run)) for run in splitting.split_passages(sentences))
        title = writer.add(document, runs)
        if title is None:
            notes.count("Left out for having no text", f"{document.title}, {document.place}")
            continue
        if title != document.title:
            notes.count("Numbered because the title was taken", title)
        yield document

"""Panels in and out of the database. A stored passage never changes, so recent ones are kept."""

import threading
from collections.abc import Iterable, Mapping
from typing import cast

from cachetools import LRUCache
from django.db import transaction

from inference import dialogue as plain
from wizard_app import rows
from wizard_app.chat.models import Dialogue, Passage, Retrieval

# Only passages that are known to be committed.
recent: LRUCache[str, plain.Passage] = LRUCache(20_000)
_recent_lock = threading.Lock()
_shown_for = rows.Select(Retrieval, "dialogue", "shown_for")


def _remember(passages: Mapping[str, plain.Passage]) -> None:
    def keep() -> None:
        with _recent_lock:
            recent.update(passages)

    transaction.on_commit(keep)


def _recall(digests: Iterable[str]) -> dict[str, plain.Passage]:
    with _recent_lock:
        return {digest: recent[digest] for digest in digests if digest in recent}


def _row(digest: str, passage: plain.Passage) -> Passage:
    source = passage.source
    where = {"id": source.id, "url": source.url, "offsets": source.offsets}
    return Passage(digest, passage.title, passage.sentences, where, passage.fields)


def store(passages: Iterable[plain.Passage]) -> list[str]:
    """Keep those that are new. Returns their digests, in order."""
    given = [(passage.digest(), passage) for passage in passages]
    known = _recall(digest for digest, _ in given)
    if new := {digest: passage for digest, passage in given if digest not in known}:
        # In one order, so that two transactions with the same passages cannot deadlock.
        rows.insert_all([_row(digest, new[digest]) for digest in sorted(new)], unless_there=True)
        _remember(new)
    return [digest for digest, _ in given]


def load(digests: Iterable[str]) -> dict[str, plain.Passage]:
    return {
        digest: plain.Passage(
            row.title,
            tuple(row.sentences),
            plain.Source(**{**row.source, "offsets": tuple(map(tuple, row.source["offsets"]))}),
            row.fields,
        )
        for digest, row in Passage.objects.in_bulk(list(set(digests))).items()
    }


def show(dialogue: Dialogue, panel: plain.Panel) -> list[str]:
    """Add to the panel of the coming turn. Returns the digests."""
    digests = store(plain.passages_of(panel))
    remaining = iter(digests)
    number = dialogue.turn_count
    sources = {"apprentice": number - 1, "wizard": number - 2}
    shown = [
        Retrieval(
            dialogue_id=dialogue.pk,
            shown_for=number,
            source_turn=sources.get(group.reason),
            reason=group.reason,
            query=group.query,
            passages=[next(remaining) for _ in group.passages],
        )
        for group in panel
    ]
    rows.insert_all(shown)
    return digests


def panel_of(groups: Iterable[Retrieval], passages: Mapping[str, plain.Passage]) -> plain.Panel:
    return tuple(
        plain.Retrieval(
            cast(plain.Reason, row.reason), row.query, tuple(passages[d] for d in row.passages)
        )
        for row in groups
    )


def current_panel(dialogue: Dialogue) -> plain.Panel:
    groups = _shown_for(dialogue.pk, dialogue.turn_count)
    digests = {digest for row in groups for digest in row.passages}
    known = _recall(digests)
    if missing := digests - known.keys():
        _remember(loaded := load(missing))
        known |= loaded
    return panel_of(groups, known)

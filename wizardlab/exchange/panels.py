"""The panels of many dialogues at once. Their passages are most of what an export reads."""

import json
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from uuid import UUID

from django.db import connection
from django.db.models import TextField
from django.db.models.functions import Cast
from pydantic import TypeAdapter
from pydantic_core import from_json

from inference import dialogue as plain
from inference.formats import Needs
from wizard_app.chat.models import Passage, Retrieval

PASSAGES_KEPT = 80_000
MOST_PARAMETERS = 999  # SQLite's limit, before 3.32.
NOT_READ = plain.Passage("", ())  # It keeps a place, so that a pick still counts to the right one.
_PASSAGES = TypeAdapter(list[plain.Passage])

Place = tuple[str, int]  # A dialogue's id as the database spells it, and a turn's number.


def as_text(column: str) -> Cast:
    """A JSON or UUID column as text, which spares Django's slower conversion."""
    return Cast(column, TextField())


class Panels:
    def __init__(self, needs: Needs) -> None:
        self.needs = needs
        self.passages: OrderedDict[str, plain.Passage] = OrderedDict()

    def of(
        self, ids: list[UUID], picks: Mapping[Place, int], topics: Iterable[str]
    ) -> dict[Place, plain.Panel]:
        """Afterwards `passages` also has the topics' passages, until the next call."""
        if self.needs == "texts":
            return {}
        columns = as_text("dialogue"), "shown_for", "reason", "query", as_text("passages")
        groups = [
            ((key, number), reason, query, from_json(digests))
            for key, number, reason, query, digests in Retrieval.objects.filter(
                dialogue__in=ids
            ).values_list(*columns)
        ]
        wanted = set(topics)
        if self.needs == "panels":
            wanted.update(*(group[3] for group in groups))
        else:
            shown: dict[Place, list[str]] = {place: [] for place in picks}
            for place, _, _, digests in groups:
                shown.get(place, []).extend(digests)
            wanted.update(shown[place][index] for place, index in picks.items())
        self._load(wanted)
        known = self.passages.get
        panels: dict[Place, plain.Panel] = {}
        for place, reason, query, digests in groups:
            group = plain.Retrieval(reason, query, tuple([known(d, NOT_READ) for d in digests]))
            panels[place] = (*panels.get(place, ()), group)
        return panels

    def _load(self, digests: set[str]) -> None:
        kept, missing = self.passages, []
        while len(kept) > PASSAGES_KEPT:
            kept.popitem(last=False)
        for digest in digests:
            kept.move_to_end(digest) if digest in kept else missing.append(digest)
        missing.sort()
        for start in range(0, len(missing), MOST_PARAMETERS):
            kept.update(_fetch(missing[start : start + MOST_PARAMETERS]))


def _fetch(digests: list[str]) -> Iterable[tuple[str, plain.Passage]]:
    """In SQL and with one parse, since the ORM would take twice as long as all the rest."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT digest, title, CAST(sentences AS text), CAST(source AS text), "
            f"CAST(fields AS text) FROM {Passage._meta.db_table} "
            f"WHERE digest IN ({', '.join(['%s'] * len(digests))})",
            digests,
        )
        rows = cursor.fetchall()
    objects = (
        f'{{"title":{json.dumps(title)},"sentences":{sentences},"source":{source},"fields":{fields}}}'
        for _, title, sentences, source, fields in rows
    )
    passages = _PASSAGES.validate_json(f"[{','.join(objects)}]")
    return zip([row[0] for row in rows], passages, strict=True)

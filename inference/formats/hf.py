"""A folder that `datasets.load_dataset` opens: Parquet splits, and a card that lists them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from inference.dialogue import Dialogue, Role, Seat, Turn
from inference.formats.card import Card
from inference.formats.export import SPLITS, Export
from inference.formats.records import encode
from inference.formats.turns import particulars

GROUP = 100  # Dialogues.
GROUPS_A_FILE = 50  # A writer holds every group's footer until its file is closed.


def _rows(**fields: Any) -> Any:
    return pa.list_(pa.struct(list(fields.items())))


_TEXT, _TEXTS, _NUMBER, _FLAG = pa.string(), pa.list_(pa.string()), pa.int64(), pa.bool_()
_TIME = pa.timestamp("us", "UTC")
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("id", "system", "cohort", "ending", "topic", "corpus"), _TEXT),
        "started_at": _TIME,
        "turns": _rows(
            role=_TEXT,
            speaker=_TEXT,
            model=_TEXT,
            stand_in=_FLAG,
            text=_TEXT,
            title=_TEXT,
            sentence=_TEXT,
            passage_index=_NUMBER,
            sentence_index=_NUMBER,
            passages=_rows(reason=_TEXT, title=_TEXT, sentences=_TEXTS, url=_TEXT),
            flags=_TEXTS,
            sent_at=_TIME,
        ),
        "ratings": _rows(
            rater=_TEXT, measure=_TEXT, score=_NUMBER, turn=_NUMBER, third_party=_FLAG
        ),
        "seats": _rows(
            role=_TEXT, name=_TEXT, flags=_TEXTS, consent=_TEXT, may_release=_FLAG, answers=_TEXT
        ),
    }
)


def write(dialogues: Iterable[Dialogue], out: Path, export: Export) -> None:
    card = Card(export)
    waiting: dict[str, list[dict[str, Any]]] = defaultdict(list)
    writers: dict[str, Any] = {}
    groups: Counter[str] = Counter()

    def flush(split: str) -> None:
        file, group = divmod(groups[split], GROUPS_A_FILE)
        if not group:
            if split in writers:
                writers[split].close()
            name = out / f"{split}-{file:05}.parquet"
            writers[split] = pq.ParquetWriter(name, SCHEMA, compression="zstd")
        writers[split].write_table(pa.Table.from_pylist(waiting.pop(split), SCHEMA))
        groups[split] += 1

    try:
        for dialogue in dialogues:
            waiting[split := card.count(dialogue)].append(_row(dialogue))
            if len(waiting[split]) == GROUP:
                flush(split)
        for name in list(waiting):
            flush(name)
    finally:
        for writer in writers.values():
            writer.close()
    # `datasets` refuses a split with no rows.
    listed = [{"split": name, "path": f"{name}-*.parquet"} for name in SPLITS if name in writers]
    card.write(out, configs=[{"config_name": "default", "data_files": listed}])


def _row(dialogue: Dialogue) -> dict[str, Any]:
    seats, roles = dialogue.seats, dialogue.roles
    return particulars(dialogue) | {
        "topic": dialogue.topic,
        "corpus": dialogue.corpus,
        "started_at": dialogue.started_at,
        "turns": [_turn(turn, seats[turn.seat], roles[turn.seat]) for turn in dialogue.turns],
        "ratings": [
            (one.rater, one.measure, one.score, one.turn, dialogue.by_third_party(one))
            for one in dialogue.ratings
        ],
        "seats": [
            (role, one.name, one.flags, one.consent, one.may_release, encode(one.answers).decode())
            for role, one in zip(roles, seats, strict=True)
        ],
    }


def _turn(turn: Turn, seat: Seat, role: Role) -> tuple[Any, ...]:
    """In the order of the schema. Arrow takes tuples faster than dicts."""
    pick, picked = turn.pick, turn.picked
    chosen: tuple[Any, ...] = (None,) * 4
    if pick and picked:
        chosen = picked[0].title, picked[1], pick.passage, pick.sentence
    passages = [
        (group.reason, passage.title, passage.sentences, passage.source.url)
        for group in turn.panel
        for passage in group.passages
    ]
    speaker = role, seat.name, seat.model, seat.stand_in
    return *speaker, turn.text, *chosen, passages, turn.flags, turn.sent_at

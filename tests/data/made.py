"""Small dialogues written for the tests, and ways to get them in and out."""

import csv
import json
from datetime import UTC, datetime, timedelta

from inference import formats
from inference.dialogue import Dialogue, Passage, Pick, Rating, Retrieval, Seat, Source, Turn
from inference.formats.export import Export
from wizard_app.studies import lifecycle
from wizardlab.exchange import exporting, importing
from wizardlab.exchange.selecting import Selection

BEGAN = datetime(2030, 1, 1, tzinfo=UTC)
AWKWARD = (
    "=1+1",
    "Crème brûlée, 寿司 😀",
    'a "quoted"; word',
    "two\nlines",
    "'=odd",
    "x\u2028y",
    "-5",
)


def passage(title):
    sentences = (f"{title} comes first.", f"{title} comes second.")
    return Passage(title, sentences, Source(f"id-{title}", "", ((0, 0), (1, 0))))


def dialogue(number, *, length=6, topic=None, texts=None, **fields):
    """Odd numbers have a model Wizard. In every third, the Wizard speaks first."""
    topic = topic or f"Topic {number % 7}"
    texts = texts or [f"Message {place} of {number}" for place in range(length)]
    wizard = Seat("wizard", "model", "robot") if number % 2 else Seat("wizard", "person", "w")
    turns = []
    for place, text in enumerate(texts):
        seat, panel = (place + (number % 3 == 0)) % 2, ()
        if seat:
            found = [passage(f"Hit {number}.{place}.{rank}") for rank in range(3)]
            panel = (
                Retrieval("topic", topic, (passage(topic),)),
                *[Retrieval("apprentice", texts[place - 1], (found[0],))] * (place > 0),
                *[Retrieval("wizard", texts[max(place - 2, 0)], (found[1],))] * (place > 1),
                Retrieval("filler", topic, (found[2],)),
            )
        pick = Pick((number + place + 1) % len(panel), 1) if seat and place != 3 else None
        turns.append(Turn(seat, text, BEGAN, panel, pick, {"reply_ms": 1000 * place}))
    defaults = {
        "study": "made",
        "ending": "completed",
        "started_at": BEGAN + timedelta(days=number),
        "ratings": (Rating("a", "engagement", number % 5 + 1),),
        "system": wizard.model or "human",
    }
    seats = Seat("apprentice", "person", "a"), wizard
    return Dialogue(
        f"d{number}",
        seats,
        tuple(turns),
        topic=topic,
        topic_passage=passage(topic),
        **defaults | fields,
    )


def written(kind, dialogues, folder, **options):
    formats.write(kind, dialogues, folder / kind, Export(**options))
    return folder / kind


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def said(dialogues):
    return sorted([turn.text for turn in one.turns] for one in dialogues)


def bring(name, *paths, kind=None, progress=lambda *_: None):
    notes = importing.import_files(name, paths, kind, by="test", progress=progress)
    return lifecycle.named(name), "\n".join(notes)


def take(study, out, kind="jsonl", *, progress=lambda *_: None, **options):
    """The export's path, and what the researcher is told."""
    order = exporting.Order(format=kind, selection=Selection(**options), **options)
    notes = exporting.export(study, order, out / kind, by="test", progress=progress)
    return out / kind, "\n".join(notes)


def taken(study, out, **options):
    return list(formats.read(take(study, out, **options)[0]))


def everything_in(path):
    """All the text of an export, whatever its format."""
    import pyarrow.parquet

    return "\n".join(
        str(pyarrow.parquet.read_table(file).to_pylist())
        if file.suffix == ".parquet"
        else file.read_text()
        for file in (sorted(path.iterdir()) if path.is_dir() else [path])
    )

"""KILT: a line for each Wizard turn, with the place of its sentence in the source."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from inference.dialogue import Dialogue, Turn
from inference.formats.export import Export
from inference.formats.records import encode, write_lines
from inference.formats.turns import alternating
from inference.formats.turns import without_wizard as unfit

__all__ = ["unfit", "write"]


def write(dialogues: Iterable[Dialogue], out: Path, export: Export) -> None:
    write_lines(out, (encode(row) for one in dialogues for row in _rows(one, export.split(one))))


def _rows(dialogue: Dialogue, split: str) -> Iterator[dict[str, Any]]:
    earlier: list[str] = []
    models: list[str | None] = []
    for said in alternating(dialogue):
        if said.role == "wizard":
            yield {
                "id": f"{dialogue.id}_{said.number}",
                "input": "\n".join(earlier) if earlier else dialogue.topic,
                "output": [{"answer": said.turn.text, "provenance": _provenance(said.turn)}],
                "meta": {
                    "dialogue": dialogue.id,
                    "topic": dialogue.topic,
                    "split": split,
                    "cohort": dialogue.cohort,
                    "corpus": dialogue.corpus,
                    "model": said.seat.model,
                    "stand_in": said.seat.stand_in,
                    "input_models": list(models),
                },
            }
        earlier.append(" ".join(said.turn.text.splitlines()))
        models.append(said.seat.model)


def _provenance(turn: Turn) -> list[dict[str, Any]]:
    if turn.pick is None or turn.picked is None:
        return []
    passage, sentence = turn.picked
    source = passage.source
    place = {}
    if turn.pick.sentence < len(source.offsets):
        paragraph, start = source.offsets[turn.pick.sentence]
        place = {
            "start_paragraph_id": paragraph + 1,  # In KILT, paragraph 0 is the title.
            "start_character": start,
            "end_paragraph_id": paragraph + 1,
            "end_character": start + len(sentence),
        }
    meta = {"sentence": sentence, "url": source.url}
    return [
        {"wikipedia_id": source.id or passage.title, "title": passage.title, **place, "meta": meta}
    ]

"""ParlAI's Conversations: a dialogue a line, with its turns in pairs."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from inference.dialogue import Dialogue, Rating, Turn
from inference.formats.export import Export
from inference.formats.records import encode, records, write_lines
from inference.formats.turns import (
    ROLES,
    Cast,
    Said,
    alternating,
    from_particulars,
    grounding,
    label,
    particulars,
)
from inference.formats.turns import without_turns as unfit
from inference.formats.wow_reader import NO_PASSAGE

__all__ = ["read", "unfit", "write"]

CONTEXT = "context"  # A reserved speaker.
SILENCE = "__SILENCE__"  # ParlAI's stand-in for a turn that nobody took.


def write(dialogues: Iterable[Dialogue], out: Path, export: Export) -> None:
    write_lines(out, (encode(_line(dialogue, export)) for dialogue in dialogues))


def _line(dialogue: Dialogue, export: Export) -> dict[str, Any]:
    acts = list(map(_act, alternating(dialogue)))
    kept = dialogue.extra.get("parlai")
    return {
        CONTEXT: [{"id": CONTEXT, "text": dialogue.topic}] if dialogue.topic else [],
        **(kept if isinstance(kept, dict) else {}),
        "dialog": [acts[start : start + 2] for start in range(0, len(acts), 2)],
        **particulars(dialogue),
        "topic": dialogue.topic,
        "split": export.split(dialogue),
        "wizardlab_ratings": [rating for rating in dialogue.ratings if rating.turn is None],
    }


def _act(said: Said) -> dict[str, Any]:
    act = {"id": said.role.title(), "text": said.turn.text, "speaker": said.seat.name}
    if picked := said.turn.picked:
        act |= {"title": picked[0].title, "checked_sentence": picked[1]}
    return act | label(said.seat)


class _Act(BaseModel, extra="allow", coerce_numbers_to_str=True):
    id: str | None = None
    text: str
    speaker: str | None = None
    title: str | None = None
    checked_sentence: str | None = None
    model: str | None = None
    stand_in: bool = False


class _Line(BaseModel, extra="allow"):
    dialog: list[list[_Act] | _Act]
    topic: str | None = None
    wizardlab_ratings: tuple[Rating, ...] = ()


def read(path: Path) -> Iterator[tuple[str, Dialogue]]:
    for place, line in records(path, _Line):
        acts = [act for one in line.dialog for act in (one if isinstance(one, list) else [one])]
        cast, turns, kept = Cast(), list[Turn](), dict(line.model_extra or {})
        if within := [act.model_dump(exclude_unset=True) for act in acts if act.id == CONTEXT]:
            before = kept.get(CONTEXT)
            kept[CONTEXT] = [
                *(before if isinstance(before, list) else filter(None, [before])),
                *within,
            ]
        for number, act in enumerate(act for act in acts if act.id != CONTEXT):
            if act.text == SILENCE:
                continue
            name = act.id or f"speaker {number % 2 + 1}"
            seat = cast.seat(act.speaker or name, ROLES.get(name.lower()), act.model, act.stand_in)
            sentence = None if act.checked_sentence == NO_PASSAGE else act.checked_sentence
            panel, pick = grounding(act.title, sentence)
            turns.append(Turn(seat, act.text, None, panel, pick, extra=act.model_extra or {}))
        yield (
            place,
            Dialogue(
                **from_particulars(kept),
                seats=cast.seats,
                turns=tuple(turns),
                topic=line.topic or "",
                ratings=line.wizardlab_ratings,
                extra={"parlai": kept},
            ),
        )

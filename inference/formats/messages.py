"""Chat fine-tuning rows, a dialogue each.

Strict chat templates want the user first and the roles in turn, so the knowledge for a reply
stands in front of the user's message. `replies` says what was put there, and who replied.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from inference.dialogue import Dialogue, Turn, passages_of
from inference.formats.export import Export, Knowledge
from inference.formats.records import encode, records, write_lines
from inference.formats.turns import Cast, alternating, from_particulars, grounding, particulars
from inference.formats.turns import without_wizard as unfit

__all__ = ["read", "unfit", "write"]

INSTRUCTION = "You are a knowledgeable partner in a friendly conversation."
WITH_KNOWLEDGE = " Base your replies on the knowledge given, in your own words."
BEGIN = "(You speak first.)"


def write(dialogues: Iterable[Dialogue], out: Path, export: Export) -> None:
    write_lines(out, (encode(_row(dialogue, export)) for dialogue in dialogues))


def _knowledge(turn: Turn, wanted: Knowledge) -> str:
    lines = []
    if wanted == "panel":
        lines = [f"{one.title}: {' '.join(one.sentences)}" for one in passages_of(turn.panel)]
    elif wanted == "picked" and (picked := turn.picked):
        lines = [f"{picked[0].title}: {picked[1]}"]
    return "\n".join(["<knowledge>", *lines, "</knowledge>\n"]) if lines else ""


def _row(dialogue: Dialogue, export: Export) -> dict[str, Any]:
    messages, replies, heard = [], [], None
    for said in alternating(dialogue):
        if said.role == "apprentice":
            heard = said
            continue
        added = _knowledge(said.turn, export.knowledge) + ("" if heard else BEGIN)
        messages += [
            {"role": "user", "content": added + (heard.turn.text if heard else "")},
            {"role": "assistant", "content": said.turn.text},
        ]
        passage, sentence = said.turn.picked or (None, "")
        # No nulls: `datasets` takes each column's type from the first rows.
        replies.append(
            {
                "model": said.seat.model or "",
                "stand_in": said.seat.stand_in,
                "title": passage.title if passage else "",
                "sentence": sentence,
                "added_characters": len(added),
                "user_model": (heard and heard.seat.model) or "",
            }
        )
        heard = None
    instruction = INSTRUCTION + WITH_KNOWLEDGE * (export.knowledge != "none")
    instruction += f" The topic is {dialogue.topic}." * bool(dialogue.topic)
    return {
        "messages": [
            {"role": "system", "content": str(dialogue.extra.get("instruction", instruction))},
            *messages,
        ],
        "replies": replies,
        "unanswered": heard.turn.text if heard else "",
        **particulars(dialogue),
        "ending": dialogue.ending or "",
        "topic": dialogue.topic,
        "split": export.split(dialogue),
    }


class _Part(BaseModel):
    text: str


class _Message(BaseModel, extra="allow"):
    role: str = Field(validation_alias=AliasChoices("role", "from"))
    content: str | list[_Part] | None = Field(validation_alias=AliasChoices("content", "value"))

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content)
        return self.content or ""


class _Reply(BaseModel):
    model: str = ""
    stand_in: bool = False
    title: str = ""
    sentence: str = ""
    added_characters: int = Field(0, ge=0)
    user_model: str = ""


class _Row(BaseModel, extra="allow"):
    messages: list[_Message] = Field(validation_alias=AliasChoices("messages", "conversations"))
    replies: list[_Reply] = []
    unanswered: str = ""
    topic: str | None = None


def read(path: Path) -> Iterator[tuple[str, Dialogue]]:
    for place, row in records(path, _Row):
        yield place, _dialogue(row)


def _dialogue(row: _Row) -> Dialogue:
    cast, turns, instructions, replied = Cast(), list[Turn](), [], 0
    for message in row.messages:
        role, text, extra = message.role.strip().lower(), message.text, message.model_extra or {}
        reply = row.replies[replied] if replied < len(row.replies) else _Reply()
        if role in ("system", "developer"):
            instructions.append(text)
        elif role in ("user", "human"):
            if not (text[: reply.added_characters].endswith(BEGIN) and not turns):
                seat = cast.seat(role, "apprentice", reply.user_model)
                turns.append(Turn(seat, text[reply.added_characters :], extra=extra))
        else:
            seat = cast.seat(role, None, reply.model, reply.stand_in)
            panel, pick = grounding(reply.title, reply.sentence)
            turns.append(Turn(seat, text, None, panel, pick, extra=extra))
            replied += 1
    if row.unanswered:
        user = row.replies[-1].user_model if row.replies else None
        turns.append(Turn(cast.seat("user", "apprentice", user), row.unanswered))
    kept = dict(row.model_extra or {})
    fields = from_particulars(kept)
    if not row.replies and (given := fields.pop("system")):  # Elsewhere the key is the prompt.
        instructions.insert(0, given)
    if instructions and not row.replies:
        kept["instruction"] = "\n".join(instructions)
    extra = {key: value for key, value in kept.items() if key not in fields}
    return Dialogue(
        **fields, seats=cast.seats, turns=tuple(turns), topic=row.topic or "", extra=extra
    )

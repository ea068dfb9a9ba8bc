"""What the API takes and gives. A dialogue is a line of the format `jsonl`."""

from datetime import datetime

from ninja import Schema
from pydantic import BaseModel, Field

from inference.dialogue import Participant
from inference.formats.jsonl import Line
from wizardlab.exchange.selecting import Selection


class Paging(BaseModel):
    limit: int = Field(20, ge=1, le=100)
    after: str = Field("", max_length=200, description="The `next` of the page before.")


class Filters(Selection, frozen=True):
    unmasked: bool = Field(False, description="Keep contact details in the text. This is logged.")


class StudyOut(Schema):
    id: int
    name: str
    kind: str
    state: str
    corpus: str
    created_at: datetime


class StudyDetail(StudyOut):
    dialogues: int = Field(description="How many the filters choose.")
    left_out: dict[str, int] = Field(description="How many they leave out, by reason.")


class DialoguePage(BaseModel):
    items: list[Line]
    next: str | None


class ParticipantPage(BaseModel):
    items: list[Participant]
    next: str | None

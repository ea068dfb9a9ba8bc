"""What a browser may send, and the function that each command calls."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field, TypeAdapter

from inference.dialogue import Pick
from wizard_app.chat import lobby, rating, search, turns
from wizard_app.refusals import Refused

Count = Annotated[int, Field(ge=0, lt=2**31)]


class Signal(BaseModel):
    """Changes nothing, and is not acknowledged."""

    type: Literal["alive", "sync", "typing"]


class Command(BaseModel):
    """Is sent again until it is acknowledged or refused."""

    key: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]

    def perform(self, visit_id: UUID) -> Refused | None:
        raise NotImplementedError


class Ready(Command):
    type: Literal["ready"]

    def perform(self, visit_id: UUID) -> None:
        lobby.confirm(visit_id=visit_id)
        lobby.match_for(visit_id)


class Leave(Command):
    type: Literal["leave"]
    dialogue: UUID | None = None
    report: Annotated[str, Field(max_length=2000)] | None = None

    def perform(self, visit_id: UUID) -> None:
        turns.leave(visit_id=visit_id, dialogue_id=self.dialogue, key=self.key, report=self.report)


class InDialogue(Command):
    dialogue: UUID


class Topic(InDialogue):
    type: Literal["topic"]
    title: str

    def perform(self, visit_id: UUID) -> None:
        turns.choose_topic(
            visit_id=visit_id, dialogue_id=self.dialogue, key=self.key, title=self.title
        )


class Say(InDialogue):
    type: Literal["say"]
    number: Count
    text: str
    pick: Pick | None = None
    timings: dict[Literal["typing_ms", "pick_ms", "pasted_characters"], Count] = {}

    def perform(self, visit_id: UUID) -> Refused | None:
        return turns.say(
            visit_id=visit_id,
            dialogue_id=self.dialogue,
            key=self.key,
            number=self.number,
            text=self.text,
            pick=self.pick,
            timings={str(name): value for name, value in self.timings.items()},
        )


class Search(InDialogue):
    type: Literal["search"]
    number: Count
    query: Annotated[str, Field(max_length=200)]

    def perform(self, visit_id: UUID) -> None:
        search.search(
            visit_id=visit_id,
            dialogue_id=self.dialogue,
            key=self.key,
            number=self.number,
            query=self.query,
        )


class Finish(InDialogue):
    type: Literal["finish"]

    def perform(self, visit_id: UUID) -> None:
        turns.finish(visit_id=visit_id, dialogue_id=self.dialogue, key=self.key)
        lobby.match_for(visit_id)


class Rate(InDialogue):
    type: Literal["rate"]
    scores: dict[str, Annotated[int, Field(strict=True)]] | None

    def perform(self, visit_id: UUID) -> None:
        rating.rate(visit_id=visit_id, dialogue_id=self.dialogue, scores=self.scores)


FRAMES: TypeAdapter[Signal | Command] = TypeAdapter(
    Annotated[
        Signal | Ready | Leave | Topic | Say | Search | Finish | Rate, Field(discriminator="type")
    ]
)

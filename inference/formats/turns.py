"""What the formats share in laying turns out, and in making them from a file."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from inference.dialogue import Dialogue, Panel, Passage, Pick, Retrieval, Role, Seat, Turn

ROLES: dict[str, Role] = {
    **dict.fromkeys(("apprentice", "user", "human_evaluator"), "apprentice"),
    **dict.fromkeys(("wizard", "assistant", "bot", "gpt"), "wizard"),
}
NO_WIZARD_TURN = "in which the Wizard never spoke"


@dataclass(frozen=True, slots=True)
class Said:
    """All that one role said before the other spoke. `number` is its first turn's index."""

    number: int
    role: Role
    seat: Seat
    turn: Turn


def alternating(dialogue: Dialogue, joint: str = "\n") -> list[Said]:
    """Only imported dialogues have runs to join. A run with a model's turn is the model's."""
    roles = dialogue.roles
    said: list[Said] = []
    for number, turn in enumerate(dialogue.turns):
        role, seat = roles[turn.seat], dialogue.seats[turn.seat]
        if said and said[-1].role == role:
            last = said.pop()
            grounded = turn if turn.pick and not last.turn.pick else last.turn
            turn = replace(grounded, text=last.turn.text + joint + turn.text)
            number, seat = last.number, seat if seat.model else last.seat
        said.append(Said(number, role, seat, turn))
    return said


def without_turns(dialogue: Dialogue) -> str | None:
    return None if dialogue.turns else "in which nobody spoke"


def without_wizard(dialogue: Dialogue) -> str | None:
    roles = dialogue.roles
    return None if any(roles[t.seat] == "wizard" for t in dialogue.turns) else NO_WIZARD_TURN


def label(seat: Seat) -> dict[str, Any]:
    """The keys that mark a model's turn, in formats where other turns have none."""
    if not seat.model:
        return {}
    return {"model": seat.model, **({"stand_in": True} if seat.stand_in else {})}


def particulars(dialogue: Dialogue) -> dict[str, Any]:
    return {
        "id": dialogue.id,
        "system": dialogue.system,
        "cohort": dialogue.cohort,
        "ending": dialogue.ending,
    }


def from_particulars(given: dict[str, Any]) -> dict[str, Any]:
    """Fields of a Dialogue. Other tools use these names too, so an odd value is passed over."""
    name, system, ending = given.get("id"), given.get("system"), given.get("ending", "completed")
    return {
        "id": str(name) if isinstance(name, str | int) else "",
        "system": system if isinstance(system, str) else "",
        "cohort": given["cohort"] if given.get("cohort") in ("simulated", "demo") else "real",
        "ending": ending if isinstance(ending, str | None) else "completed",
    }


def grounding(title: str | None, sentence: str | None) -> tuple[Panel, Pick | None]:
    """For a format that keeps the picked sentence and not the panel."""
    if not sentence:
        return (), None
    return (Retrieval("search", "", (Passage(title or "", (sentence,)),)),), Pick(0, 0)


class Cast:
    """The seats of a dialogue that is being read."""

    def __init__(self) -> None:
        self._places: dict[tuple[Role | None, str, bool, bool], int] = {}

    def seat(
        self, name: str, role: Role | None = None, model: str | None = None, stand_in: bool = False
    ) -> int:
        key = role or ROLES.get(name.lower()), model or name, bool(model), stand_in
        return self._places.setdefault(key, len(self._places))

    @property
    def seats(self) -> tuple[Seat, ...]:
        kinds: dict[bool, Literal["model", "imported"]] = {True: "model", False: "imported"}
        return tuple(
            Seat(role, kinds[model], name, stand_in=stand_in)
            for role, name, model, stand_in in self._places
        )

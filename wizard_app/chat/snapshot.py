"""The whole of what a visit's page shows. A browser that is behind catches up with this."""

from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from wizard_app import rows
from wizard_app.chat import passages, visible
from wizard_app.chat.dialogues import other
from wizard_app.chat.models import Dialogue, Ending, Seat, State, Turn, turns_of
from wizard_app.crowd import limits, visits
from wizard_app.crowd.models import Role, Step

_seat = rows.Select(Seat, "id")
_dialogue_row = rows.Select(Dialogue, "id")


@dataclass(frozen=True)
class Snapshot:
    frame: visible.Json
    language: str
    partner: UUID | None  # For the typing indicator. It stays on the server.


def snapshot(visit_id: UUID) -> Snapshot:
    visit = visits.get(visit_id)
    frame: visible.Json = {
        "type": "state",
        "now": visible.milliseconds(timezone.now()),
        "version": visit.version,
        "step": visit.step,
        "since": visible.milliseconds(visit.step_at),
        "deadline": visible.milliseconds(visit.deadline),
        "starts": visible.milliseconds(limits.coming_start(visit.study.config)),
        "asked": visit.asked_at is not None,
        "dialogue": None,
    }
    partner = None
    if visit.seat_id:
        seat = _seat.one(visit.seat_id)
        seat.dialogue = _dialogue_row.one(seat.dialogue_id)
        seat.dialogue.study = visit.study
        if seat.left_at_turn is not None:  # What the stand-in did is not theirs to see.
            seat.dialogue.turn_count, seat.dialogue.state = seat.left_at_turn, State.ENDED
            seat.dialogue.ending, seat.dialogue.ended_by = Ending.LEFT, seat.role
        frame["dialogue"] = _dialogue(seat.dialogue, seat.role)
        if visit.step == Step.DIALOGUE:
            partner = seat.dialogue.seated[other(seat.role)].visit_id
    return Snapshot(frame, visit.study.config.language, partner)


def _dialogue(dialogue: Dialogue, role: str) -> visible.Json:
    # A turn stored since the dialogue's row was read belongs to a later event.
    turns = turns_of(dialogue.pk)[: dialogue.turn_count]
    apprentice = dialogue.seated[Role.APPRENTICE].pk
    speakers = [Role.APPRENTICE if turn.seat_id == apprentice else Role.WIZARD for turn in turns]
    picked = _picked(dialogue, turns) if role == Role.WIZARD else {}
    shown = {
        "id": str(dialogue.pk),
        "number": dialogue.heard.get(role, 0),
        "role": role,
        "min_turns": dialogue.min_turns,
        "turns": [
            visible.turn(t.text, speakers[t.number], role, picked.get(t.number)) for t in turns
        ],
        **visible.status(dialogue, role),
    }
    if role == dialogue.speaker == Role.WIZARD and dialogue.state == State.WRITING:
        shown["panel"] = visible.panel(passages.current_panel(dialogue))
    return shown


def _picked(dialogue: Dialogue, turns: list[Turn]) -> dict[int, tuple[str, str]]:
    """The title and the sentence behind each turn that has a pick."""
    if not turns:
        return {}
    panels: dict[int | None, list[str]] = {}
    for number, digests in dialogue.retrievals.values_list("shown_for", "passages"):
        panels.setdefault(number, []).extend(digests)
    picks = {
        turn.number: (panels[turn.number][turn.pick_passage], turn.pick_sentence)
        for turn in turns
        if turn.pick_passage is not None and turn.pick_sentence is not None
    }
    loaded = passages.load(digest for digest, _ in picks.values())
    return {n: (loaded[d].title, loaded[d].sentences[s]) for n, (d, s) in picks.items()}

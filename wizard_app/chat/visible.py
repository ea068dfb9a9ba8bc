"""What each role may know of a dialogue. Whatever reaches a browser is built here."""

from datetime import datetime
from typing import Any

from inference.dialogue import Panel
from inference.text import keywords
from wizard_app.chat.models import DROPOUTS, PERSON_STATES, Dialogue, Ending, State
from wizard_app.crowd.models import Role

Json = dict[str, Any]


def milliseconds(moment: datetime | None) -> int | None:
    return round(moment.timestamp() * 1000) if moment else None


def status(dialogue: Dialogue, role: str) -> Json:
    """However the partner's turn is being made, it is only ever `wait`, with no deadline."""
    mine = dialogue.speaker == role
    if dialogue.state == State.ENDED:
        phase = "ended"
    else:
        phases = {State.CHOOSING: "choose", State.WRITING: "write", State.RETRIEVING: "prepare"}
        phase = phases.get(State(dialogue.state), "wait") if mine else "wait"
    timed = mine and dialogue.state in PERSON_STATES
    return {
        "phase": phase,
        "topic": dialogue.topic,
        "offered": dialogue.offered_topics if phase == "choose" else [],
        "deadline": milliseconds(dialogue.deadline) if timed else None,
        "can_finish": dialogue.may_finish(role) and phase != "ended",
        "notices": [notice["text"] for notice in dialogue.extra.get("notices", [])],
        "ending": ending(dialogue, role),
        "panel": [],
    }


def ending(dialogue: Dialogue, role: str) -> str:
    if dialogue.ending in ("", Ending.COMPLETED) or dialogue.ended_by == role:
        return dialogue.ending
    if dialogue.study.config.blind:  # Only people leave, and it is mostly models that fail.
        return "interrupted"
    return "partner_left" if dialogue.ending in (*DROPOUTS, Ending.REPORTED) else dialogue.ending


def turn(text: str, speaker: str, role: str, picked: tuple[str, str] | None) -> Json:
    shown = {"mine": speaker == role, "text": text}
    return {**shown, "picked": picked} if speaker == role == Role.WIZARD else shown


def panel(groups: Panel) -> list[Json]:
    return [
        {
            "reason": group.reason,
            "query": group.query,
            "marks": sorted(keywords(group.query)),
            "passages": [{"title": p.title, "sentences": p.sentences} for p in group.passages],
        }
        for group in groups
    ]

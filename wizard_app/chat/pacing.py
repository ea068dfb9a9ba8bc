"""Holding a model's reply for as long as a person would take, with their signs of typing."""

import random
from datetime import timedelta

from django.utils import timezone

from wizard_app.chat.models import Dialogue, Turn
from wizard_app.crowd.models import Cohort, Role
from wizard_app.notices import publish

RECENT = 200
ALIKE = 10
# Until people have written enough in the study: time to read the panel, and to type.
READING_SECONDS = 12
CHARACTERS_A_SECOND = 4


def plan(dialogue: Dialogue, text: str) -> dict[str, float]:
    """When the typing starts and the reply is sent, as a person did for one about as long."""
    theirs = Turn.objects.filter(
        dialogue__study=dialogue.study_id,
        dialogue__cohort=dialogue.cohort,
        seat__role=Role.WIZARD,
        seat__visit__isnull=False,
    )
    recent = list(theirs.order_by("-pk").values_list("text", "timings")[:RECENT])
    reading, typing = READING_SECONDS * 1.0, len(text) / CHARACTERS_A_SECOND
    if len(recent) >= ALIKE:
        recent.sort(key=lambda turn: abs(len(turn[0]) - len(text)))
        timings = random.choice(recent[:ALIKE])[1]
        whole = timings.get("reply_ms", 0) / 1000
        typing = min(whole, timings.get("typing_ms", 0) / 1000)
        reading = whole - typing
    elif dialogue.cohort == Cohort.SIMULATED:
        reading = typing = 0
    stretch = random.lognormvariate(0, 0.2)
    began = dialogue.state_at.timestamp()
    longest = 0.9 * dialogue.study.config.wizard_seconds
    return {
        "typing_at": began + min(reading * stretch, longest),
        "send_at": began + min((reading + typing) * stretch, longest),
    }


def hold(dialogue: Dialogue) -> bool:
    """True while the reply is not due. The sweeper comes back at the deadline that this sets."""
    now, times = timezone.now(), dialogue.pending["held"]
    if now.timestamp() >= times["send_at"]:
        return False
    wait = times["typing_at"] - now.timestamp()
    if wait <= 0:
        show_typing(dialogue)
        wait = 1.5 + random.expovariate(1.5)
    dialogue.deadline = now + timedelta(seconds=min(wait, times["send_at"] - now.timestamp()))
    dialogue.save(update_fields=["state", "pending", "deadline"])
    return True


def show_typing(dialogue: Dialogue) -> None:
    if apprentice := dialogue.seated[Role.APPRENTICE].visit_id:
        publish(apprentice, {"type": "typing"}, committed=True)

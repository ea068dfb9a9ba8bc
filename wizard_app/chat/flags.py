"""Storing what the quality checks find."""

from collections.abc import Iterable

from wizard_app import rows
from wizard_app.chat import guards
from wizard_app.chat.models import Dialogue, Flag, Seat, Turn
from wizard_app.crowd import quality
from wizard_app.crowd.models import Role


def add(seat: Seat, findings: Iterable[quality.Finding], turn: Turn | None = None) -> None:
    for kind, evidence in findings:
        rows.insert(Flag(seat=seat, turn=turn, kind=kind, evidence=evidence))


def review(dialogue: Dialogue, turns: list[Turn]) -> None:
    """The checks that need all of a person's messages."""
    loose = Flag.objects.filter(seat__dialogue=dialogue, kind=guards.OVERLAP)
    unrelated = set(loose.values_list("turn", flat=True))
    for seat in dialogue.seats.exclude(visit=None):
        messages, since = [], dialogue.started_at
        for turn in (turn for turn in turns if turn.seat_id == seat.pk and turn.sent_at):
            assert turn.sent_at
            grounded = turn.pick_passage is not None and turn.pk not in unrelated
            seconds = (turn.sent_at - since).total_seconds()
            messages.append(quality.Message(turn.text, seconds, grounded))
            since = turn.sent_at
        add(seat, quality.of_speaker(messages, wizard=seat.role == Role.WIZARD))

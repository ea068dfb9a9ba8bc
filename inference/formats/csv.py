"""A folder of tables for spreadsheets and statistics packages."""

from collections.abc import Iterable
from pathlib import Path

from inference.dialogue import Dialogue, Turn
from inference.formats.csv_reader import TIMINGS, beside, files, read
from inference.formats.export import Export
from inference.formats.tables import table

__all__ = ["beside", "files", "read", "write"]

DIALOGUES = (
    *("dialogue", "study", "cohort", "system", "topic", "split", "corpus", "apprentice", "wizard"),
    *("stand_in", "turns", "ending", "ended_by", "started_at", "ended_at"),
    *("apprentice_verdict", "wizard_verdict", "apprentice_flags", "wizard_flags", "may_release"),
)
TURNS = (
    *("dialogue", "turn", "role", "speaker", "model", "stand_in", "text", "title", "sentence"),
    *("url", "panel_position", "flags", "sent_at", *TIMINGS),
)
RATINGS = ("dialogue", "system", "rater", "measure", "score", "turn", "third_party")
COMPARISONS = ("dialogue", "system", "rater", "measure", "other", "result")
PARTICIPANTS = ("participant", "cohort", "outcome", "consent", "may_release")


def write(dialogues: Iterable[Dialogue], out: Path, export: Export) -> None:
    with (
        table(out / "dialogues.csv", DIALOGUES) as add_dialogue,
        table(out / "turns.csv", TURNS) as add_turn,
        table(out / "ratings.csv", RATINGS) as add_rating,
        table(out / "comparisons.csv", COMPARISONS) as add_comparison,
    ):
        for dialogue in dialogues:
            add_dialogue(_dialogue(dialogue, export.split(dialogue)))
            roles, which = dialogue.roles, (dialogue.id, dialogue.system)
            for number, turn in enumerate(dialogue.turns):
                seat = dialogue.seats[turn.seat]
                speaker = roles[turn.seat], seat.name, seat.model, seat.stand_in
                add_turn((dialogue.id, number, *speaker, *_turn(turn)))
            for rating in dialogue.ratings:
                score = rating.rater, rating.measure, rating.score, rating.turn
                add_rating((*which, *score, dialogue.by_third_party(rating)))
            for one in dialogue.comparisons:
                add_comparison((*which, one.rater, one.measure, one.other, one.result))
    _participants(out / "participants.csv", export)


def _dialogue(one: Dialogue, split: str) -> tuple[object, ...]:
    seated = list(zip(one.roles, one.seats, strict=True))
    first = [next((s for r, s in seated if r == role), None) for role in ("apprentice", "wizard")]
    asked = [seat.may_release for seat in one.seats if seat.may_release is not None]
    return (
        *(one.id, one.study, one.cohort, one.system, one.topic, split, one.corpus),
        *(seat and seat.name for seat in first),
        next((seat.name for seat in one.seats if seat.stand_in), None),
        *(len(one.turns), one.ending or "running", one.ended_by, one.started_at, one.ended_at),
        *(seat and seat.verdict for seat in first),
        *(seat and " ".join(seat.flags) for seat in first),
        all(asked) if asked else None,
    )


def _turn(turn: Turn) -> tuple[object, ...]:
    chosen: tuple[object, ...] = (None,) * 4
    if turn.pick and (picked := turn.picked):
        chosen = picked[0].title, picked[1], picked[0].source.url, turn.pick.passage + 1
    return turn.text, *chosen, " ".join(turn.flags), turn.sent_at, *map(turn.timings.get, TIMINGS)


def _participants(path: Path, export: Export) -> None:
    questions = list(dict.fromkeys(name for one in export.participants() for name in one.answers))
    # A question may have the name of another column.
    with table(path, [*PARTICIPANTS, *(f"answer_{name}" for name in questions)]) as add:
        for one in export.participants():
            answers = map(one.answers.get, questions)
            add((one.name, one.cohort, one.outcome, one.consent, one.may_release, *answers))

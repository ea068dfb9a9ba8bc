"""What must hold of a dialogue that comes from a file, whatever its format."""

from inference.dialogue import Dialogue, passages_of

LONGEST_NAME = 200
LONGEST_MEASURE = 80
LONGEST_WORD = 16
LONGEST_FLAG = 32
SMALL = range(-(2**15), 2**15)


def problem_of(dialogue: Dialogue) -> str | None:
    for number, turn in enumerate(dialogue.turns, 1):
        if not 0 <= turn.seat < len(dialogue.seats):
            return f"turn {number} has the seat {turn.seat}, which the dialogue lacks"
        if pick := turn.pick:
            shown = passages_of(turn.panel)[: SMALL.stop]
            sentences = shown[pick.passage].sentences if 0 <= pick.passage < len(shown) else ()
            if not 0 <= pick.sentence < len(sentences):
                return f"turn {number} picks a sentence that is not on its panel"
    for rating in dialogue.ratings:
        if rating.turn is not None and not 0 <= rating.turn < len(dialogue.turns):
            return f"a rating is for a turn ({rating.turn}) that the dialogue lacks"
        if rating.score not in SMALL:
            return f"the score {rating.score} is too large"
    seats, ratings = dialogue.seats, dialogue.ratings
    if any(not 0 <= (seat.left_at_turn or 0) <= len(dialogue.turns) for seat in seats):
        return "a seat was left at a turn that the dialogue lacks"
    for what, longest, texts in (
        ("name", LONGEST_NAME, [s.name for s in seats] + [r.rater for r in ratings]),
        ("measure", LONGEST_MEASURE, [rating.measure for rating in ratings]),
        ("ending", LONGEST_WORD, [dialogue.ending or "", dialogue.ended_by or ""]),
        ("flag", LONGEST_FLAG, [f for s in seats for f in s.flags]),
        ("flag", LONGEST_FLAG, [f for turn in dialogue.turns for f in turn.flags]),
    ):
        if long := next((text for text in texts if len(text) > longest), None):
            return f"the {what} {long[:30]!r}… is over {longest} characters long"
    return None

"""Taking contact details and recruiter ids out of all that people typed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from django.utils.crypto import salted_hmac

from inference import privacy
from inference.dialogue import Dialogue, Panel, Participant, Seat, Turn
from wizard_app.crowd.models import Participant as Person

# Extras under these keys are a corpus's text or an id, which only look like contact details.
NOT_TYPED = frozenset(
    ("checked_sentence", "checked_passage", "retrieved_topics", "knowledge", "url", "id")
)
SHORTEST_ID = 5  # A shorter one would be found in innocent text.


def recruiter_ids(pseudonyms: Iterable[str]) -> dict[str, str]:
    people = Person.objects.filter(pseudonym__in=set(pseudonyms)).exclude(recruiter_id=None)
    found = people.values_list("pseudonym", "recruiter_id")
    return {name: known for name, known in found if known and len(known) >= SHORTEST_ID}


def dialogues(batch: list[Dialogue]) -> Iterator[Dialogue]:
    """A dialogue with nothing to mask comes back as the same object."""
    known = recruiter_ids(s.name for one in batch for s in one.seats if s.kind == "person")
    for one in batch:
        yield Mask([known[s.name] for s in one.seats if s.name in known]).dialogue(one)


def participants(batch: list[Participant]) -> Iterator[Participant]:
    known = recruiter_ids(one.name for one in batch)
    for one in batch:
        mask = Mask([known[one.name]] if one.name in known else [])
        yield replace(one, name=mask.name(one.name), answers=mask.answers(one.answers))


def _with[T: (Dialogue, Seat, Turn)](original: T, **fields: Any) -> T:
    same = all(value == getattr(original, name) for name, value in fields.items())
    return original if same else replace(original, **fields)


class Mask:
    """`ids` are the speakers' own recruiter ids, which may have any shape."""

    def __init__(self, ids: list[str]) -> None:
        self.ids = [known.lower() for known in ids]
        self._done: dict[str, str] = {}  # Every message comes again as a query.

    def text(self, text: str) -> str:
        if text not in self._done:
            self._done[text] = self._masked(text)
        return self._done[text]

    def _masked(self, text: str) -> str:
        for known in self.ids:
            if known in text.lower():
                whole = rf"(?<![A-Za-z0-9]){re.escape(known)}(?![A-Za-z0-9@])"
                text = re.sub(whole, "[id]", text, flags=re.IGNORECASE)
        return privacy.mask(text)

    def name(self, name: str) -> str:
        """An imported name may be an address. Two people must not come out as one."""
        if re.fullmatch(r"p-[0-9a-f]{12}", name) or privacy.mask(name) == name:
            return name
        return f"p-{salted_hmac('imported name', name, algorithm='sha256').hexdigest()[:12]}"

    def value(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {key: one if key in NOT_TYPED else self.value(one) for key, one in value.items()}
        return list(map(self.value, value)) if isinstance(value, list) else value

    def answers(self, answers: dict[str, Any]) -> dict[str, Any]:
        return {question: self.value(answer) for question, answer in answers.items()}

    def panel(self, panel: Panel) -> Panel:
        return tuple(
            group
            if group.reason in ("topic", "filler")
            or (query := self.text(group.query)) == group.query
            else replace(group, query=query)
            for group in panel
        )

    def seat(self, seat: Seat) -> Seat:
        if seat.model:
            return seat
        answers, extra = self.answers(seat.answers), self.value(seat.extra)
        return _with(seat, name=self.name(seat.name), answers=answers, extra=extra)

    def turn(self, turn: Turn) -> Turn:
        text, panel, extra = self.text(turn.text), self.panel(turn.panel), self.value(turn.extra)
        return _with(turn, text=text, panel=panel, extra=extra)

    def dialogue(self, one: Dialogue) -> Dialogue:
        names = {r.rater for r in one.ratings} | {c.rater for c in one.comparisons}
        raters = {name: self.name(name) for name in names}
        if any(name != masked for name, masked in raters.items()):
            one = replace(
                one,
                ratings=tuple(replace(r, rater=raters[r.rater]) for r in one.ratings),
                comparisons=tuple(replace(c, rater=raters[c.rater]) for c in one.comparisons),
            )
        return _with(
            one,
            seats=tuple(map(self.seat, one.seats)),
            turns=tuple(map(self.turn, one.turns)),
            unanswered_panel=self.panel(one.unanswered_panel),
            extra=self.value(one.extra),
        )

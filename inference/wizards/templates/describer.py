"""What the kinds share that describe a record."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from inference.dialogue import Reply, Request
from inference.errors import InputError
from inference.training import Example, Model, Origin, Training, fields_of
from inference.wizards.picking import Picker
from inference.wizards.templates.values import Fields, record_for


class Describer[Own: Training](Model[Own]):
    def __init__(self, settings: Own, origin: Origin) -> None:
        super().__init__(settings, origin)
        self.picker = Picker(meaning=False)

    @classmethod
    def usable(cls, examples: Sequence[Example]) -> list[Example]:
        if not (found := [one for one in examples if fields_of(one)]):
            raise InputError(
                "This kind learns from records and their descriptions: a table with the columns "
                "mr and ref, or turns whose picked passage has `fields`. This data has none."
            )
        return found

    @abstractmethod
    def describe(self, records: Sequence[Fields], requests: Sequence[Request]) -> list[Reply]:
        """A reply is empty if it knows none of the record's fields."""

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        """With no record on the panel it picks a sentence, which is then said as it stands."""
        picks, records = zip(*map(record_for, requests), strict=True)
        made = self.describe(records, requests)
        return [
            replace(reply, passage=pick.passage, sentence=pick.sentence)
            if (pick := own if fields else self.picker.pick(request))
            else reply
            for reply, own, fields, request in zip(made, picks, records, requests, strict=True)
        ]

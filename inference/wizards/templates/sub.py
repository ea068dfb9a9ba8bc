"""The SUB baseline: the text of the most similar training record, with the new values put in."""

import json
from collections.abc import Sequence
from pathlib import Path

from inference.dialogue import Reply, Request
from inference.training import Origin, Training, fields_of
from inference.wizards.templates.describer import Describer
from inference.wizards.templates.values import Fields, cut, is_flag

FILE = "descriptions.json"


class Sub(Describer[Training]):
    def __init__(self, settings: Training, origin: Origin) -> None:
        super().__init__(settings, origin)
        first = {tuple(fields_of(one).items()): one.reply for one in reversed(origin.examples)}
        self.known: list[tuple[Fields, str]] = (
            origin.read(FILE) if origin.folder else [(dict(k), text) for k, text in first.items()]
        )
        self.shapes: dict[frozenset[str], list[tuple[Fields, str]]] = {}
        for fields, text in self.known:
            self.shapes.setdefault(frozenset(fields), []).append((fields, text))

    def describe(self, records: Sequence[Fields], requests: Sequence[Request]) -> list[Reply]:
        return [Reply(self._text(fields)) for fields in records]

    def _text(self, new: Fields) -> str:
        def likeness(known: tuple[Fields, str]) -> tuple[int, int]:
            same = [value for _, value in known[0].items() & new.items()]
            return sum(map(is_flag, same)), len(same)  # A flag cannot be put in.

        shape = min(self.shapes, key=lambda names: (len(names ^ new.keys()), len(names)))
        if not shape & new.keys():
            return ""
        old, text = max(self.shapes[shape], key=likeness)
        swaps = {value.lower(): new.get(name, value) for name, value in old.items()}
        return "".join(swaps[p] if is_value else p for p, is_value in cut(text, old.values()))

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(self.known))

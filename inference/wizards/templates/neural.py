"""The kind `templates`: it learns segments and states, keeps templates, and writes from them."""

import json
import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from inference.dialogue import MOST_STATES, Reply, Request, Segment
from inference.errors import InputError
from inference.training import Example, Origin, Stage, fields_of
from inference.wizards.templates import search
from inference.wizards.templates.describer import Describer
from inference.wizards.templates.network import Network
from inference.wizards.templates.settings import TemplatesSettings
from inference.wizards.templates.shelf import Shelf, Template, outline
from inference.wizards.templates.units import Records, Text, Units
from inference.wizards.templates.values import Checker, Fields
from inference.wizards.vocabulary import join

FILE = "templates.json"
MOST_SOURCES = 10_000  # Texts that are segmented at each save.
SHOWN = 8  # Templates that a reply lists, for a researcher to choose from.


class Templates(Describer[TemplatesSettings]):
    Settings = TemplatesSettings
    halves = False

    def __init__(self, settings: TemplatesSettings, origin: Origin) -> None:
        super().__init__(settings, origin)
        torch.manual_seed(random.getrandbits(60))
        self.examples, self.units = origin.examples, Units(origin, settings.words)
        self.network = Network(self.units, settings)
        self.texts: dict[Example, Text] = {}
        stored = origin.read(FILE) if origin.folder else {"templates": []}
        self.shelf = Shelf(stored["templates"])
        records = map(fields_of, origin.examples)
        self.checker = Checker(stored["values"]) if origin.folder else Checker.of(records)

    def stages(self) -> list[Stage]:
        return [
            Stage("Seeding the states", partial(self.loss, seeded=True), self.settings.rate, 0.2),
            Stage("Templates", self.loss, self.settings.rate / 2),
        ]

    def loss(self, batch: Sequence[Example], seeded: bool = False) -> Tensor:
        records, texts = self._encode(batch)
        measure = self.network.seeded_surprise if seeded else self.network.surprise
        surprise: Tensor = measure(records, texts)
        return surprise / sum(len(text.units) for text in texts)

    def describe(self, records: Sequence[Fields], requests: Sequence[Request]) -> list[Reply]:
        """Of all that its templates give, the likeliest text with the fewest faults."""
        known = {n: kept for n, fields in enumerate(records) if (kept := self.units.known(fields))}
        replies = [Reply("")] * len(records)
        jobs = [
            (row, template)
            for row, (number, fields) in enumerate(known.items())
            for template in self._templates_for(fields, requests[number].template)
        ]
        if not jobs:
            return replies
        with torch.inference_mode():
            read = self.network.read(self.units.records([*known.values()], self._device))
        drafts = search.write(self.network, read, jobs)
        for row, (number, fields) in enumerate(known.items()):
            own = [draft for draft in drafts if draft.record == row]
            replies[number] = self._best(fields, own, requests[number].template)
        return replies

    def _templates_for(self, fields: Fields, asked: Template) -> list[Template]:
        states = len(self.network.moves)
        if len(asked) > MOST_STATES or not all(0 <= state < states for state in asked):
            raise InputError(
                f"A template is up to {MOST_STATES} states, each from 0 to {states - 1}."
            )
        usual = self.shelf.suiting(fields, self.settings.templates)
        return list(dict.fromkeys(filter(None, [asked, *usual])))

    def _best(self, fields: Fields, drafts: list[search.Draft], asked: Template) -> Reply:
        def rank(draft: search.Draft) -> tuple[bool, int, float]:
            faults = self.checker.faults(fields, join(self.units.spell(fields, draft.segments)))
            copies = [n for part in draft.segments for n in part if n >= self.units.written]
            return draft.template != asked, len(faults) + len(copies) - len({*copies}), -draft.score

        best: dict[Template, list[str]] = {}
        for draft in sorted(drafts, key=rank):
            if draft.template not in best and len(best) < SHOWN:
                best[draft.template] = self.units.spell(fields, draft.segments)
        if not best:
            return Reply("")
        (template, texts), *_ = best.items()
        segments = [Segment(text=t, state=state) for t, state in zip(texts, template, strict=True)]
        shown = [{"states": list(states), "text": join(parts)} for states, parts in best.items()]
        extra = {"templates": shown, "states": len(self.network.moves)}
        return Reply(join(texts), extra=extra, segments=tuple(segments))

    def save(self, folder: Path) -> None:
        """The templates are extracted here, so that they always fit the weights."""
        rows = []
        for first in range(0, len(self._sources), 64):
            outlines, batch = zip(*self._sources[first : first + 64], strict=True)
            paths = self.network.segment(*self._encode(batch))
            for said, one, path in zip(outlines, batch, paths, strict=True):
                shape, starts = self._shape(one), accumulate((size for size, _ in path), initial=1)
                values = [shape[n] if isinstance(shape[n], str) else "" for n in [*starts][:-2]]
                states = [state for _, state in path[:-1]]  # The last is the text's end.
                rows.append(
                    {"fields": said, "states": states, "values": values, "example": one.reply}
                )
        (folder / FILE).write_text(json.dumps({"templates": rows, "values": self.checker.known}))
        self.units.save(folder)

    @cached_property
    def _sources(self) -> list[tuple[tuple[str, ...], Example]]:
        """For each set of fields, the texts with the fewest faults, in the most usual words."""
        shapes = {one: self._shape(one) for one in self.examples}
        pairs = Counter(pair for shape in shapes.values() for pair in pairwise(shape))

        def usualness(one: Example) -> float:
            return fmean(math.log(pairs[pair]) for pair in pairwise(shapes[one]))

        def faults(one: Example) -> int:
            return len(self.checker.faults(self.units.known(fields_of(one)), one.reply))

        groups: dict[tuple[str, ...], dict[tuple[object, ...], Example]] = defaultdict(dict)
        fewest: dict[tuple[str, ...], int] = {}
        counts = {one: faults(one) for one in shapes}
        for one in sorted(shapes, key=lambda one: (counts[one], -usualness(one))):
            said = outline(self.units.known(fields_of(one)))
            if counts[one] == fewest.setdefault(said, counts[one]):
                groups[said].setdefault(shapes[one], one)
        ranked = [
            (rank, said, one)
            for said, group in groups.items()
            for rank, one in enumerate(list(group.values())[: self.settings.templates])
        ]
        return [row[1:] for row in sorted(ranked, key=lambda row: row[0])[:MOST_SOURCES]]

    def _shape(self, example: Example) -> tuple[object, ...]:
        """Its units, with a field's name in the place of its value."""
        text, names = self._text(example), [*self.units.known(fields_of(example))]
        pairs = zip(text.units, text.copies, strict=True)
        return ("", *(names[bits.bit_length() - 1] if bits else unit for unit, bits in pairs))

    def _text(self, example: Example) -> Text:
        if example not in self.texts:
            fields = self.units.known(fields_of(example))
            self.texts[example] = self.units.text(fields, example.reply)
        return self.texts[example]

    def _encode(self, batch: Sequence[Example]) -> tuple[Records, list[Text]]:
        records = [self.units.known(fields_of(one)) for one in batch]
        return self.units.records(records, self._device), list(map(self._text, batch))

    @property
    def _device(self) -> torch.device:
        device: torch.device = self.network.moves.device
        return device

"""Between texts and the generator's tokens."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import regex

from inference.dialogue import Request
from inference.training import Example, Origin
from inference.wizards.crgis import slots
from inference.wizards.crgis.generator import TOKENS, UTTERANCES
from inference.wizards.crgis.recommending import Choice, Recommending
from inference.wizards.crgis.settings import CrgisSettings
from inference.wizards.vocabulary import END, PADDING, UNKNOWN, Vocabulary, join, repeating, split

_CAPITAL = regex.compile(r"(?<=^|[.!?] )\p{Ll}|\bi\b")
FILE = "word_pairs.json"
NAME = "<name>"
AT_HOME = 0.5


@dataclass
class Draft:
    """A reply in the making. With slots it must name its goal, and can name nothing unfounded."""

    words: Vocabulary
    tokens: list[int]
    names: dict[int, list[str]]  # For each slot's token, what may fill it, in order.
    goal: int | None
    following: dict[int, set[int]]  # What people put after each token, on this kind of path.

    def forbidden(self) -> list[int]:
        spent = [
            slot for slot, names in self.names.items() if self.tokens.count(slot) >= len(names)
        ]
        early = [END] * (self.goal is not None and self.goal not in self.tokens)
        usual = self.following.get(self.tokens[-1], ())
        odd = [] if self.goal is None else [n for n in range(len(self.words)) if n not in usual]
        return [PADDING, UNKNOWN, *spent, *early, *odd, *repeating(self.tokens)]

    def text(self) -> str:
        """Empty if it ran out of tokens."""
        if self.tokens[-1] != END and self.goal is not None:
            return ""
        said = [token for token in self.tokens[1:] if token != END]
        words = (NAME if token in self.names else self.words.words[token] for token in said)
        names = (self.names[t][said[:n].count(t)] for n, t in enumerate(said) if t in self.names)
        text = _CAPITAL.sub(lambda found: found[0].upper(), join(words))
        return regex.sub(NAME, lambda _: next(names), text)


class Wording:
    def __init__(self, model: Recommending[CrgisSettings], origin: Origin) -> None:
        self.model, self.slotted = model, not model.settings.faithful
        self.replies: dict[Example, list[str]] = {}
        texts = sorted({text for one in origin.examples for text in one.request.turns})
        rows = [*map(self._words, texts), *map(self._reply, origin.examples)]
        self.words = Vocabulary(origin, model.settings.words, 3, rows)
        self.pairs = origin.read(FILE) if origin.folder else self._pairs(origin)
        self.following: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        for path, token, after in self.pairs:
            self.following[path][token].add(after)

    def read(self, request: Request) -> list[list[int]]:
        """The last utterances, each with END in front as its class token."""
        texts = request.turns[-UTTERANCES:] or [""]
        return [[END, *self.words.numbered(self._words(text)[:TOKENS])] for text in texts]

    def target(self, example: Example) -> list[int]:
        return [*self.words.numbered(self._reply(example)), END]

    def draft(self, choice: Choice) -> Draft:
        if not self.slotted:
            return Draft(self.words, [END], {}, None, {})
        graph, (goal, *others) = self.model.graph, choice.best
        hops = graph.path(choice.mentioned, goal)
        if slots.signature(graph, hops) not in self.words.numbers:
            hops = []
        filled = slots.fillers(graph, goal, hops, [e for e in others if e not in choice.mentioned])
        names = {
            self.words.numbers[slot]: [graph.names[e] for e, its in filled.items() if its == slot][
                :2
            ]
            for slot in (*slots.SLOTS, NAME)
            if slot in self.words.numbers
        }
        start, wanted = self.words.numbered([slots.signature(graph, hops), slots.GOAL])
        return Draft(self.words, [start], names, wanted, self.following[start])

    def save(self, folder: Path) -> None:
        self.words.save(folder)
        (folder / FILE).write_text(json.dumps(self.pairs))

    def _pairs(self, origin: Origin) -> list[tuple[int, int, int]]:
        """Each path's token, with two in a row that are at home there.

        "He directed" also stands on a genre's path, but far less often than elsewhere.
        """
        rows = list(map(self.target, origin.examples)) * self.slotted
        paths = Counter(tokens[0] for tokens in rows)
        anywhere = Counter(pair for tokens in rows for pair in pairwise(tokens))
        counts = Counter((tokens[0], *pair) for tokens in rows for pair in pairwise(tokens))
        return sorted(
            (path, token, after)
            for (path, token, after), count in counts.items()
            if count > 1 and count / paths[path] > AT_HOME * anywhere[token, after] / len(rows)
        )

    def _words(self, text: str) -> list[str]:
        """With slots, the generator reads no names either, so its words suit any entity."""
        return slots.fill_in(self.model.linker, text, {}, NAME) if self.slotted else [*split(text)]

    def _reply(self, example: Example) -> list[str]:
        """With the token that starts it."""
        if example not in self.replies:
            goals, linker = self.model.goals(example), self.model.linker
            mentioned = self.model.mentioned(example.request)
            self.replies[example] = (
                slots.with_slots(linker, example.reply, mentioned, goals[0])
                if self.slotted and goals
                else ["<end>", *self._words(example.reply)]
            )
        return self.replies[example]

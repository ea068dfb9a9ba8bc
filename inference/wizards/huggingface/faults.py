"""What is wrong with an English reply so far, and which part of it should change."""

import re
from collections.abc import Iterator

from inference.text import letters, stems
from inference.wizards.grounded import Task

Span = tuple[int, int]  # Characters of the reply.

OPENING = 3  # Words. Two of a Wizard's turns should not begin with the same ones.
ECHO = 6  # Words in a row that count as saying a turn again.

_WORD = re.compile(r"[\w']+")
_NAME_OR_NUMBER = re.compile(r"\d+|(?<=[a-z,] )[A-Z][a-z]{2,}")
_SENTENCE_START = re.compile(r"(?:.*[.!?] )?(\S+(?: \S+)?)")
_STOCK = re.compile(
    r"(?<=but )I (do )?know\b|\bdid you know\b|\bas an AI\b|(?<=I know, )I know\b"
    r"|\bthe fact\b(?=[.,!])"
    # Claims to a life that a model does not have.
    r"|\bI( do| also)? (have an?|had|work|live|was|went|own|used to|grew)\b"
    r"|\bI('ve| have) (been|had)\b",
    re.IGNORECASE,
)
_SHRUG = re.compile(r"I don't know|I'm not sure")


def _runs(text: str, length: int) -> Iterator[tuple[str, Span]]:
    words = list(_WORD.finditer(text.lower()))
    for start in range(len(words) - length + 1):
        run = words[start : start + length]
        yield " ".join(word[0] for word in run), (run[0].start(), run[-1].end())


class Faults:
    def __init__(self, task: Task) -> None:
        self.sentence, self.letters = task.sentence, letters(task.sentence)
        turns = (*task.said, *task.heard)
        self.known = " ".join((task.sentence, *turns)).lower()
        self.numbers = set(re.findall(r"\d+", self.known))
        self.asked = bool(task.heard) and "?" in task.heard[0]
        self.openings = {run for t in task.said for run, (at, _) in _runs(t, OPENING) if at == 0}
        self.echoes = {run for turn in turns for run, _ in _runs(turn, ECHO)}
        self.echoes -= {run for run, _ in _runs(task.sentence, ECHO)}

    def _knows(self, name: str) -> bool:
        return name[:4].lower() in self.known

    def find(self, text: str, *, whole: bool) -> Span | None:
        """A span that starts at the end of the text means that the reply should go on."""
        if not whole:
            text = re.sub(r"[\w']+\Z", "", text)  # The last word may not be finished.
        if phrase := _STOCK.search(text) or (None if self.asked else _SHRUG.match(text)):
            return phrase.span()
        for run, span in _runs(text, OPENING):
            if span[0] == 0 and run in self.openings:
                return span
        for run, span in _runs(text, ECHO):
            if run in self.echoes:
                return span
        for name in _NAME_OR_NUMBER.finditer(text):
            if not (name[0] in self.numbers if name[0].isdigit() else self._knows(name[0])):
                # Another name would be as made up, so the whole claim has to start differently.
                claim = _SENTENCE_START.match(text, 0, name.end())
                return claim.span(1) if claim else name.span()
        if self.sentence.count(" ") > 1 and self.letters and self.letters in letters(text):
            copy = text.rstrip(". ")
            return max(0, copy.lower().find(self.sentence[:8].lower())), len(copy)
        wanted = stems(self.sentence) if whole else set()
        if len(wanted & stems(text)) < min(2, len(wanted)):
            return len(text), len(text)
        return None

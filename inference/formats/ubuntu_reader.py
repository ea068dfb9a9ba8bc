"""Reading the Ubuntu Dialogue Corpus: labelled pairs, ranking rows, and raw dialogues."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from inference.dialogue import Dialogue, Seat, Split, Turn
from inference.errors import InputError
from inference.files import read_lines, read_table
from inference.formats.records import opening
from inference.formats.tables import moment, whole_number
from inference.formats.turns import Cast

EOU, EOT = "__eou__", "__eot__"
CONTEXT = 20  # Turns.
RAW_LINE = re.compile(r"[^\t\n]*\d:\d\d[^\t\n]*\t[^\t\n]*\t[^\t\n]*\t")
SPLITS: dict[str, Split] = {"train": "train", "valid": "valid_seen", "test": "test_seen"}
RESPONSES = ("utterance", "response", "ground truth utterance", "ground_truth_utterance")
LABELS = ("label", "flag")
_END_OF_TURN = re.compile(f"{EOT}|__EOS__")  # Version 1 has the second.
_SEATS = Seat(None, "imported", "speaker 1"), Seat(None, "imported", "speaker 2")

Said = tuple[str, ...]  # The messages of one turn.


def files(folder: Path) -> list[Path]:
    tables = [path for name in SPLITS for path in sorted(folder.glob(f"{name}.csv*"))]
    return tables or sorted(folder.rglob("*.tsv"))


def read(path: Path) -> Iterator[tuple[str, Dialogue]]:
    start = opening(path)
    raw = RAW_LINE.match(start) or any(map(RAW_LINE.match, start.split("\n")[:5]))
    return _raw(path) if raw and EOU not in start else _rows(path)


def _raw(path: Path) -> Iterator[tuple[str, Dialogue]]:
    """One dialogue, a message a line: time, sender, recipient and text. Nothing is quoted."""
    cast, turns = Cast(), []
    for number, line in read_lines(path):
        cells = [cell.strip() for cell in line.split("\t", 3)]
        try:
            if len(cells) < 4:
                raise ValueError("a line needs a time, sender, recipient and text, between tabs")
            time, sender, recipient, text = cells
            extra = {"recipient": recipient} if recipient else {}
            turns.append(Turn(cast.seat(sender), text, moment(time), extra=extra))
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}.") from None
    times = {"started_at": turns[0].sent_at, "ended_at": turns[-1].sent_at}
    yield str(path), Dialogue("", cast.seats, tuple(turns), ending="completed", **times)  # type: ignore[arg-type]


@dataclass
class _Growing:
    """A dialogue, put together again from neighbouring rows that were cut from it."""

    place: str
    turns: list[Said]
    false: list[tuple[int, str]] = field(default_factory=list)  # Replies, by turn.

    def has(self, context: list[Said], end: int) -> bool:
        return context == self.turns[max(end - CONTEXT, 0) : end]

    def done(self, split: Split | None) -> tuple[str, Dialogue]:
        turns = tuple(Turn(n % 2, text) for n, said in enumerate(self.turns) for text in said)
        extra = {"false_replies": self.false} if self.false else {}
        return self.place, Dialogue("", _SEATS, turns, ending="completed", extra=extra, split=split)


def _said(text: str) -> Said:
    return tuple(filter(None, map(str.strip, text.split(EOU))))


def _rows(path: Path) -> Iterator[tuple[str, Dialogue]]:
    split, last = SPLITS.get(path.name.partition(".")[0]), None
    for line, row in read_table(path, ["context"]):
        place = f"{path}, line {line}"
        try:
            true, false = _replies(row)
        except ValueError as error:
            raise InputError(f"{place}: {error}.") from None
        context = list(filter(None, map(_said, _END_OF_TURN.split(row["context"]))))
        if last and not true and last.has(context, len(last.turns) - 1):
            number = len(last.turns) - 1
        elif last and last.has(context, len(last.turns)):
            number = len(last.turns)
        else:
            if last:
                yield last.done(split)
            last, number = _Growing(place, context), len(context)
        last.turns += [true] if true else []
        last.false += [(number, "\n".join(_said(text))) for text in false]
    if last:
        yield last.done(split)


def _replies(row: dict[str, str]) -> tuple[Said, list[str]]:
    """The true reply if the row has it, and the false ones."""
    response = next((row[name] for name in RESPONSES if name in row), None)
    label = next((row[name] for name in LABELS if name in row), None)
    false = [cell for name, cell in row.items() if name.startswith("distractor")]
    if response is None or (label is None and not false):
        raise ValueError("beside Context there must be Utterance and Label, or distractors")
    label = {"true": "1", "false": "0", None: "1"}.get(label and label.lower(), label or "")
    if (flag := whole_number(label, "label")) not in (0, 1):
        raise ValueError(f"the label is {flag}, and must be 0 or 1")
    return (_said(response), false) if flag else ((), [response])

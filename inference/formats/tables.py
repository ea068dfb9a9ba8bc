"""Cells on their way to a spreadsheet, and back."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from dateutil import parser

_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")
_YES, _NO = ("true", "yes", "y", "1"), ("false", "no", "n", "0", "")

_DEFAULTS = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC)

WriteRow = Callable[[Iterable[object]], object]


def is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text))


def to_cell(value: object) -> object:
    """An apostrophe in front keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return f"'{value}" if is_formula(value) else value
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, datetime) else value


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and is_formula(cell) else cell


@contextmanager
def table(
    path: Path,
    header: Iterable[str],
    cell: Callable[[object], object] = to_cell,
    encoding: str = "utf-8-sig",  # Excel takes a file for UTF-8 only with the byte order mark.
) -> Iterator[WriteRow]:
    with path.open("w", encoding=encoding, newline="") as file:
        # Quoted, a cell stays whole even in a spreadsheet that also splits at semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(cell, header))
        yield lambda row: writer.writerow(map(cell, row))


def whole_number(cell: str, name: str) -> int:
    if not (found := re.fullmatch(r"([+-]?\d{1,18})(?:[.,]0{1,2})?", cell)):
        raise ValueError(f"the {name} {cell[:40]!r} is not a whole number")
    return int(found[1])


def yes_or_no(cell: str, name: str) -> bool:
    if cell.lower() not in _YES + _NO:
        raise ValueError(f"{name} is {cell[:40]!r}, and must be true or false")
    return cell.lower() in _YES


def moment(cell: str) -> datetime | None:
    """In UTC unless it says otherwise. A date that can be read in two ways is refused."""
    if not cell:
        return None
    try:
        found = datetime.fromisoformat(cell)
    except ValueError:
        year_first = bool(re.match(r"\d{4}\D", cell))
        try:
            # With two defaults, a date that lacks its day or year also has two readings.
            readings = {
                parser.parse(cell, default=default, dayfirst=bool(first) and not year_first)
                for first, default in enumerate(_DEFAULTS)
            }
        except ValueError, OverflowError:
            readings = set()
        if len(readings) != 1:
            problem = "can be read in two ways" if readings else "is not a date"
            raise ValueError(f"{cell[:40]!r} {problem}. Write it as 2030-12-31 14:05") from None
        found = readings.pop()
    return found if found.tzinfo else found.replace(tzinfo=UTC)

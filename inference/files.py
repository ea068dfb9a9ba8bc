"""Reading users' files, with errors that name the place."""

import csv
import io
import lzma
import shutil
import statistics
import tempfile
import zlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from pydantic import TypeAdapter, ValidationError
from xopen import xopen

from inference.errors import InputError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # Lines.

LARGEST_DOCUMENT = 100_000_000  # Characters of a line, a cell or a file that is read whole.
MOST_BLANK_LINES = 1_100_000  # More than a spreadsheet has rows.
MOST_COMPRESSION, ANY_RATIO = 500, 10_000_000  # The second is bytes that may have any ratio.

csv.field_size_limit(LARGEST_DOCUMENT)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read or decompress `path` into a message for the user."""
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}.") from None
    except Exception as error:
        # xopen's faster decompressors differ by platform, so their errors cannot be imported.
        if not any(name in repr(type(error)).lower() for name in ("isal", "zlib_ng", "zstd")):
            raise
        raise InputError(f"Cannot read {path}: {error}.") from None


class _Unpacking(io.RawIOBase):
    """Refuses a small file that unpacks to more than any real text does."""

    def __init__(self, file: BinaryIO, packed: BinaryIO) -> None:
        self.file, self.packed, self.given = file, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.file.read(len(buffer))
        self.given, buffer[: len(data)] = self.given + len(data), data
        if (
            self.packed.seekable()
            and self.given > ANY_RATIO + MOST_COMPRESSION * self.packed.tell()
        ):
            name = self.packed.name
            raise InputError(f"{name} unpacks to over {MOST_COMPRESSION} times its size.")
        return len(data)


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """A file that may be compressed."""
    with reading(path), path.open("rb") as packed, xopen(packed, "rb", threads=0) as file:
        yield file if file is packed else io.BufferedReader(_Unpacking(file, packed), 1 << 16)


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    with open_bytes(path) as file:
        yield io.TextIOWrapper(file, "utf-8-sig", newline=newline)


@contextmanager
def open_seekable(path: Path) -> Iterator[BinaryIO]:
    """As `open_bytes`, for formats that are read from the end. A compressed file is unpacked."""
    with open_bytes(path) as file:
        if file.seekable():
            yield file
            return
        with tempfile.TemporaryFile() as unpacked:
            shutil.copyfileobj(file, unpacked)
            unpacked.seek(0)
            yield unpacked


def too_large(what: object) -> InputError:
    return InputError(f"{what} is over {LARGEST_DOCUMENT // 10**6} MB. Split it up.")


def read_text(path: Path) -> str:
    with open_text(path) as file:
        if len(text := file.read(LARGEST_DOCUMENT + 1)) > LARGEST_DOCUMENT:
            raise too_large(path)
        return text


def _lines(path: Path, newline: str | None) -> Generator[str]:
    with open_text(path, newline) as text:
        written = 0  # The last line that was not blank.
        for number, line in enumerate(iter(lambda: text.readline(LARGEST_DOCUMENT), ""), 1):
            if not line.isspace():
                written = number
            elif number - written > MOST_BLANK_LINES:
                raise InputError(f"{path} has over {MOST_BLANK_LINES:,} blank lines in a row.")
            if len(line) == LARGEST_DOCUMENT:
                raise too_large(f"{path}, line {number},")
            yield line


def read_lines(path: Path) -> Generator[tuple[int, str]]:
    """The numbered lines of a text file that may be compressed, without the blank ones."""
    return ((n, line) for n, line in enumerate(_lines(path, None), 1) if not line.isspace())


def read_jsonl[T](path: Path, kind: type[T]) -> Iterator[T]:
    adapter = TypeAdapter(kind)
    for number, line in read_lines(path):
        try:
            yield adapter.validate_json(line)
        except ValidationError as error:
            raise InputError(f"{path}, line {number}: {explain(error)}") from None


def read_table(
    path: Path, required: Sequence[str], *, headless: bool = False
) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows of a table as a spreadsheet saves it, each with the line that it starts on.

    The header is the first line that names every `required` column, which also shows the
    separator. Keys are in lower case, cells are stripped, and empty rows are left out.
    If `headless`, a table of just those columns, in their order, needs no header.
    """
    with closing(_lines(path, newline="")) as file:
        top = list(islice(file, HEADER_WITHIN))
        above, separator, names = _find_header(path, top, [n.lower() for n in required], headless)
        rows = csv.reader(
            chain(top[above:], file), delimiter=separator, skipinitialspace=True, strict=True
        )
        line = above + 1
        try:
            for row in rows:
                cells = [cell.strip() for cell in row]
                # Files that were joined end to end repeat the header.
                if any(cells) and _column_names(cells) != names:
                    if len(cells) < len(names) or any(cells[len(names) :]):
                        hint = f" Put a cell that holds {separator!r} in double quotes."
                        raise InputError(
                            f"{path}, line {line}: the header has {len(names)} columns and this "
                            f"row has {len(cells)}.{hint if len(cells) > len(names) else ''}"
                        )
                    yield line, {n: cell for n, cell in zip(names, cells, strict=False) if n}
                line = above + rows.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}, line {line}: a double quote is not closed, or not doubled inside a "
                f"cell ({error})."
            ) from None


def _find_header(
    path: Path, top: list[str], required: list[str], headless: bool
) -> tuple[int, str, list[str]]:
    """How many lines stand above the header, its separator, and its names."""
    readings = [
        (above, separator, names)
        for above, line in enumerate(top)
        for separator in SEPARATORS
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
        if (names := _column_names(cells))
    ]
    if not readings:
        raise InputError(f"{path} is empty. It needs the columns {', '.join(required)}.")
    above, separator, names = min(
        readings, key=lambda found: (len(set(required) - set(found[2])), found[0], -len(found[2]))
    )
    if missing := [name for name in required if name not in names]:
        fitting = [found[:2] for found in readings if len(found[2]) == len(required)]
        if headless and fitting:
            separator = statistics.mode(separator for _, separator in fitting)
            return min(n for n, its in fitting if its == separator), separator, required
        raise InputError(
            f"{path}, line {above + 1}: the header has no column named {', '.join(missing)}. "
            f"It has: {', '.join(filter(None, names))[:200]}."
        )
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(f"{path}, line {above + 1}: two columns are named {twice}.")
    return above, separator, names


def _column_names(cells: list[str]) -> list[str]:
    names = [cell.strip().lower() for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def explain(error: ValidationError) -> str:
    """The first few problems that pydantic found, on one line."""
    problems = []
    for problem in error.errors()[:3]:
        place = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ").replace("at line 1 ", "at ")
        problems.append(f"{place}: {message}" if place else message)
    return "; ".join(problems)

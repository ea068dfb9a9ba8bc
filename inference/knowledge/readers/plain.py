"""Plain text, whose lines may be paragraphs or may have been wrapped to a width."""

import re
import unicodedata
from pathlib import Path

from inference.errors import InputError
from inference.files import read_text
from inference.knowledge.document import Notes
from inference.text import width

_ITEM = re.compile(r"([-*•–·▪●]|\d{1,3}[.)])\s")
_WORD = re.compile(r"\w+")
_BROKEN = re.compile(r"(\w{1,40})-$")
_NARROWEST, _WIDEST = 40, 160  # The widths that text is wrapped to.


def read(path: Path, notes: Notes) -> tuple[str, str]:
    text = read_text(path)
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return "", unwrap(text)


def unwrap(text: str) -> str:
    """One paragraph a line. A line goes on if it is full, or the next starts in lower case."""
    known = set(_WORD.findall(text.lower()))
    pieces = []
    for block in re.split(r"\n\s*\n", text):
        lines = [line.strip() for line in block.splitlines() if line.strip()]
        widths = list(map(width, lines))
        # Not the very widest, which may be one long link.
        usual = sorted(widths)[len(widths) * 9 // 10] if lines else 0
        for line, wide, following in zip(lines, widths, [*lines[1:], ""], strict=False):
            full = _NARROWEST <= usual <= _WIDEST and wide >= 0.7 * usual
            if not following or _ITEM.match(following) or not (full or following[0].islower()):
                pieces.append(f"{line}\n")
            elif line.endswith("-") and (broken := _BROKEN.search(line)):
                # The hyphen is a printer's only if the word stands whole somewhere else.
                rest = _WORD.match(following)
                whole = rest and (broken[1] + rest[0]).lower() in known
                pieces.append(line[:-1] if whole else line)
            else:
                pieces.append(line if _unspaced(line[-1]) else f"{line} ")
    return "".join(pieces)


def _unspaced(character: str) -> bool:
    wide = (
        unicodedata.east_asian_width(character) in "WF" and unicodedata.category(character) != "So"
    )
    return wide and not unicodedata.name(character, "").startswith("HANGUL")

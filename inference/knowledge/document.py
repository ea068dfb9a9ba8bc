"""What every reader hands to a build: documents, and notes for the user."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

EXAMPLES = 10
LONGEST_TITLE = 300
_CONTROLS = bytes(32 if byte < 32 and not chr(byte).isspace() else byte for byte in range(256))


@dataclass(slots=True)
class Document:
    title: str
    text: str  # One paragraph a line.
    id: str = ""
    url: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    place: str = ""  # Where the user can find it, if it is one of many in a file.
    wikipedia: bool = False  # Such articles are cut to their openings unless the user says not.

    def tidy(self) -> None:
        """Make it fit to store and show, without moving any text: offsets must hold."""
        self.text, self.id, self.url = map(_printable, (self.text, self.id, self.url))
        self.title = " ".join(_printable(self.title).split()) or "Untitled"
        if len(self.title) > LONGEST_TITLE:
            self.text += f"\n{self.title}"
            self.title = f"{self.title[: LONGEST_TITLE - 1]}…"
        self.fields = {_printable(name): _printable(value) for name, value in self.fields.items()}


def _printable(text: str) -> str:
    """With spaces for control characters. PostgreSQL refuses a NUL."""
    return text.encode(errors="replace").translate(_CONTROLS).decode()


class Notes:
    """Whatever a build left out or changed."""

    def __init__(self) -> None:
        self._lines: dict[str, None] = {}
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = defaultdict(list)

    def say(self, line: str) -> None:
        self._lines[line] = None

    def count(self, what: str, example: str = "") -> None:
        """Note something that may happen millions of times."""
        self._counts[what] += 1
        if example and self._counts[what] <= EXAMPLES:
            self._examples[what].append(example)

    def lines(self) -> tuple[str, ...]:
        lines = list(self._lines)
        for what, count in self._counts.items():
            listed = "; ".join(self._examples[what]) + ("; ..." if count > EXAMPLES else "")
            lines.append(f"{what}: {count:,}" + (f" ({listed})." if self._examples[what] else "."))
        return tuple(lines)

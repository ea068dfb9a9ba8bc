"""Reading a raw IRC log."""

import re
from dataclasses import dataclass
from pathlib import Path

from inference.errors import InputError
from inference.files import LARGEST_DOCUMENT, open_bytes, too_large

DAY = 24 * 60
_STAMP = (
    r"[\[(]?(?:[\d./-]{6,10}[ T])?(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?(?:Z| ?[AP]M)?[\])]?"
)
_MESSAGE = re.compile(
    rf"\s{{0,20}}(?:{_STAMP})?(?:\s{{0,20}}<[ @+%~&]?(?P<nick>[^\s>]+)>| {{1,20}}\* (?P<actor>\S+)"
    r"|\t[@+%~&]?(?P<tabbed>[^\s<=*-]\S*)\t)\s*(?P<text>.*)",
    re.IGNORECASE | re.DOTALL,
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m|\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x16\x1d\x1f]")
_JOINED = re.compile(r"=== (\S+) .*has joined")


@dataclass(frozen=True, slots=True)
class Message:
    line: int  # From 0.
    minute: int  # It never goes back.
    time: str
    sender: str
    text: str
    action: bool  # As in "* ann waves".
    joined: int | None  # The line on which the sender last joined.


@dataclass(frozen=True)
class Log:
    lines: int
    messages: list[Message]  # Every other line is the server's, or blank.


def _text(raw: bytes) -> str:
    return _COLOUR.sub("", raw.decode("utf-8-sig", "replace"))


def _is_stamped(line: str) -> bool:
    return bool((found := _MESSAGE.match(line)) and found["nick"] and found["hour"])


def looks_like_a_log(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_bytes(path) as file:
        return any(map(_is_stamped, _text(file.read(20_000)).split("\n")))


def read(path: Path) -> Log:
    """Only a line feed ends a line. People's clients mix encodings, so a bad byte is replaced."""
    messages: list[Message] = []
    joined: dict[str, int] = {}
    lines, clock, minute = 0, None, 0
    with open_bytes(path) as file:
        for lines, raw in enumerate(iter(lambda: file.readline(LARGEST_DOCUMENT), b""), 1):
            if len(raw) == LARGEST_DOCUMENT:
                raise too_large(f"{path}, line {lines},")
            text = _text(raw).rstrip()
            if lines == 1 and any(map(_is_stamped, text.split("\r", 50)[1:])):
                raise InputError(f"{path} ends its lines with CR alone. Save it with LF.")
            if found := _MESSAGE.match(text):
                time, sender = "", found["nick"] or found["actor"] or found["tabbed"]
                if found["hour"]:
                    time = f"{found['hour']}:{found['minute']}"
                    now = 60 * int(found["hour"]) + int(found["minute"])
                    # Some logs have a 12-hour clock, and some step back by a minute.
                    passed = (now - (now if clock is None else clock)) % (DAY // 2)
                    minute, clock = minute + passed * (passed < DAY // 2 - 5), now
                said, came = found["text"], joined.get(sender)
                messages.append(
                    Message(lines - 1, minute, time, sender, said, bool(found["actor"]), came)
                )
            elif found := _JOINED.match(text):
                joined[found[1]] = lines - 1
    if not messages:
        raise InputError(f"{path} has no line such as `[12:30] <ann> hello`. It must be UTF-8.")
    return Log(lines, messages)

"""Raw IRC logs, which are only read. Each conversation in one becomes a dialogue."""

from collections.abc import Iterator
from pathlib import Path

from inference.dialogue import Dialogue, Turn
from inference.disentangling import linking, log, paper
from inference.formats.turns import Cast

ENDINGS = (".log", ".txt")


def files(folder: Path) -> list[Path]:
    logs = [path for path in sorted(folder.rglob("*")) if {*path.suffixes} & {*ENDINGS}]
    # The annotated #ubuntu data keeps other files beside each log.
    return [path for path in logs if ".raw" in path.suffixes] or logs


def read(path: Path) -> Iterator[tuple[str, Dialogue]]:
    messages = log.read(path).messages
    nicks = {message.sender.lower() for message in messages}
    for places in linking.conversations(messages):
        cast, turns = Cast(), []
        for message in (messages[at] for at in places):
            recipient, text = paper.address(message, nicks)
            extra = {"line": message.line, "time": message.time, "recipient": recipient}
            seat = cast.seat(f"<{message.sender}>")  # So that a nick such as "bot" is no role.
            turns.append(Turn(seat, text or message.text, extra=extra))
        first = messages[places[0]].line
        dialogue = Dialogue(f"{path.name}:{first}", cast.seats, tuple(turns), ending="completed")
        yield f"{path}, line {first + 1}", dialogue

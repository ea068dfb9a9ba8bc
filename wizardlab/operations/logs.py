"""Log lines as JSON. They say where something failed, and never what anyone wrote."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime

# A link's secret part, a visit's address and a query that may hold a recruiter's id.
_PRIVATE = re.compile(r"(/(?:s|v|sign-in)/)[^\s'\"]+")


def _without_message(value: object) -> object:
    """An exception's message may quote a row or a request."""
    return type(value).__name__ if isinstance(value, BaseException) else value


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        args = tuple(map(_without_message, record.args)) if isinstance(record.args, tuple) else None
        text = str(_without_message(record.msg))
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": _PRIVATE.sub(r"\1…", text % args if args else text),
        }
        if record.exc_info and record.exc_info[1]:
            frames = traceback.extract_tb(record.exc_info[2])
            line["error"] = _without_message(record.exc_info[1])
            line["traceback"] = [f"{one.filename}:{one.lineno} {one.name}" for one in frames]
        return json.dumps(line)

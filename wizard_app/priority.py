"""Chats go first. Python runs one thread at a time, so a page beside a turn would slow both."""

import threading

PAGES_WAIT_SECONDS = 0.05  # At most, so that a busy server still lets people in.

_changed = threading.Condition()
_pending = 0


def begin() -> None:
    """Some work for a chat is queued."""
    global _pending
    with _changed:
        _pending += 1


def end() -> None:
    global _pending
    with _changed:
        _pending -= 1
        if not _pending:
            _changed.notify_all()


def give_way() -> None:
    with _changed:
        _changed.wait_for(lambda: not _pending, PAGES_WAIT_SECONDS)

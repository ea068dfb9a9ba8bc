"""Folders that appear only when they are whole."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from inference.errors import InputError

_PARTIAL = ".partial"


def ensure(folder: Path, write: Callable[[Path], None]) -> Path:
    """Have `write` fill `folder` unless it exists. Of several callers, one writes."""
    if folder.exists():
        return folder
    partial = folder.with_name(f".{folder.name}{_PARTIAL}")
    try:
        _sweep(folder.parent)
        with _claimed(partial, wait=True):
            if not folder.exists():
                partial.mkdir()
                write(partial)
                _flush(partial)
                partial.rename(folder)
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror or error}.") from None
    return folder


@contextmanager
def _claimed(partial: Path, *, wait: bool) -> Iterator[None]:
    """Sole use of `partial`, which is absent before and after. A lock ends with its process."""
    lock = partial.with_suffix(".lock")
    with FileLock(lock, blocking=wait):
        shutil.rmtree(partial, ignore_errors=True)
        try:
            yield
        finally:
            shutil.rmtree(partial, ignore_errors=True)
            with suppress(OSError):  # Windows does not delete an open file.
                lock.unlink()


def _sweep(parent: Path) -> None:
    """Remove what killed builds left, and leave the running ones alone."""
    for partial in parent.glob(f".*{_PARTIAL}"):
        with suppress(Timeout), _claimed(partial, wait=False):
            pass


def _flush(folder: Path) -> None:
    """Without this, a power cut could leave a renamed folder of empty files."""
    for path in folder.iterdir():
        if path.is_file():
            with path.open("ab") as file:
                os.fsync(file.fileno())

"""How state changes run: one transaction each, on a bounded pool of threads."""

import asyncio
import functools
import queue
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime, timedelta

from django.conf import settings
from django.db import (
    DatabaseError,
    InterfaceError,
    OperationalError,
    connection,
    connections,
    transaction,
)
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils import timezone

from wizard_app import priority

TRIES = 8
DEADLOCK = "40P01"  # PostgreSQL has chosen this transaction to give way.

failed_at = float("-inf")  # When the database was last down or full, on the monotonic clock.
_request = threading.local()
_making_places = threading.Lock()
_one_writer = threading.RLock()


class Conflict(Exception):
    """A conditional update lost a race, so what the transaction had read is out of date."""


def _in_turn() -> AbstractContextManager[object]:
    """SQLite makes a second writer sleep and try again, for up to 100 ms at a time."""
    waits = connection.vendor == "sqlite" and not connection.in_atomic_block
    return _one_writer if waits else nullcontext()


def transition[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Run in one transaction, and from the start again after a lost race.

    Such a function reads what it changes itself, so it takes ids and not rows.
    """

    @functools.wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        for _ in range(TRIES - 1):
            try:
                with _in_turn(), transaction.atomic():
                    return function(*args, **kwargs)
            except Conflict:
                continue
            except OperationalError as error:
                if getattr(error.__cause__, "pgcode", None) != DEADLOCK:
                    raise
        with _in_turn(), transaction.atomic():
            return function(*args, **kwargs)

    return run


def connected[**P, T](function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call on this thread's kept connection, and drop the connection if it fails."""
    try:
        return function(*args, **kwargs)
    except (DatabaseError, InterfaceError) as error:
        if isinstance(error, OperationalError | InterfaceError):
            global failed_at
            failed_at = time.monotonic()
        connection.close()
        raise


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(settings.DATABASE_THREADS, "database")


def call[**P, T](function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run on the pool, from a task's thread."""
    return _pool().submit(lambda: connected(function, *args, **kwargs)).result()


async def run[**P, T](function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run on the pool, from the event loop."""
    priority.begin()
    try:
        job = functools.partial(connected, function, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(_pool(), job)
    finally:
        priority.end()


def after(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)


@functools.cache
def _places() -> queue.SimpleQueue[BaseDatabaseWrapper]:
    places: queue.SimpleQueue[BaseDatabaseWrapper] = queue.SimpleQueue()
    for _ in range(settings.REQUESTS_AT_ONCE):
        (kept := connections.create_connection("default")).inc_thread_sharing()
        places.put(kept)
    return places


def _take_place() -> None:
    with _making_places:
        places = _places()
    connections["default"] = _request.place = places.get()
    priority.give_way()
    _request.place.close_if_unusable_or_obsolete()


def _leave_place() -> None:
    del connections["default"]
    _places().put(vars(_request).pop("place"))


@contextmanager
def request_place() -> Iterator[None]:
    """A burst of page requests queues for a few kept connections, and leaves the chats room."""
    _take_place()
    try:
        yield
    finally:
        _leave_place()


@contextmanager
def stepping_aside() -> Iterator[None]:
    """Give up a request's place while it waits for another service."""
    if placed := hasattr(_request, "place"):
        _leave_place()
    try:
        yield
    finally:
        if placed:
            connection.close()
            _take_place()

"""Telling browsers at once what the database holds. A lost notice only costs a heartbeat."""

import asyncio
import logging
import threading
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.conf import settings
from django.db import transaction

log = logging.getLogger(__name__)

_loop: asyncio.AbstractEventLoop | None = None
_starting = threading.Lock()


def use_loop(loop: asyncio.AbstractEventLoop | None) -> None:
    """A web process sends from its own loop: the in-memory layer wakes no other."""
    global _loop
    _loop = loop


def group(visit_id: UUID) -> str:
    return f"visit.{visit_id.hex}"


def publish(visit_id: UUID, frame: dict[str, Any], *, committed: bool = False) -> None:
    """Send `frame` to every tab of the visit, once the current transaction has committed."""
    if committed:
        _hand_over(visit_id, frame)
    else:
        transaction.on_commit(lambda: _hand_over(visit_id, frame), robust=True)


def _hand_over(visit_id: UUID, frame: dict[str, Any]) -> None:
    if loop := _sending_loop():
        asyncio.run_coroutine_threadsafe(_send(visit_id, frame), loop)


def _sending_loop() -> asyncio.AbstractEventLoop | None:
    global _loop
    with _starting:
        if _loop is None and settings.SCALED:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="notices", daemon=True).start()
    return _loop


async def _send(visit_id: UUID, frame: dict[str, Any]) -> None:
    try:
        await get_channel_layer().group_send(group(visit_id), {"type": "notice", "frame": frame})
    except Exception as error:
        log.warning("A notice was not sent: %r", error)

"""A visit's WebSocket. It holds no state that matters: it calls functions and relays notices."""

import asyncio
import itertools
import json
import logging
import time
from collections import Counter
from contextlib import suppress
from typing import Any, ClassVar
from uuid import UUID

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.utils import translation
from django.utils.translation import gettext_lazy as _
from pydantic import ValidationError

from wizard_app import database, notices
from wizard_app.chat import commands, lobby, presence
from wizard_app.chat.snapshot import Snapshot, snapshot
from wizard_app.crowd.identity import browser_of
from wizard_app.refusals import Refused

log = logging.getLogger(__name__)

TYPING_SECONDS = 1.0
MOST_SOCKETS = 10  # For one visit, in one process.
FRAMES_A_SECOND, FRAMES_AT_ONCE = 20, 200
MISSED_BEATS = 12  # Then the other end has gone without a word.
# Close codes. After either, the browser reconnects and sends its commands again.
TRY_AGAIN, TOO_FAST = 4013, 4029


class VisitConsumer(AsyncWebsocketConsumer):
    # Each share beats in its own second, so that a large study's beats are not one burst.
    shares: ClassVar[list[set[VisitConsumer]]] = [set() for _ in range(presence.BEAT_SECONDS)]
    _next_share = itertools.cycle(shares)

    open_sockets: ClassVar[Counter[UUID]] = Counter()

    visit_id: UUID
    allowance = float(FRAMES_AT_ONCE)
    heard_at = 0.0
    shown: Snapshot | None = None
    share: set[VisitConsumer] | None = None
    alive = True
    typed_at = 0.0

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels' own first waits for one thread that all of a process's sockets share.
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        self.visit_id = self.scope["url_route"]["kwargs"]["visit_id"]
        browser = browser_of(self.scope["cookies"])
        theirs = await database.run(presence.connect, self.visit_id, browser)
        if not theirs or self.open_sockets[self.visit_id] >= MOST_SOCKETS:
            await self.close()
            return
        self.open_sockets[self.visit_id] += 1
        self.share, self.heard_at = next(self._next_share), time.monotonic()
        await self.accept()
        self.share.add(self)
        try:
            await self.channel_layer.group_add(notices.group(self.visit_id), self.channel_name)
        except Exception as error:
            log.warning("A socket will get by on heartbeats: %r", error)
        await database.run(lobby.match_for, self.visit_id)
        await self.send_state()

    async def __call__(self, *args: Any) -> None:
        try:
            await super().__call__(*args)
        finally:  # Also after an error, when `disconnect` is not called.
            if self.share is not None:
                self.share.discard(self)
                self.open_sockets[self.visit_id] -= 1
                if not self.open_sockets[self.visit_id]:
                    del self.open_sockets[self.visit_id]
                    with suppress(Exception):
                        await database.run(presence.disconnect, self.visit_id)
                with suppress(Exception):
                    group = notices.group(self.visit_id)
                    await self.channel_layer.group_discard(group, self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        self.alive, now = True, time.monotonic()
        gained, self.heard_at = (now - self.heard_at) * FRAMES_A_SECOND, now
        self.allowance = min(FRAMES_AT_ONCE, self.allowance + gained) - 1
        if self.allowance < 0:
            return await self.hang_up(TOO_FAST)
        try:
            frame = commands.FRAMES.validate_json(text_data or "")
        except ValidationError:
            refusal = Refused("malformed", _("That could not be sent. Please try again."))
            return await self.answer(_key_of(text_data), refusal)
        if isinstance(frame, commands.Command):
            return await self.perform(frame)
        if frame.type == "sync":
            await self.send_state()
        elif frame.type == "typing":
            self.relay_typing()
        return None

    async def perform(self, command: commands.Command) -> None:
        try:
            refusal = await database.run(command.perform, self.visit_id)
        except Refused as raised:
            refusal = raised
        except Exception:
            log.exception("The command %s failed", type(command).__name__)
            await self.hang_up(TRY_AGAIN)
            return
        await self.answer(command.key, refusal)

    async def hang_up(self, code: int) -> None:
        with suppress(OSError, RuntimeError):
            await self.close(code)

    async def answer(self, key: str | None, refusal: Refused | None) -> None:
        if refusal is None:
            return await self.send_frame({"type": "ack", "key": key})
        with translation.override(self.shown.language if self.shown else None):
            frame = {"type": "refused", "key": key, "code": refusal.code, "reason": refusal.reason}
        return await self.send_frame(frame)

    def relay_typing(self) -> None:
        now = time.monotonic()
        if self.shown and self.shown.partner and now - self.typed_at > TYPING_SECONDS:
            self.typed_at = now
            notices.publish(self.shown.partner, {"type": "typing"}, committed=True)

    async def notice(self, message: dict[str, Any]) -> None:
        frame = message["frame"]
        if frame["type"] != "changed":
            await self.send_frame(frame)
        elif not self.shown or frame["version"] > self.shown.frame["version"]:
            await self.send_state()

    async def send_state(self) -> None:
        self.shown = await database.run(snapshot, self.visit_id)
        await self.send_frame(self.shown.frame)

    async def send_frame(self, frame: dict[str, Any]) -> None:
        # The socket may have closed meanwhile. Its browser catches up when it is back.
        with suppress(OSError, RuntimeError):
            await self.send(json.dumps(frame, ensure_ascii=False, separators=(",", ":")))


def _key_of(text: str | None) -> str | None:
    try:
        return commands.Command.model_validate_json(text or "").key
    except ValidationError:
        return None


async def beat_forever() -> None:
    """The server starts each beat, because browsers slow down the timers of a hidden tab."""
    for share in itertools.cycle(VisitConsumer.shares):
        await asyncio.sleep(1)
        if not (sockets := list(share)):
            continue
        alive = {socket.visit_id for socket in sockets if socket.alive}
        try:
            frames = await database.run(presence.beat, {s.visit_id for s in sockets}, alive)
        except Exception as error:
            log.warning("A heartbeat failed: %r", error)
            continue
        for socket in sockets:
            socket.alive = False
            if frame := frames.get(socket.visit_id):
                # One stalled connection must not hold up the others' beats.
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.05):
                        await socket.send_frame(frame)
                        if (
                            time.monotonic() - socket.heard_at
                            > MISSED_BEATS * presence.BEAT_SECONDS
                        ):
                            await socket.hang_up(TRY_AGAIN)

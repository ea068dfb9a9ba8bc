"""Django's pages under ASGI, each in one step on a kept thread and connection.

Django's own handler starts a thread and a connection for every request, and changes threads twice
for each middleware. That took most of an arrival's time.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, get_script_prefix
from django.http import HttpResponseBase
from django.urls import set_script_prefix

from wizard_app.database import request_place

THREADS = 64  # All but a few wait for a place, or for another service.
CROWD = 40  # With more requests waiting, a newcomer is asked to wait before consent.
DOOR_SECONDS = 0.1  # The longest between two newcomers.


class Pages(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.threads = ThreadPoolExecutor(THREADS, "page")
        self.door, self.idle, self.serving = asyncio.Lock(), asyncio.Event(), 0
        self.idle.set()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        with suppress(RequestAborted), await self.read_body(receive) as body:
            if scope["method"] == "GET" and scope["path"].startswith(f"{settings.PREFIX}s/"):
                await self.wait_at_the_door()
                scope = {**scope, "crowded": self.serving > CROWD}
            self.serving += 1
            self.idle.clear()
            try:
                loop = asyncio.get_running_loop()
                response = await loop.run_in_executor(self.threads, self.respond, scope, body)
            finally:
                self.serving -= 1
                if not self.serving:
                    self.idle.set()
            await self.send_response(response, send)

    async def wait_at_the_door(self) -> None:
        """In a rush, those who are in go first. Otherwise all would crawl to the lobby together."""
        async with self.door:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.idle.wait(), DOOR_SECONDS)

    def respond(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        set_script_prefix(get_script_prefix(scope))
        with request_place():
            request, refusal = self.create_request(scope, body)
            response = refusal if request is None else self.get_response(request)
            assert response is not None
            response.close()
        return response

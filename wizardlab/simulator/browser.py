"""The part of a browser that the simulator needs: cookies, forms and a socket that comes back."""

import asyncio
import functools
import json
import ssl
import time
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urljoin, urlsplit

import httpx
import lxml.html
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from inference.errors import InputError

OUTAGE_SECONDS = 120  # How long a server that has answered may be away.
FIRST_CONTACT_SECONDS = 5
SILENCE_SECONDS = 15
LOST = (OSError, TimeoutError, WebSocketException, httpx.HTTPError)


@functools.cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


class Page:
    def __init__(self, url: str, status: int, html: str) -> None:
        self.url, self.status = url, status
        self.root = lxml.html.fromstring(html or "<p>")

    def has(self, attribute: str) -> bool:
        return self.root.find(f".//*[@{attribute}]") is not None

    def controls(self) -> list[dict[str, str]]:
        return [
            {str(k): str(v) for k, v in one.items()} for one in self.root.iter("input", "textarea")
        ]

    def words(self) -> str:
        return " ".join(" ".join(map(str, self.root.itertext())).split())


class Browser:
    reached: set[str] = set()  # The sites that have answered.

    def __init__(self, link: str) -> None:
        parts = urlsplit(link)
        self.origin = f"{parts.scheme}://{parts.netloc}"
        self.site = urljoin(link, "../../")
        # Kept by hand: the site may be reached here by another address than its cookies name.
        self.cookies: dict[str, str] = {}

    async def open(self, url: str, form: dict[str, str] | None = None) -> Page:
        async def request() -> httpx.Response:
            async with httpx.AsyncClient(verify=_tls(), trust_env=False, timeout=60) as client:
                method = "GET" if form is None else "POST"
                headers = {"Origin": self.origin, **self._cookie_header()}
                response = await client.request(method, url, data=form, headers=headers)
            if response.is_server_error:
                response.raise_for_status()
            return response

        response = await self._retrying(request)
        for header in response.headers.get_list("set-cookie"):
            name, _, value = header.partition(";")[0].partition("=")
            self.cookies[name] = value
        if response.is_redirect:
            return await self.open(urljoin(url, response.headers["location"]))
        return Page(url, response.status_code, response.text)

    async def socket(self, page_url: str) -> ClientConnection | None:
        """None if the server knows no such visit."""

        async def attempt() -> ClientConnection | None:
            try:
                return await connect(
                    f"ws{page_url.removeprefix('http')}socket",
                    additional_headers={"Origin": self.origin, **self._cookie_header()},
                    ssl=_tls() if page_url.startswith("https") else None,
                    proxy=None,
                    open_timeout=60,
                    ping_interval=None,
                    max_size=None,
                )
            except InvalidStatus as error:
                if error.response.status_code == 403:
                    return None
                raise

        return await self._retrying(attempt)

    def _cookie_header(self) -> dict[str, str]:
        pairs = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        return {"Cookie": pairs} if pairs else {}

    async def _retrying[T](self, attempt: Callable[[], Awaitable[T]]) -> T:
        started, pause = time.monotonic(), 0.1
        while True:
            try:
                result = await attempt()
            except LOST as error:
                patience = OUTAGE_SECONDS if self.site in self.reached else FIRST_CONTACT_SECONDS
                if time.monotonic() - started > patience:
                    cause = type(error).__name__
                    raise InputError(
                        f"The site at {self.site} does not answer ({cause})."
                    ) from None
                await asyncio.sleep(pause)
                pause = min(2 * pause, 2)
            else:
                self.reached.add(self.site)
                return result


async def receive(socket: ClientConnection) -> dict[str, Any]:
    async with asyncio.timeout(SILENCE_SECONDS):
        frame: dict[str, Any] = json.loads(await socket.recv())
    return frame

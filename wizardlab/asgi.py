"""The web process: pages, static files and sockets, with the loops that run beside them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from channels.routing import URLRouter
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, parse_cookie
from django.http.request import split_domain_port, validate_host
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

import wizardlab.celery  # noqa: F401
from wizard_app import database, notices, queues
from wizard_app.chat.consumers import beat_forever
from wizard_app.chat.sweeper import sweep_forever
from wizard_app.jobs import workers
from wizardlab.handler import Pages
from wizardlab.urls import sockets

LARGEST_BODY = 2_500_000
LARGEST_UPLOAD = 4_000_000_000


class Assets(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        # Checked by ETag each time, so that an upgrade never mixes old and new modules.
        response.headers["Cache-Control"] = "no-cache"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response


@asynccontextmanager
async def _running(app: object) -> AsyncIterator[None]:
    notices.use_loop(asyncio.get_running_loop())
    if not settings.SCALED:
        queues.start_embedded_workers()
        workers.announce(list(queues.THREADS))
    loops = [asyncio.create_task(loop()) for loop in (sweep_forever, beat_forever)]
    yield
    for loop in loops:
        loop.cancel()


_pages: ASGIApp = Router(
    [Mount("/static", Assets(directory=settings.ASSETS / "static"))],
    redirect_slashes=False,
    default=Pages(),
    lifespan=_running,
)
_sockets: ASGIApp = CookieMiddleware(URLRouter(sockets))


def _from_our_own_page(headers: Headers) -> bool:
    """Browsers send cookies with a socket whichever site opens it."""
    origin, host = headers.get("origin", ""), headers.get("host", "")
    if origin in settings.CSRF_TRUSTED_ORIGINS:
        return True
    known = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return known and origin in (f"http://{host}", f"https://{host}")


def _from_an_admin(cookies: dict[str, str]) -> bool:
    request = HttpRequest()
    request.session = SessionStore(cookies.get(settings.SESSION_COOKIE_NAME))
    return bool(get_user(request).is_superuser)


async def _refuse_body(headers: Headers) -> Response | None:
    """Django would read all of a body to disk before it asks who sent it."""
    if "transfer-encoding" in headers:
        return PlainTextResponse("Send a Content-Length.", 411)
    size, limit = int(headers.get("content-length", 0)), LARGEST_BODY
    if size > limit and await database.run(_from_an_admin, parse_cookie(headers.get("cookie", ""))):
        limit = LARGEST_UPLOAD
    return PlainTextResponse(f"The request is over {limit:,} bytes.", 413) if size > limit else None


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        return await _pages(scope, receive, send)
    # Some proxies strip the prefix and some keep it.
    root = settings.PREFIX.rstrip("/")
    rest = "/" if scope["path"] == root else scope["path"]
    path = rest if rest.startswith(settings.PREFIX) else root + rest
    scope = {**scope, "path": path, "root_path": root}
    headers = Headers(scope=scope)
    if scope["type"] == "http":
        if settings.PUBLIC_URL and headers.get("host") == settings.PUBLIC_URL.netloc:
            scope["scheme"] = settings.PUBLIC_URL.scheme  # The proxy has taken the TLS off.
        return await (await _refuse_body(headers) or _pages)(scope, receive, send)
    known = any(route.resolve(path.removeprefix(settings.PREFIX)) for route in sockets)
    if known and _from_our_own_page(headers):
        return await _sockets(scope, receive, send)
    return await send({"type": "websocket.close"})

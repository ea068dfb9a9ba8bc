"""Who is asking: a browser is known by a random cookie, the simulator by a signed token."""

import hashlib
import secrets
from collections.abc import Mapping

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponseBase

COOKIE = "wizardlab_browser"
YEAR = 365 * 24 * 3600


def browser_of(cookies: Mapping[str, str]) -> str | None:
    """What the database keeps in place of the cookie."""
    secret = cookies.get(COOKIE)
    return hashed(secret) if secret else None


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def secret_of(request: HttpRequest) -> str:
    return request.COOKIES.get(COOKIE) or secrets.token_urlsafe(32)


def remember(request: HttpRequest, response: HttpResponseBase, secret: str = "") -> None:
    """Give the browser its cookie. It comes with the form, so a double click is one arrival."""
    response.set_cookie(
        COOKIE,
        secret or secret_of(request),
        max_age=YEAR,
        path=settings.SESSION_COOKIE_PATH,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def simulation_token(study_name: str, group: str = "") -> str:
    return signing.dumps({"study": study_name, "group": group}, salt="simulation")


def simulation_of(token: str) -> dict[str, str] | None:
    try:
        return dict(signing.loads(token, salt="simulation", max_age=24 * 3600))
    except signing.BadSignature:
        return None

"""Pages that belong to the site as a whole."""

from channels.generic.websocket import AsyncWebsocketConsumer
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import salted_hmac


def site_id() -> str:
    """Tells this site from another that a proxy might lead to, and gives nothing away."""
    return salted_hmac("health", "site").hexdigest()[:12]


class HealthSocket(AsyncWebsocketConsumer):
    """Opens and closes, to show that a proxy lets sockets through."""

    async def connect(self) -> None:
        await self.accept()
        await self.close()


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        connection.cursor().close()
    except DatabaseError:
        return HttpResponse("no database\n", status=503, content_type="text/plain")
    return HttpResponse("ok\n", content_type="text/plain", headers={"Wizardlab-Site": site_id()})


def expired_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return render(request, "expired.html", status=403)

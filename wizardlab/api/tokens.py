"""Making, checking and revoking the API's tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from wizard_app.studies import audit
from wizardlab.api.models import Token


def _digest(secret: str) -> str:
    """A fast hash will do, since the secret is too long to guess."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@transaction.atomic
def issue(user: User, name: str) -> str:
    secret = f"wzl_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, digest=_digest(secret))
    audit.record(user, None, f"Made the API token {name}")
    return secret


@transaction.atomic
def revoke(token: Token, *, by: User) -> None:
    audit.record(by, None, f"Revoked the API token {token.name} of {token.user}")
    token.delete()


def user_with(secret: str) -> User | None:
    found = Token.objects.filter(digest=_digest(secret), user__is_active=True)
    if not (token := found.select_related("user").first()):
        return None
    if token.used_on != (today := timezone.now().date()):
        found.update(used_on=today)
    return token.user

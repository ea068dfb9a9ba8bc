"""Staff accounts. None has a password until its owner sets one."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils import timezone

from inference.errors import InputError
from wizard_app.database import after
from wizard_app.studies import audit
from wizardlab.console.models import SignInLink

FIRST_ADMIN = "admin"
LINK_SECONDS = 24 * 3600


def named(name: str) -> User:
    if not User.objects.filter(is_superuser=True).exists():
        User.objects.create_superuser(FIRST_ADMIN)
    if user := User.objects.filter(username=name.replace("\0", "")).first():
        return user
    raise InputError(f"There is no member of staff named {name!r}.")


def add(name: str, *, admin: bool, by: object) -> User:
    user = User(username=name.strip(), is_staff=True, is_superuser=admin)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    user.save()
    audit.record(by, None, f"Added {user} as {'an admin' if admin else 'a researcher'}")
    return user


def first_link(site_url: str) -> str | None:
    """A link for the admin, until someone has signed in."""
    admins = User.objects.filter(is_superuser=True)
    if admins.exclude(last_login=None).exists():
        return None
    return new_link(admins.first() or named(FIRST_ADMIN), site_url)


def new_link(user: User, site_url: str) -> str:
    token = secrets.token_urlsafe(32)
    SignInLink.objects.create(digest=_digest(token), user=user, deadline=after(LINK_SECONDS))
    return f"{site_url}sign-in/{token}/"


def use_link(token: str) -> User | None:
    """Using one link ends the user's others, which may still stand in an old log."""
    links = SignInLink.objects.filter(
        digest=_digest(token), deadline__gt=timezone.now(), user__is_active=True
    )
    link = links.select_related("user").first()
    if link is None or not links.delete()[0]:
        return None
    SignInLink.objects.filter(user=link.user).delete()
    return link.user


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()

"""The folder that holds all state, and the address that people reach the site at."""

import os
import re
import secrets
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from filelock import FileLock
from platformdirs import user_data_path

from inference.errors import InputError


def folder() -> Path:
    path = Path(os.environ.get("WIZARDLAB_HOME") or user_data_path("wizardlab")).expanduser()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {path} as WIZARDLAB_HOME: {error.strerror}.") from None
    return path.resolve()


def private_file(path: Path) -> Path:
    """Create it for this user alone, in case others can read the folder."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(home: Path) -> str:
    with FileLock(home / "secret_key.lock"):
        path = private_file(home / "secret_key")
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(48))
        return path.read_text().strip()


def parse_url(url: str) -> SplitResult:
    """In the form that a browser gives as its origin, with a path that ends in a slash."""
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        host = ""
    if not host or parts.scheme not in ("http", "https") or parts.query or parts.fragment:
        raise InputError(f"{url!r} is not a URL such as https://example.org/lab/")
    if not re.fullmatch(r"(/[\w.~-]+)*/?", parts.path, re.ASCII):
        raise InputError(f"The path of {url!r} may hold only letters, digits and . ~ _ - /")
    netloc = f"[{host}]" if ":" in host else host
    if port not in (None, {"http": 80, "https": 443}[parts.scheme]):
        netloc += f":{port}"
    return SplitResult(parts.scheme, netloc, parts.path.rstrip("/") + "/", "", "")


def remember_url(url: str) -> None:
    (folder() / "url").write_text(url)


def last_url() -> str:
    """Where the site was last served, for the links that commands print."""
    if public := os.environ.get("WIZARDLAB_PUBLIC_URL"):
        return parse_url(public).geturl()
    path = folder() / "url"
    return path.read_text() if path.exists() else "http://127.0.0.1:8000/"

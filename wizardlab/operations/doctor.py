"""Checks of everything that a study depends on. Each failure names its fix."""

import shutil
import ssl
from collections.abc import Callable, Iterator
from urllib.parse import urlsplit

import httpx
import redis
from django.conf import settings
from django.db import connection
from django.db.models import Q
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from inference.errors import InputError
from inference.knowledge.panel import build_panel
from wizard_app.chat import probing
from wizard_app.crowd import prolific
from wizard_app.jobs import health
from wizard_app.studies import corpora
from wizard_app.studies.models import CorpusVersion, Study, WizardVersion
from wizardlab import pages

LEAST_FREE_BYTES = 500_000_000
Check = tuple[str, Callable[[], str]]  # It returns what it found, or raises InputError.


def checks(url: str) -> Iterator[Check]:
    live = Study.objects.exclude(state=Study.State.CLOSED)
    yield "database", lambda: f"{connection.display_name}, with every migration applied"
    yield "disk", _disk
    yield "broker", _broker
    yield "workers", _workers
    for version in CorpusVersion.objects.filter(pk__in=live.values("corpus")):
        yield f"corpus {version}", lambda version=version: _corpus(version)  # type: ignore[misc]
    in_use = Q()
    for held_as in ("wizard", "fallback", "systems__wizard"):
        in_use |= Q(pk__in=live.values(held_as))
    for wizard in WizardVersion.objects.filter(in_use):
        yield f"model {wizard}", lambda wizard=wizard: _model(wizard)  # type: ignore[misc]
    if live.exclude(recruiter_study="").exists():
        yield "Prolific", _prolific
    yield "public URL", lambda: _url(url)


def _disk() -> str:
    if (free := shutil.disk_usage(settings.HOME).free) < LEAST_FREE_BYTES:
        raise InputError(f"Only {free // 10**6} MB are free. Make room in {settings.HOME}.")
    return f"{free // 10**9} GB free in {settings.HOME}"


def _broker() -> str:
    if not settings.SCALED:
        return "none is needed in embedded mode"
    try:
        redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=3, socket_timeout=3).ping()
    except (redis.RedisError, ValueError) as error:
        raise InputError(f"{error} Start Redis, or correct REDIS_URL.") from None
    return "Redis answers"


def _workers() -> str:
    queues = health.queues()
    if idle := ",".join(queue.name for queue in queues if not queue.workers):
        fix = f"wizardlab worker --queues {idle}" if settings.SCALED else "wizardlab serve"
        raise InputError(f"Nothing takes tasks from {idle}. Start `{fix}`.")
    return ", ".join(f"{queue.workers} on {queue.name}" for queue in queues)


def _corpus(version: CorpusVersion) -> str:
    try:
        build_panel(corpora.index_of(version), "", ["Hello"])
    except Exception as error:
        fix = "Every process needs the same WIZARDLAB_HOME. If it is lost, restore a backup."
        raise InputError(f"{version.path} cannot be searched ({error}). {fix}") from None
    return f"{version.passages:,} passages"


def _model(wizard: WizardVersion) -> str:
    if error := probing.check(wizard):
        raise InputError(f"{error} Correct its settings, or its worker's packages and keys.")
    return "it answers"


def _prolific() -> str:
    try:
        next(prolific.Client(tries=1).studies(), None)
    except InputError as error:
        raise InputError(f"{error} Check PROLIFIC_TOKEN.") from None
    return "the token works"


def _url(url: str) -> str:
    parts = urlsplit(url)
    tls = ssl.create_default_context()  # The system's authorities, as a browser here would have.
    local = parts.hostname in ("127.0.0.1", "localhost", "::1")
    try:
        answer = httpx.get(f"{url}healthz", timeout=10, verify=tls, trust_env=not local)
    except httpx.HTTPError as error:
        fix = "Start `wizardlab serve`, and check the proxy, its certificate and --public-url."
        raise InputError(f"{url} does not answer ({error}). {fix}") from None
    if answer.headers.get("wizardlab-site") != pages.site_id():
        fix = "Point the proxy at this server, pass on the Host header, and check --public-url."
        raise InputError(f"{url} answers {answer.status_code}, and not as this site. {fix}")
    try:
        origin = {"Origin": f"{parts.scheme}://{parts.netloc}"}
        socket = f"ws{url.removeprefix('http')}healthz"
        with connect(socket, additional_headers=origin, proxy=None if local else True):
            pass
    except (OSError, WebSocketException) as error:
        fix = "Have the proxy pass on the Upgrade and Connection headers."
        raise InputError(f"A WebSocket to {url} does not open ({error}). {fix}") from None
    return f"{url} serves pages and sockets" + ", to this computer only" * local

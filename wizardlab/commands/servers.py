import ipaddress
import os
import socket
import threading

import click
lazy import uvicorn
lazy from django.conf import settings
lazy from django.db import connection
lazy from filelock import FileLock, Timeout

from inference.errors import InputError
from wizardlab.bootstrap import setup
from wizardlab.commands import allow_many_sockets, calm_collector, say
lazy from wizard_app.jobs import running, workers
lazy from wizard_app.queues import THREADS
lazy from wizard_app.studies import lifecycle
lazy from wizardlab import home
lazy from wizardlab.celery import app
lazy from wizardlab.console import accounts

LARGEST_FRAME = 64 * 1024


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option(
    "--public-url",
    envvar="WIZARDLAB_PUBLIC_URL",
    help="Where people reach the site through a proxy or tunnel, such as https://host/lab/.",
)
def serve(host: str, port: int, public_url: str | None) -> None:
    """Run the site."""
    # By default, idle threads and BLAS buffers reserve a gigabyte, which a memory limit counts.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    threading.stack_size(2 << 20)
    allow_many_sockets()
    public = home.parse_url(public_url).geturl() if public_url else None
    listener = _listen(host, port)
    address = ipaddress.ip_address(listener.getsockname()[0])
    if public:
        os.environ["WIZARDLAB_PUBLIC_URL"] = public
    elif str(address) not in ("127.0.0.1", "::1"):
        os.environ["WIZARDLAB_ANY_HOST"] = "1"
    setup()
    only_one = FileLock(settings.HOME / "serve.lock", blocking=False)
    if not settings.SCALED:
        try:
            only_one.acquire()
        except Timeout:
            raise InputError(
                f"Another `serve` is using {settings.HOME}. "
                "For more than one, set DATABASE_URL and REDIS_URL."
            ) from None
    name = socket.gethostname() if address.is_unspecified else host
    url = public or f"http://{f'[{name}]' if ':' in name else name}:{port}/"
    home.remember_url(url)
    with FileLock(settings.HOME / "first-start.lock"):
        lifecycle.demo()
        link = accounts.first_link(url)
    connection.close()

    say(f"wizardlab is at {url} and keeps its data in {settings.HOME}")
    if link:
        say(f"Sign in with this link, which works once:\n  {link}")
    config = uvicorn.Config(
        "wizardlab.asgi:application",
        lifespan="on",
        log_config=None,
        access_log=False,  # A study's link may hold a recruiter's id.
        server_header=False,
        ws_max_size=LARGEST_FRAME,
        ws_per_message_deflate=False,
        ws_ping_interval=None,  # Heartbeats do that job.
        timeout_graceful_shutdown=5,
    )
    config.load()
    calm_collector()
    uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}") from None


@click.command()
@click.option("--queues", default="knowledge,generate,background", show_default=True)
def worker(queues: str) -> None:
    """Run Celery tasks, when DATABASE_URL and REDIS_URL are set."""
    setup()
    names = [name.strip() for name in queues.split(",")]
    if unknown := [name for name in names if name not in THREADS]:
        raise InputError(f"There is no queue {unknown[0]!r}. There are: {', '.join(THREADS)}.")
    if not settings.SCALED:
        raise InputError("A worker needs DATABASE_URL and REDIS_URL. Without them `serve` works.")
    say(f"The worker takes tasks from: {', '.join(names)}")
    workers.announce(names)
    calm_collector()
    # Threads: a model has its own process, and a search releases the interpreter's lock.
    app.Worker(
        queues=names,
        pool_cls="threads",
        concurrency=sum(THREADS[name] for name in names),
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


@click.command("run-job", hidden=True)
@click.argument("job")
def run_job(job: str) -> None:
    setup()
    running.be_the_child(job)

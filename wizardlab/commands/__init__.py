"""One file for each group of commands. Data goes to standard output, messages to standard error."""

import gc
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
lazy from tqdm import tqdm

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)


def say(message: str) -> None:
    click.echo(message, err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value))


@contextmanager
def status() -> Iterator[Callable[[str], None]]:
    """A line that says how long work is getting on."""
    with tqdm(bar_format="{elapsed} {desc}", delay=1, mininterval=1, leave=False) as bar:

        def show(text: str) -> None:
            bar.set_description_str(text, refresh=False)
            bar.update()

        yield show


def allow_many_sockets() -> None:
    """The usual soft limit of 1,024 open files is about 500 dialogues."""
    with suppress(ImportError, ValueError):  # Windows has no such limit.
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65536)), hard))


def calm_collector() -> None:
    """Otherwise each full collection walks all of Django, and every chat waits."""
    gc.freeze()
    gc.set_threshold(20_000)

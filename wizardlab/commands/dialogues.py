import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

import click
lazy from pydantic import ValidationError
lazy from tqdm import tqdm

from inference.errors import InputError
from inference.formats import FORMATS, READERS, WRITERS
from inference.formats.export import Knowledge, Part
from wizardlab.bootstrap import setup
from wizardlab.commands import FILE, FILE_OR_FOLDER, print_json, say
lazy from inference.disentangling import linking, log, paper
lazy from inference.files import explain
lazy from inference.formats import jsonl
lazy from wizard_app.studies import audit, lifecycle
lazy from wizardlab.exchange import exporting, importing

DAY = click.DateTime(["%Y-%m-%d"])


@click.group()
def dialogues() -> None:
    """Take dialogues out, and bring others in."""


def _day(context: click.Context, option: click.Parameter, value: datetime | None) -> object:
    return value and value.date()


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int | None], None]]:
    # Millions of small tuples, none of them in a cycle, would keep the collector busy.
    gc.set_threshold(100_000)
    with tqdm(unit=" dialogues", delay=1, leave=False, mininterval=0.5) as bar:

        def show(what: str, done: int, total: int | None) -> None:
            bar.desc, bar.total = what, total
            bar.update(done - bar.n)

        yield show


@dialogues.command(
    epilog="\b\n" + "\n".join(f"{name:9} {FORMATS[name].summary}" for name in WRITERS)
)
@click.argument("study")
@click.option("--format", required=True, type=click.Choice(WRITERS, case_sensitive=False))
@click.option("--out", required=True, type=click.Path(path_type=Path))
@click.option("--simulated", is_flag=True, help="Add the simulated dialogues.")
@click.option("--demo", is_flag=True, help="Add the previews that staff held.")
@click.option("--rejected", is_flag=True, help="Add those in which someone's work was rejected.")
@click.option("--released", is_flag=True, help="Only those that both partners agreed to release.")
@click.option("--complete", is_flag=True, help="Only those that were completed.")
@click.option("--approved", is_flag=True, help="Only those in which all work was approved.")
@click.option("--min-rating", type=float, help="The lowest mean score on the measure.")
@click.option("--measure", default="engagement", show_default=True)
@click.option("--since", type=DAY, callback=_day, help="The first day, in UTC.")
@click.option("--until", type=DAY, callback=_day, help="The last day, in UTC.")
@click.option("--system", multiple=True, help="A round's system, a model Wizard, or human.")
@click.option("--search", default="", help="Text in the topic or in a message.")
@click.option("--split", type=click.Choice(get_args(Part)), help="Only this split.")
@click.option("--seed", default=0, help="Of the splits.")
@click.option("--hold-out", type=click.FloatRange(0, 1), help="Share of topics to make unseen.")
@click.option(
    "--knowledge",
    type=click.Choice(get_args(Knowledge)),
    default="picked",
    help="What `messages` puts before each reply.",
)
@click.option("--licence", "--license", default="", help="For the data card, such as cc-by-4.0.")
@click.option("--attribution", default="", help="A line of credit for the data card.")
@click.option("--unmasked", is_flag=True, help="Keep contact details in the text. This is logged.")
@click.option("--overwrite", is_flag=True, help="Replace files in the folder that are in the way.")
def export(study: str, out: Path, **options: Any) -> None:
    """Write the dialogues of STUDY to a file or folder."""
    setup()
    try:
        order = exporting.Order.model_validate({**options, "selection": options})
    except ValidationError as error:
        raise InputError(explain(error)) from None
    with _progress() as show:
        notes = exporting.export(
            lifecycle.named(study),
            order,
            out,
            by=audit.COMMAND_LINE,
            progress=lambda done, total: show("Exporting", done, total),
        )
    say("\n".join(notes))


@dialogues.command("import")
@click.argument("study")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE_OR_FOLDER)
@click.option(
    "--format",
    "kind",
    type=click.Choice(READERS, case_sensitive=False),
    help="Recognised from the first file if left out.",
)
def import_(study: str, files: tuple[Path, ...], kind: str | None) -> None:
    """Add dialogues to STUDY, which is created if it is new."""
    setup()
    with _progress() as show:
        notes = importing.import_files(study, files, kind, by=audit.COMMAND_LINE, progress=show)
    say("\n".join(notes))


@dialogues.command()
@click.argument("file", metavar="LOG", type=FILE)
@click.option("--method", type=click.Choice(["default", "paper"]), default="default")
def disentangle(file: Path, method: str) -> None:
    """Print each conversation of a raw IRC log, as the numbers of its lines from 0."""
    read = log.read(file)
    lines = [message.line for message in read.messages]
    if method == "paper":
        found = [[lines[at] for at in one] for one in paper.conversations(read.messages)]
    else:
        with tqdm(total=len(lines), unit=" messages", delay=1, leave=False) as bar:
            linked = linking.conversations(read.messages, lambda done: bar.update(done - bar.n))
        found = [[lines[at] for at in one] for one in linked]
        found += [[line] for line in set(range(read.lines)).difference(lines)]
    for conversation in sorted(found):
        click.echo(" ".join(map(str, conversation)))


@dialogues.command()
def schema() -> None:
    """Print the JSON Schema of a line of the format jsonl."""
    print_json(jsonl.schema())

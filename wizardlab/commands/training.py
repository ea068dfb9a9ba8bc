import tomllib
from pathlib import Path
from typing import Any

import click

from inference.errors import InputError
from inference.wizards import TRAINABLE
from wizardlab.bootstrap import setup
from wizardlab.commands import FILE, FILE_OR_FOLDER, print_json, say, status
lazy from inference.knowledge.index import Index
lazy from inference.training import evaluating, running
lazy from wizard_app.studies import corpora, wizards

DATA = click.option("--data", required=True, type=FILE_OR_FOLDER, help="Any export, or turns.")
CORPUS = click.option("--corpus", help="Where to draw distractors from, for turns with no panel.")
MODEL_TURNS = click.option("--model-turns", is_flag=True, help="Also use turns that models made.")


def _index(name: str | None) -> Index | None:
    if name is None:
        return None
    setup()
    return corpora.index_of(corpora.latest(name))


def _setting(given: str) -> tuple[str, Any]:
    name, equals, value = map(str.strip, given.partition("="))
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, and not {given!r}.")
    try:
        return name.replace("-", "_"), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return name.replace("-", "_"), value  # Text needs no quotes.


@click.command(epilog=f"KIND is one of: {', '.join(TRAINABLE)}.")
@click.argument("kind")
@DATA
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--max-minutes", "minutes", type=click.FloatRange(0, 10**6, min_open=True))
@click.option("--seed", default=0, show_default=True)
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A kind's setting.")
@click.option("--graph", type=FILE, help="Triples, for the kinds that recommend.")
@CORPUS
@MODEL_TURNS
def train(
    kind: str,
    data: Path,
    out: Path,
    seed: int,
    settings: tuple[str, ...],
    corpus: str | None,
    **options: Any,
) -> None:
    """Train a Wizard into a new folder. After a stop, the same command resumes."""
    given = {"seed": seed} | dict(map(_setting, settings))
    with status() as show:
        record = running.train(
            kind, data, out, given, corpus=_index(corpus), progress=show, **options
        )
    say(f"{record['ending']} {out} is a Wizard, and its README.md has its figures.")


@click.command()
@click.argument("name", metavar="WIZARD")
@DATA
@click.option("--limit", type=click.IntRange(1), help="A seeded sample of each split's turns.")
@CORPUS
@MODEL_TURNS
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def evaluate(name: str, data: Path, corpus: str | None, as_json: bool, **options: Any) -> None:
    """Compare a Wizard's picks and replies with people's."""
    setup()
    spec = wizards.named(name).spec
    with status() as show:
        figures = evaluating.evaluate(spec, data, corpus=_index(corpus), progress=show, **options)
    if left_out := figures["trained_on_and_left_out"]:
        say(f"Left out {left_out:,} turns that {name} was trained on.")
    if as_json:
        return print_json(figures)
    return _show(figures["splits"])


def _show(figures: dict[str, Any], indent: str = "") -> None:
    for name, value in figures.items():
        click.echo(f"{indent}{name}:" + ("" if isinstance(value, dict) else f" {value}"))
        if isinstance(value, dict):
            _show(value, f"{indent}  ")

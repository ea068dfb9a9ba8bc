from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click
lazy from tqdm import tqdm

from wizardlab.bootstrap import setup
from wizardlab.commands import FILE, FILE_OR_FOLDER, print_json, say, status
lazy from inference.files import read_jsonl
lazy from inference.knowledge import retrievers
lazy from inference.knowledge.download import download as fetch
lazy from wizard_app.studies import corpora


@dataclass
class Query:
    turns: list[str]
    topic: str | None = None


@click.group()
def corpus() -> None:
    """Build and search the knowledge that Wizards see."""


@corpus.command()
@click.argument("name")
@click.argument("files", nargs=-1, required=True, type=FILE_OR_FOLDER)
@click.option(
    "--openings/--whole",
    default=None,
    help="Keep only each article's opening, or all of it. Wikipedia dumps default to openings.",
)
def add(name: str, files: tuple[Path, ...], openings: bool | None) -> None:
    """Build a new version of the corpus NAME from files or folders."""
    setup()
    _build(name, files, openings)


@corpus.command()
@click.argument("name")
@click.option("--wiki", required=True, help="A Wikipedia, such as simple, en or ja.")
@click.option("--openings/--whole", default=True, help="Keep each article's opening, or all of it.")
def download(name: str, wiki: str, openings: bool) -> None:
    """Fetch a Wikipedia, and build it as the corpus NAME. A broken download resumes."""
    setup()
    _build(corpora.check_name(name), fetch(wiki), openings)


def _build(name: str, files: Sequence[Path], openings: bool | None) -> None:
    with status() as show:
        version, notes = corpora.add(name, files, openings=openings, progress=show)
    for note in notes:
        say(note)
    say(corpora.describe(version))


@corpus.command()
@click.argument("name")
@click.argument("queries", type=FILE)
@click.option("--retriever", type=click.Choice(["default", "paper"]), default="default")
@click.option("-k", default=7, show_default=True, type=click.IntRange(1, 1000))
def search(name: str, queries: Path, retriever: str, k: int) -> None:
    """Print the best titles for each line {"turns": [...], "topic"?: ...} of QUERIES."""
    setup()
    index = corpora.index_of(corpora.latest(name))
    checked = list(read_jsonl(queries, Query))
    retrievers.prepare(index, retriever)
    for query in tqdm(checked, desc="Searching", delay=2, leave=False):
        hits = retrievers.search(
            index, query.turns, topic=query.topic or "", retriever=retriever, k=k
        )
        print_json({"titles": [passage.title for passage in hits]})

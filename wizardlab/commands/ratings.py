from pathlib import Path

import click

from inference.errors import InputError
from wizardlab.commands import FILE, print_json, say, status
lazy from evaluation.report.evidence import Evidence
lazy from evaluation.report.report import Report
lazy from evaluation.statistics.ratings import read_ratings
lazy from evaluation.statistics.scale import parse_scale


@click.group()
def ratings() -> None:
    """Analyse ratings that were collected anywhere."""


@ratings.command()
@click.argument("file", type=FILE)
@click.option("--scale", default="1-5", show_default=True, help="The lowest and highest score.")
@click.option(
    "--primary", metavar="MEASURE", help="The measure that you chose before rating began."
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A new folder for the report, its tables and its figures.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
def analyse(file: Path, scale: str, primary: str | None, out: Path | None, as_json: bool) -> None:
    """Compare systems from a CSV with the columns dialogue, system, rater, measure and score."""
    limits = parse_scale(scale)
    rows, notes = read_ratings(file, limits)
    if primary is not None:
        measures = {name.casefold(): name for name in {row.measure for row in rows}}
        if primary.casefold() not in measures:
            known = ", ".join(sorted(measures.values()))
            raise InputError(f"{file} has no measure named {primary!r}. It has: {known}.")
        primary = measures[primary.casefold()]

    report = Report(Evidence(f"Ratings in {file.name}", rows, limits, primary))
    for note in notes:
        say(note)
    for name, result in report.analysis.measures.items():
        for note in result.notes:
            say(f"{name}: {note}")
    if out:
        with status() as show:
            report.write(out, show)
        say(f"Wrote {out / 'report.html'}, with its tables and figures.")
    if as_json:
        print_json(report.as_json())
    else:
        click.echo(report.text())

from pathlib import Path

import click

from inference.errors import InputError
from wizardlab.commands import FILE, plan, print_json, say, status, study
lazy from evaluation.reporting import report_of


@click.group("round", commands=[plan.plan])
def rounds() -> None:
    """Compare Wizards by people's ratings. A round is a study, so those commands work too."""


@rounds.command()
@click.argument("file", type=FILE)
def create(file: Path) -> None:
    """Create a round from a TOML file with `name`, and `systems` or `rate`."""
    created = study.create_from(file, round_only=True)
    say(f"Created {created.name!r} as a draft. `wizardlab round launch` freezes and opens it.")


rounds.add_command(study.open_study, "launch")
rounds.add_command(study.pause)
rounds.add_command(study.close)


@rounds.command()
@click.argument("name")
@click.option("--simulated", is_flag=True, help="Of the simulated raters, and not the real ones.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A new folder for the report, its tables and its figures.",
)
@study.AS_JSON
def report(name: str, simulated: bool, out: Path | None, as_json: bool) -> None:
    """Print what the round's ratings show."""
    chosen = study.find(name)
    if chosen.opened_at is None:
        raise InputError(f"{name!r} has not been launched.")
    made = report_of(chosen, "simulated" if simulated else "real")
    if out:
        with status() as show:
            made.write(out, show)
        say(f"Wrote {out / 'report.html'}, with its tables and figures.")
    if as_json:
        print_json(made.as_json())
    else:
        click.echo(made.text())

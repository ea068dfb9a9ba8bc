import sys
from pathlib import Path

import click

from inference.errors import InputError
from wizardlab.bootstrap import setup
from wizardlab.commands import FILE, say, status
lazy from wizard_app.studies import audit
lazy from wizardlab import home
lazy from wizardlab.operations import backup as backups
lazy from wizardlab.operations import metrics
lazy from wizardlab.operations.backup import write
lazy from wizardlab.operations.doctor import checks


@click.command()
@click.option("--public-url", help="The address to check. By default, where it was last served.")
def doctor(public_url: str | None) -> None:
    """Check the database, broker, workers, corpora, models and public URL."""
    try:
        setup()
    except InputError as error:
        fix = "Start it, or correct DATABASE_URL or WIZARDLAB_HOME."
        click.echo(f"FAIL  database: {' '.join(str(error).split())} {fix}")
        sys.exit(1)
    failed = False
    for name, check in checks(home.parse_url(public_url or home.last_url()).geturl()):
        try:
            click.echo(f"ok    {name}: {check()}")
        except InputError as error:
            click.echo(f"FAIL  {name}: {error}")
            failed = True
    sys.exit(failed)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole lab to FILE, a .tar.gz. Studies can go on meanwhile."""
    setup()
    with status() as show:
        write(file, show)
    audit.record(audit.COMMAND_LINE, None, "Made a backup")
    say(f"Wrote {file}. It holds recruiters' ids and the secret key, so keep it private.")


@click.command()
@click.argument("file", type=FILE)
def restore(file: Path) -> None:
    """Fill a lab that has no studies from a backup, on either kind of database."""
    setup()
    with status() as show:
        backups.restore(file, show)
    audit.record(audit.COMMAND_LINE, None, "Restored a backup")
    say("Restored. Start `wizardlab serve`, and running dialogues go on.")


@click.command("metrics-token")
def metrics_token() -> None:
    """Print the bearer token that Prometheus needs for /metrics."""
    setup()
    click.echo(metrics.token())

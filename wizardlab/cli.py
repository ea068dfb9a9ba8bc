"""The command line. Each command imports what it needs itself, so that help is quick."""

import atexit
import gc
import os
import sys

import click
lazy from django.core.management import execute_from_command_line

from inference.errors import InputError
from wizardlab.commands import (
    corpus,
    dialogues,
    operations,
    ratings,
    rounds,
    servers,
    staff,
    study,
    wizard,
)

DJANGO_COMMANDS = (
    "check",
    "dbshell",
    "makemessages",
    "makemigrations",
    "migrate",
    "shell",
    "showmigrations",
)


@click.group(
    commands=[
        servers.serve,
        servers.worker,
        servers.run_job,
        ratings.ratings,
        rounds.rounds,
        corpus.corpus,
        study.study,
        dialogues.dialogues,
        wizard.wizard,
        staff.staff,
        operations.doctor,
        operations.backup,
        operations.restore,
        operations.metrics_token,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=f"Django's own also work: {', '.join(DJANGO_COMMANDS)}.",
)
@click.version_option(package_name="wizardlab")
def cli() -> None:
    """Collect knowledge-grounded dialogues, with a person or a model as the Wizard."""


def main() -> None:
    # Imports make few cycles, and at exit there is no need to look for any.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        if sys.argv[1:2] and sys.argv[1] in DJANGO_COMMANDS:
            os.environ["DJANGO_SETTINGS_MODULE"] = "wizardlab.settings"
            execute_from_command_line()
        else:
            cli(prog_name="wizardlab")
    except InputError as error:
        sys.exit(f"Error: {error}")

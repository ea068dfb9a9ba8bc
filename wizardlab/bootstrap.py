"""Makes any home usable, an empty one included, so that no command needs a set-up step."""

import os

lazy import django
lazy from django.conf import settings
lazy from django.core.management import call_command
lazy from django.db import OperationalError, connection
lazy from django.db.migrations.loader import MigrationLoader
lazy from filelock import FileLock

from inference.errors import InputError


def configure() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "wizardlab.settings"
    django.setup()


def setup() -> None:
    configure()
    try:
        if _migrations_due():
            with FileLock(settings.HOME / "migrate.lock"):
                call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise InputError(f"Cannot use the database: {str(error).strip()}") from None


def _migrations_due() -> bool:
    loader = MigrationLoader(connection)
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise InputError("This database was written by a later wizardlab. Upgrade to open it.")
    return bool(loader.disk_migrations.keys() - loader.applied_migrations.keys())

"""Makes any home usable, an empty one included, so that no command needs a set-up step."""

import os

from inference.errors import InputError


def configure() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "wizardlab.settings"
    django.setup()


def setup() -> None:
    configure()
    from django.conf import settings
    from django.core.management import call_command
    from django.db import OperationalError
    from filelock import FileLock

    try:
        if _migrations_due():
            with FileLock(settings.HOME / "migrate.lock"):
                call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise InputError(f"Cannot use the database: {str(error).strip()}") from None


def _migrations_due() -> bool:
    from django.db import connection
    from django.db.migrations.loader import MigrationLoader

    loader = MigrationLoader(connection)
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise InputError("This database was written by a later wizardlab. Upgrade to open it.")
    return bool(loader.disk_migrations.keys() - loader.applied_migrations.keys())

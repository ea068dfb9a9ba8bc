"""A whole lab in one file, which either kind of database and any later release can restore.

It is a gzipped tar: `backup.json`, then `tables/APP.MODEL.jsonl`, the secret key and the corpora.
"""

import json
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps.registry import Apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from xopen import xopen

from inference.errors import InputError
from wizard_app.jobs import workers
from wizard_app.studies.models import CorpusVersion, Study

VERSION = 1
BATCH = 2000
# Django makes the first of these again. Sessions and jobs belong to the server that is left.
LEFT_OUT = (
    *("contenttypes.contenttype", "auth.permission", "auth.group_permissions"),
    *("auth.user_user_permissions", "sessions.session", "wizard_app.job", "wizard_app.worker"),
)
Progress = Callable[[str], None]


def _tables(apps: Apps) -> list[type[Model]]:
    every = apps.get_models(include_auto_created=True)
    return [table for table in every if table._meta.label_lower not in LEFT_OUT]


def _plain(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)


@contextmanager
def _one_moment() -> Iterator[None]:
    """Reads see one state of the database, and hold up no writer as `atomic` would on SQLite."""
    level = " ISOLATION LEVEL REPEATABLE READ" * (connection.vendor == "postgresql")
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN{level}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def write(out: Path, progress: Progress) -> None:
    if out.exists():
        raise InputError(f"{out} exists. Name a new file.")
    loader = MigrationExecutor(connection).loader
    try:
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=".wizardlab-") as scratch:
            draft, tables = Path(scratch, "backup"), Path(scratch, "tables")
            tables.mkdir()
            with _one_moment():
                counts = {
                    table._meta.label_lower: _dump(table, tables, progress)
                    for table in _tables(loader.project_state().apps)
                }
                corpora = list(CorpusVersion.objects.all())
            about = {"version": VERSION, "migrations": loader.graph.leaf_nodes(), "rows": counts}
            Path(scratch, "about").write_text(json.dumps(about))
            draft.touch(mode=0o600)  # It holds the secret key and recruiters' ids.
            with (
                xopen(draft, "wb", compresslevel=1, threads=0, format="gz") as packed,
                tarfile.open(None, "w|", packed, bufsize=1 << 20, dereference=True) as archive,
            ):
                archive.add(Path(scratch, "about"), "backup.json")
                archive.add(tables, "tables")
                archive.add(settings.HOME / "secret_key", "secret_key")
                for version in corpora:
                    progress(f"Corpus {version}")
                    archive.add(version.path, f"corpora/{version.folder}", filter=_is_whole)
            draft.rename(out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error}.") from None


def _is_whole(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if Path(member.name).name.startswith(".") else member


def _dump(table: type[Model], folder: Path, progress: Progress) -> int:
    count, name = 0, table._meta.label_lower
    with (folder / f"{name}.jsonl").open("w") as file:
        for count, row in enumerate(table._base_manager.order_by().values().iterator(BATCH), 1):
            file.write(json.dumps(row, default=_plain) + "\n")
            if count % BATCH == 0:
                progress(f"{name}: {count:,} rows")
    return count


def restore(path: Path, progress: Progress) -> None:
    if Study.objects.filter(is_demo=False).exists():
        raise InputError("This lab has studies. Restore into a new WIZARDLAB_HOME and database.")
    if workers.alive():
        raise InputError("Stop `serve` and every worker first, and wait 15 seconds.")
    with tempfile.TemporaryDirectory(dir=settings.HOME, prefix=".restore-") as scratch:
        folder = Path(scratch)
        about = _unpack(path, folder, progress)
        executor = MigrationExecutor(connection)
        targets = [(app, name) for app, name in about["migrations"]]
        if about["version"] > VERSION or not set(targets) <= executor.loader.disk_migrations.keys():
            raise InputError(f"{path} was made by a later wizardlab. Upgrade to restore it.")
        for corpus in folder.glob("corpora/*"):
            if not (target := settings.HOME / "corpora" / corpus.name).exists():
                target.parent.mkdir(exist_ok=True)
                corpus.rename(target)
        # The rows go into the tables as they were then, and are migrated from there.
        call_command("flush", interactive=False, verbosity=0, inhibit_post_migrate=True)
        tables = _tables(executor.loader.project_state(targets).apps)
        executor.migrate(targets)
        with transaction.atomic(), connection.cursor() as cursor:
            for table in tables:
                name = table._meta.label_lower
                if _load(table, folder / f"tables/{name}.jsonl", progress) != about["rows"][name]:
                    raise InputError(f"{path} is damaged: rows of {name} are missing.")
            for statement in connection.ops.sequence_reset_sql(no_style(), tables):
                cursor.execute(statement)
            shutil.copyfile(folder / "secret_key", settings.HOME / "secret_key")
    call_command("migrate", verbosity=0, skip_checks=True)


def _unpack(path: Path, folder: Path, progress: Progress) -> dict[str, Any]:
    try:
        with tarfile.open(path, "r|gz") as archive:
            for place, member in enumerate(archive):
                if not place and member.name != "backup.json":
                    break
                if member.size > shutil.disk_usage(folder).free:
                    raise InputError(f"{settings.HOME} has no room for {member.name}.")
                progress(f"Unpacking {member.name}")
                archive.extract(member, folder, filter="data")
        about: dict[str, Any] = json.loads((folder / "backup.json").read_text())
    except OSError, EOFError, ValueError, tarfile.TarError, zlib.error:
        raise InputError(f"{path} is not a whole backup of wizardlab.") from None
    return about


def _load(table: type[Model], path: Path, progress: Progress) -> int:
    count, fields = 0, {field.attname: field for field in table._meta.fields}
    with path.open() as file:
        while batch := [json.loads(line) for line in islice(file, BATCH)]:
            values = ({name: fields[name].to_python(row[name]) for name in row} for row in batch)
            table._base_manager.bulk_create(table(**one) for one in values)
            progress(f"{table._meta.label_lower}: {(count := count + len(batch)):,} rows")
    return count

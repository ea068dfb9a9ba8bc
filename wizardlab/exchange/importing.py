"""Bringing outside dialogues into a study: all of them, or none."""

import pickle
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, transaction
from django.db.models import QuerySet
from django.db.models.functions import Substr
from filelock import FileLock

from evaluation.models import Assignment
from inference import dialogue as plain
from inference import formats
from inference.errors import InputError
from inference.formats.recognising import recognise
from inference.formats.records import scratch
from wizard_app.chat.models import Dialogue
from wizard_app.studies import audit, config, lifecycle
from wizard_app.studies.models import Study
from wizardlab.exchange import staging, storing
from wizardlab.exchange.selecting import COHORTS

PASSAGES_AT_ONCE = 1000
BYTES_AT_ONCE = 1 << 19  # Of staged dialogues.
DIALOGUES_AT_ONCE = 200
NOTES = {
    "simulated": "{:,} of them are simulated, and exports leave those out unless asked.",
    "demo": "{:,} of them are demo dialogues, and exports leave those out unless asked.",
    "renamed": "{:,} had the id of a different dialogue, and were given a longer one.",
    "known": "The study already had {:,}.",
    "nul": "NUL characters, which PostgreSQL cannot store, were replaced with U+FFFD.",
}

Progress = Callable[[str, int, int | None], object]  # What is being done, how far, and of what.


def import_files(
    name: str, paths: Sequence[Path], kind: str | None, *, by: object, progress: Progress
) -> list[str]:
    """Returns what to tell the researcher. Without `kind`, the first path's format is taken."""
    wanted = config.parse({"name": name})
    kind = kind or recognise(paths[0])
    files = formats.files(kind, paths)
    try:
        # One at a time, so that hidden dialogues can only be those of an import that was killed.
        with FileLock(settings.HOME / "import.lock"), scratch(staging.SCHEMA) as database:
            if study := Study.objects.filter(name=wanted.name).first():
                _remove_hidden(study)
            stage = staging.Stage(database, study)
            for file in files:
                stage.add(_counted(formats.read(file, kind), stage, progress))
            counts = stage.counts
            if not counts["new"] + counts["known"]:
                raise InputError(f"There is no dialogue in {', '.join(map(str, paths))}.")
            told = f"Imported {counts['new']:,} dialogue{'s' * (counts['new'] != 1)} ({kind})"
            if counts["new"]:
                _store(study, wanted, stage, progress, lambda made: audit.record(by, made, told))
    except (DatabaseError, sqlite3.Error) as error:
        raise InputError(f"Nothing was imported. The database says: {error}") from None
    return [f"{told}.", *(note.format(counts[key]) for key, note in NOTES.items() if counts[key])]


def _counted(
    dialogues: Iterator[plain.Dialogue], stage: staging.Stage, progress: Progress
) -> Iterator[plain.Dialogue]:
    for dialogue in dialogues:
        yield dialogue
        progress("Checking", stage.counts["new"] + stage.counts["known"], None)


def _check_takes_imports(study: Study) -> None:
    if study.is_demo or study.kind != Study.Kind.STUDY:
        raise InputError(f"{study.name!r} is a round or the demo. Import into another study.")
    if study.config.quota and study.state != Study.State.CLOSED:
        raise InputError(f"Imported dialogues would count towards the quota of {study.name!r}.")


def _store(
    existing: Study | None,
    wanted: config.StudyConfig,
    stage: staging.Stage,
    progress: Progress,
    log: Callable[[Study], None],
) -> None:
    if existing:
        _check_takes_imports(existing)
    study = existing or lifecycle.create(wanted)
    try:
        if not existing:
            lifecycle.close_study(study)
        turns, store, done = storing.Turns(), storing.Store(study), 0
        passages = stage.database.execute("SELECT * FROM passage ORDER BY digest")
        while rows := passages.fetchmany(PASSAGES_AT_ONCE):
            with turns.take():
                storing.store_passages(rows)
            progress("Storing", 0, stage.counts["new"])
        for batch in _batches(stage.database):
            with turns.take():
                store.dialogues(batch)
            progress("Storing", done := done + len(batch), stage.counts["new"])
        with transaction.atomic():
            _hidden(study).update(cohort=Substr("cohort", len(storing.HIDDEN) + 1))
            log(study)
    except BaseException:
        _remove_hidden(study)
        if not existing:
            study.delete()
        raise


def _batches(database: sqlite3.Connection) -> Iterator[list[staging.Staged]]:
    batch, size = [], 0
    for (staged,) in database.execute("SELECT staged FROM dialogue ORDER BY rowid"):
        batch.append(pickle.loads(staged))
        size += len(staged)
        if size > BYTES_AT_ONCE or len(batch) == DIALOGUES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _hidden(study: Study) -> QuerySet[Dialogue]:
    return study.dialogues.filter(cohort__in=[storing.HIDDEN + cohort for cohort in COHORTS])


def _remove_hidden(study: Study) -> None:
    """Passages stay, since they are shared and a live chat may have come to use one."""
    turns = storing.Turns()
    while ids := list(_hidden(study).values_list("pk", flat=True)[:100]):
        with turns.take():
            Assignment.objects.filter(dialogues__in=ids).delete()
            Dialogue.objects.filter(pk__in=ids).delete()

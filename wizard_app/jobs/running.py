"""A job runs in a process of its own, at low priority. One that is cut off runs again."""

import os
import pkgutil
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from celery import shared_task
from django.conf import settings
from django.db.models import F
from django.utils import timezone

from inference.errors import InputError
from wizard_app.database import after, call
from wizard_app.jobs.models import Job
from wizard_app.queues import enqueue

# It reports its progress, returns notes for the user, and must be safe to run twice.
Work = Callable[[Job, Callable[[str], None]], list[str]]

State = Job.State
UNFINISHED = (State.WAITING, State.RUNNING)
LEASE_SECONDS = 20
TRIES = 3
KEPT = timedelta(days=7)


def submit(work: Work, title: str, by: object, **values: Any) -> Job:
    job = Job.objects.create(
        function=f"{work.__module__}:{work.__name__}",
        title=title,
        by=str(by),
        deadline=after(LEASE_SECONDS),
        **values,
    )
    enqueue("run_job", str(job.pk))
    return job


@shared_task(name="run_job")
def run_job(job_id: str) -> None:
    def update(now: State, **values: Any) -> int:
        return call(Job.objects.filter(pk=job_id, state=now).update, **values)

    lease = {"deadline": after(LEASE_SECONDS), "tries": F("tries") + 1}
    if not update(State.WAITING, state=State.RUNNING, **lease):
        return
    command = [sys.executable, *settings.JOB_PROGRAM, job_id]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as child:
        while child.poll() is None:
            try:
                child.wait(LEASE_SECONDS / 4)
            except subprocess.TimeoutExpired:
                update(State.RUNNING, deadline=after(LEASE_SECONDS))
    note = "The job's process died. The server's log may say why."
    if update(State.RUNNING, state=State.FAILED, notes=[note]):
        shutil.rmtree(call(Job.objects.get, pk=job_id).inputs, ignore_errors=True)


def be_the_child(job_id: str) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    perform(job_id)


def perform(job_id: str) -> None:
    job, told_at = Job.objects.get(pk=job_id), 0.0
    same = Job.objects.filter(pk=job_id)

    def progress(text: str) -> None:
        nonlocal told_at
        if time.monotonic() - told_at > 1:
            told_at = time.monotonic()
            same.update(progress=text)

    try:
        state, notes = State.DONE, pkgutil.resolve_name(job.function)(job, progress)
    except InputError as error:
        state, notes = State.FAILED, [str(error).replace(f"{job.inputs}{os.sep}", "")]
    same.update(state=state, notes=notes, progress="")
    shutil.rmtree(job.inputs, ignore_errors=True)


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def chase() -> None:
    """A chore of the sweeper."""
    now = timezone.now()
    for job in Job.objects.filter(state__in=UNFINISHED, deadline__lt=now):
        unchanged = Job.objects.filter(pk=job.pk, deadline=job.deadline, state=job.state)
        if job.tries >= TRIES:
            unchanged.update(state=State.FAILED, notes=["It was cut off too often."])
        elif unchanged.update(state=State.WAITING, deadline=after(LEASE_SECONDS)):
            enqueue("run_job", str(job.pk))
    for job in Job.objects.exclude(state__in=UNFINISHED).filter(deadline__lt=now - KEPT):
        remove(job)


def remove(job: Job) -> None:
    shutil.rmtree(job.inputs.parent, ignore_errors=True)
    job.delete()

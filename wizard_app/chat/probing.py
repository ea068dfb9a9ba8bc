"""Asking a model one question, from a command or a job, to see that it answers."""

import time

from django.conf import settings
from django.utils import timezone

from wizard_app.jobs import workers
from wizard_app.studies import wizards
from wizard_app.studies.models import WizardVersion
lazy from wizard_app.chat import tasks

State = WizardVersion.State


def check(wizard: WizardVersion) -> str:
    """What went wrong, if anything did."""
    return (_ask_a_worker if settings.SCALED else _ask_here)(wizard)


def _ask_here(wizard: WizardVersion) -> str:
    host = tasks.host_of(wizard)
    try:
        return str(host.reply(tasks.PROBE).exception() or "")
    finally:
        host.stop()


def _ask_a_worker(wizard: WizardVersion) -> str:
    # With an error on record, a worker probes the model before it calls it ready.
    WizardVersion.objects.filter(pk=wizard.pk).update(deadline=timezone.now(), error="Not checked.")
    while any("generate" in worker.queues for worker in workers.alive()):
        wizard.refresh_from_db()
        if (state := wizards.wake(wizard)) != State.LOADING:
            return wizard.error if state == State.FAILED else ""
        time.sleep(0.2)
    return "No worker takes tasks from the queue `generate`."

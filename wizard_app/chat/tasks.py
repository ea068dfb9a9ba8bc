"""The Celery tasks that a dialogue waits for."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any

from celery import shared_task
from django.conf import settings
from django.db import InterfaceError, OperationalError

from inference.dialogue import Passage, Request
from inference.knowledge.panel import build_panel
from inference.wizards.host import Host
from wizard_app.chat import lobby, pacing, script, work
from wizard_app.chat.models import State
from wizard_app.database import call
from wizard_app.studies import corpora, wizards
from wizard_app.studies.models import WizardVersion

log = logging.getLogger(__name__)

REPORT_SECONDS = 3

PROBE = Request("Tea", ("What is tea?",), (Passage("Tea", ("Tea is a hot drink.",)),))

_answered: set[int] = set()
_hosts: dict[int, Host] = {}
_hosts_lock = threading.Lock()
_searching = threading.Lock()  # Side by side, searches only fight for the interpreter.


def host_of(wizard: WizardVersion) -> Host:
    with _hosts_lock:
        if wizard.pk not in _hosts:
            _hosts[wizard.pk] = Host(
                wizard.spec,
                load_seconds=settings.MODEL_LOAD_SECONDS,
                reply_seconds=settings.MODEL_REPLY_SECONDS,
            )
        return _hosts[wizard.pk]


@contextmanager
def _recording_failure(waiting: work.Waiting) -> Iterator[None]:
    try:
        yield
    except OperationalError, InterfaceError:
        raise  # Not the task's fault. The sweeper sends it again once the database is back.
    except Exception as error:
        log.warning("Dialogue %s, %s: %r", waiting.dialogue_id, waiting.state, error)
        call(work.record_failure, waiting, str(error))


def _wait(future: Future[Any], still_wanted: Callable[[], bool]) -> bool:
    while not wait([future], REPORT_SECONDS).done:
        if not still_wanted():
            future.cancel()
            return False
    return True


@shared_task(name="fetch_panel")
def fetch_panel(dialogue_id: str, number: int) -> None:
    waiting = work.Waiting(dialogue_id, number, State.RETRIEVING)
    with _recording_failure(waiting):
        call(_fetch, waiting)


def _fetch(waiting: work.Waiting) -> None:
    """All on the database's thread, since a change of threads costs more than it frees."""
    if not (context := work.read_context(waiting)):
        return
    dialogue, texts = context
    assert dialogue.corpus
    index, retriever = corpora.index_of(dialogue.corpus), dialogue.study.config.retriever
    with _searching:
        panel = build_panel(index, dialogue.topic, texts, retriever=retriever)
    work.store_panel(waiting, panel)


@shared_task(name="generate_reply")
def generate_reply(dialogue_id: str, number: int) -> None:
    waiting = work.Waiting(dialogue_id, number, State.GENERATING)
    if not (claim := call(work.claim_turn, waiting)):
        return
    dialogue, wizard, request = claim

    def show_typing() -> bool:
        if not dialogue.study.config.pace_models:
            pacing.show_typing(dialogue)
        return True

    with _recording_failure(waiting):
        reply = host_of(wizard).reply(request)
        show_typing()
        if _wait(reply, lambda: call(work.renew, waiting) and show_typing()):
            call(work.store_reply, waiting, reply.result())


@shared_task(name="play_script")
def play_script(dialogue_id: str, number: int) -> None:
    waiting = work.Waiting(dialogue_id, number, State.SCRIPTED)
    with _recording_failure(waiting):
        call(script.play, waiting)


@shared_task(name="load_wizard")
def load_wizard(wizard_id: int) -> None:
    def report(state: WizardVersion.State, error: str = "") -> bool:
        call(wizards.report, wizard_id, state, error)
        return True

    wizard = call(WizardVersion.objects.get, pk=wizard_id)
    # One that has failed, or was never used, must answer before anyone is seated with it.
    host = host_of(wizard)
    loading: Future[Any] = (
        host.reply(PROBE) if wizard.error or wizard.pk not in _answered else host.ready()
    )
    _wait(loading, lambda: report(WizardVersion.State.LOADING, wizard.error))
    if error := loading.exception():
        log.warning("The Wizard %s did not load: %s", wizard, str(error))
        report(WizardVersion.State.FAILED, str(error))
    else:
        _answered.add(wizard.pk)
        report(WizardVersion.State.READY)
    for study_id, cohort in call(lobby.occupied):
        call(lobby.match, study_id=study_id, cohort=cohort)

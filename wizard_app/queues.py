"""Starting Celery tasks: through Redis when scaled, on threads of `serve` when embedded.

A task that is never started is not lost. Its row has a deadline, and the sweeper sends it again.
"""

import logging
import pkgutil
import queue
import threading
from typing import Any

from django.conf import settings
from django.db import transaction

from wizard_app import priority

log = logging.getLogger(__name__)

# A `generate` thread only waits for a model's process, so many can fill its batches.
THREADS = {"knowledge": 2, "generate": 32, "background": 2}
URGENT = "knowledge"
QUEUE_OF = {
    "fetch_panel": "knowledge",
    "play_script": "knowledge",
    "generate_reply": "generate",
    "load_wizard": "generate",
    "run_job": "background",
}

_local: dict[str, queue.SimpleQueue[tuple[str, tuple[Any, ...]]]] = {}


def _celery() -> Any:
    return pkgutil.resolve_name(settings.CELERY_APP)


def enqueue(task: str, *args: str | int) -> None:
    """Start the task once the current transaction has committed."""

    def send() -> None:
        if settings.SCALED:
            _celery().send_task(task, args, queue=QUEUE_OF[task], retry=False)
        elif _local:
            if QUEUE_OF[task] == URGENT:
                priority.begin()
            _local[QUEUE_OF[task]].put((task, args))

    transaction.on_commit(send, robust=True)


def start_embedded_workers() -> None:
    for name, count in THREADS.items():
        _local[name] = queue.SimpleQueue()
        for _ in range(count):
            threading.Thread(target=_work, args=(name,), name=name, daemon=True).start()


def _work(name: str) -> None:
    while True:
        task, args = _local[name].get()
        try:
            _celery().tasks[task].run(*args)
        except Exception:
            log.exception("The task %s failed", task)
        if name == URGENT:
            priority.end()

"""Which workers are alive."""

import logging
import os
import socket
import threading
import time
from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from wizard_app.database import call
from wizard_app.jobs.models import Worker

log = logging.getLogger(__name__)

BEAT_SECONDS = 5


def announce(queues: Sequence[str]) -> None:
    name = f"{socket.gethostname()}:{os.getpid()}"

    def beat() -> None:
        now = timezone.now()
        Worker(name=name, queues=list(queues), seen_at=now).save()
        Worker.objects.filter(seen_at__lt=now - timedelta(hours=1)).delete()

    def keep_beating() -> None:
        while True:
            try:
                call(beat)
            except Exception as error:
                log.warning("A worker's heartbeat failed: %r", error)
            time.sleep(BEAT_SECONDS)

    threading.Thread(target=keep_beating, name="announce", daemon=True).start()


def alive() -> list[Worker]:
    since = timezone.now() - timedelta(seconds=3 * BEAT_SECONDS)
    return list(Worker.objects.filter(seen_at__gt=since).order_by("name"))

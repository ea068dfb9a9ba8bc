"""The queues, as the database has them. The broker holds nothing that is not a row here."""

from dataclasses import dataclass

from django.db.models import Count, Min
from django.utils import timezone

from wizard_app.chat.models import Dialogue, State
from wizard_app.jobs import workers
from wizard_app.jobs.models import Job
from wizard_app.jobs.running import UNFINISHED


@dataclass(frozen=True)
class Queue:
    name: str
    depth: int
    oldest_seconds: float
    workers: int


def queues() -> list[Queue]:
    waiting = {
        "knowledge": Dialogue.objects.filter(state__in=(State.RETRIEVING, State.SCRIPTED)),
        "generate": Dialogue.objects.filter(state=State.GENERATING),
    }
    found = {n: rows.aggregate(n=Count("pk"), at=Min("state_at")) for n, rows in waiting.items()}
    jobs = Job.objects.filter(state__in=UNFINISHED)
    found["background"] = jobs.aggregate(n=Count("pk"), at=Min("created_at"))
    now, alive = timezone.now(), workers.alive()
    return [
        Queue(
            name,
            row["n"],
            (now - (row["at"] or now)).total_seconds(),
            sum(name in worker.queues for worker in alive),
        )
        for name, row in found.items()
    ]

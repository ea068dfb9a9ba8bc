import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from wizard_app.studies.models import Study


class Job(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    title = models.CharField(max_length=200)
    function = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="jobs")
    by = models.CharField(max_length=150)

    state = models.CharField(max_length=16, choices=State, default=State.WAITING, db_index=True)
    deadline = models.DateTimeField()
    tries = models.PositiveSmallIntegerField(default=0)
    progress = models.TextField(blank=True)
    notes = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at"]

    @property
    def inputs(self) -> Path:
        """Uploaded files, which are removed when the job ends."""
        return settings.HOME / "jobs" / self.pk.hex / "in"

    @property
    def outputs(self) -> Path:
        """Files to download."""
        return self.inputs.with_name("out")


class Worker(models.Model):
    """A process that takes tasks, and when it was last alive."""

    name = models.CharField(primary_key=True, max_length=200)
    queues = models.JSONField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

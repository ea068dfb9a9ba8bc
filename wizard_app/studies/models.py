import secrets
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from inference.wizards import Spec
from wizard_app import rows
from wizard_app.studies.config import StudyConfig


def new_code() -> str:
    return secrets.token_hex(8)


class CorpusVersion(models.Model):
    """One build of a corpus. Its folder never changes."""

    name = models.CharField(max_length=80)
    number = models.PositiveIntegerField()
    folder = models.CharField(max_length=40, unique=True)
    documents = models.PositiveIntegerField()
    passages = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "number"], name="corpus_version")]

    def __str__(self) -> str:
        return f"{self.name} v{self.number}"

    @property
    def path(self) -> Path:
        return settings.HOME / "corpora" / self.folder


class WizardVersion(models.Model):
    """A model Wizard with fixed settings, and what its worker last said of it."""

    class State(models.TextChoices):
        IDLE = "idle"
        LOADING = "loading"
        READY = "ready"
        FAILED = "failed"

    name = models.CharField(max_length=80)
    revision = models.PositiveIntegerField()
    kind = models.CharField(max_length=200)
    settings = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=16, choices=State, default=State.IDLE)
    deadline = models.DateTimeField(default=timezone.now)  # Past it, `state` is stale.
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "revision"], name="wizard_version")]

    def __str__(self) -> str:
        return self.name

    @property
    def spec(self) -> Spec:
        return Spec(self.kind, self.settings)


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Kind(models.TextChoices):
        STUDY = "study"
        ROUND = "round"
        JUDGING = "judging"  # Third parties rate stored dialogues.

    kind = models.CharField(max_length=16, choices=Kind, default=Kind.STUDY)
    name = models.CharField(max_length=80, unique=True)
    # The link holds this, so that nobody finds a study by guessing its name.
    code = models.CharField(max_length=32, unique=True, default=new_code)
    code_secret = models.CharField(max_length=32, default=new_code)  # For completion codes.
    settings = models.JSONField()
    revision = models.PositiveIntegerField(default=0)  # Of the settings.
    state = models.CharField(max_length=16, choices=State, default=State.DRAFT)
    is_demo = models.BooleanField(default=False)
    corpus = models.ForeignKey(CorpusVersion, models.PROTECT)
    wizard = models.ForeignKey(WizardVersion, models.PROTECT, null=True, related_name="+")
    fallback = models.ForeignKey(WizardVersion, models.PROTECT, null=True, related_name="+")
    researchers = models.ManyToManyField(User, related_name="studies")
    recruiter_study = models.CharField(max_length=200, blank=True)  # Prolific's id for it.
    ids_destroyed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    opened_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    def other_cohorts(self) -> list[str]:
        return [one for one in ("simulated", "demo") if self.visits.filter(cohort=one).exists()]

    @property
    def config(self) -> StudyConfig:
        """Parsed once for each revision, so a turn need not read a long list of topics."""
        known = _configs.get(self.code)
        if known is None or known[0] != self.revision:
            known = _configs[self.code] = self.revision, StudyConfig.model_validate(self.settings)
        return known[1]


_configs: dict[str, tuple[int, StudyConfig]] = {}
_study = rows.Select(Study, "id", without=["settings"])


def with_study[InStudy: Any](row: InStudy) -> InStudy:
    """Fetch the row's study, which is quicker than letting Django do it on first use."""
    row.study = _study.one(row.study_id)
    return row


class Topic(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="topics")
    position = models.PositiveIntegerField()
    title = models.TextField()
    unseen = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "position"], name="topic_position")]


class Action(models.Model):
    """Something that staff did with money or data."""

    by = models.CharField(max_length=150)
    study = models.ForeignKey(Study, models.PROTECT, null=True, related_name="actions")
    what = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

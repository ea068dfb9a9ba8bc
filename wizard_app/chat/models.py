import uuid
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.utils import timezone

from wizard_app import rows
from wizard_app.crowd.models import Cohort, Role, Visit
from wizard_app.studies.models import CorpusVersion, Study, WizardVersion


class State(models.TextChoices):
    """What a dialogue is waiting for."""

    CHOOSING = "choosing"
    WRITING = "writing"
    RETRIEVING = "retrieving"
    GENERATING = "generating"
    SCRIPTED = "scripted"
    PACING = "pacing"
    ENDED = "ended"


PERSON_STATES = (State.CHOOSING, State.WRITING)
TASK_STATES = (State.RETRIEVING, State.GENERATING, State.SCRIPTED)
RUNNING_STATES = (*PERSON_STATES, *TASK_STATES, State.PACING)
PRACTICE_TURNS = {Role.APPRENTICE: 1, Role.WIZARD: 2}


class Ending(models.TextChoices):
    COMPLETED = "completed"
    LEFT = "left"
    TIMED_OUT = "timed_out"
    CONNECTION_LOST = "connection_lost"
    OUR_FAULT = "our_fault"
    REPORTED = "reported"
    STOPPED = "stopped"  # By an admin.


DROPOUTS = (Ending.LEFT, Ending.TIMED_OUT, Ending.CONNECTION_LOST)


class Passage(models.Model):
    """Stored once, under a hash of its content, so a rebuilt corpus changes no dialogue."""

    digest = models.CharField(primary_key=True, max_length=32)
    title = models.TextField()
    sentences = models.JSONField()
    source = models.JSONField(default=dict)
    fields = models.JSONField(default=dict)


class Dialogue(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    study = models.ForeignKey(Study, models.PROTECT, related_name="dialogues")
    cohort = models.CharField(max_length=16, choices=Cohort)
    corpus = models.ForeignKey(CorpusVersion, models.PROTECT, null=True, related_name="+")
    offered_topics = models.JSONField(default=list)
    topic = models.TextField(blank=True)
    topic_passage = models.ForeignKey(
        Passage, models.PROTECT, null=True, related_name="+", db_index=False
    )

    state = models.CharField(max_length=16, choices=State, db_index=True)
    speaker = models.CharField(max_length=16, choices=Role, blank=True)
    state_at = models.DateTimeField(default=timezone.now)
    deadline = models.DateTimeField(null=True)
    failures = models.PositiveSmallIntegerField(default=0)  # Of the task that is waited for.
    turn_count = models.PositiveIntegerField(default=0)
    # What is known of the coming turn: timings so far, and whether a warning was given.
    pending = models.JSONField(default=dict)

    last_event = models.PositiveIntegerField(default=0)
    # Events by role. A browser counts only its own, since gaps would tell on the partner.
    heard = models.JSONField(default=dict)

    ending = models.CharField(max_length=16, choices=Ending, blank=True)
    ended_by = models.CharField(max_length=16, choices=Role, blank=True)
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    erased = models.BooleanField(default=False)  # One of its participants was.
    import_hash = models.CharField(max_length=64, null=True)
    extra = models.JSONField(default=dict)

    class Meta:
        indexes = [models.Index(fields=["study", "cohort", "started_at"], name="dialogue_order")]
        constraints = [
            models.UniqueConstraint(fields=["study", "import_hash"], name="imported_once")
        ]

    @cached_property
    def seated(self) -> dict[str, Seat]:
        """Who holds each role now. After a takeover, that is the later seat."""
        return {seat.role: seat for seat in _seats(self.pk)}

    @property
    def min_turns(self) -> int:
        if self.cohort != Cohort.PRACTICE:
            return self.study.config.min_turns
        return PRACTICE_TURNS[Role.WIZARD if self.seated[Role.WIZARD].visit_id else Role.APPRENTICE]

    @property
    def long_enough(self) -> bool:
        return self.turn_count >= 2 * self.min_turns

    def may_finish(self, role: str) -> bool:
        """A model never finishes, so in a blind study a person in its place may not either."""
        hidden = self.study.config.blind and self.cohort != Cohort.PRACTICE
        return self.long_enough and not (hidden and role == Role.WIZARD)


class Seat(models.Model):
    """A speaker: a visit, a model, or else just a name."""

    class Verdict(models.TextChoices):
        APPROVED = "approved"
        REJECTED = "rejected"

    dialogue = models.ForeignKey(Dialogue, models.CASCADE, related_name="seats")
    role = models.CharField(max_length=16, choices=Role, blank=True)
    visit = models.ForeignKey(Visit, models.PROTECT, null=True, related_name="seats")
    wizard = models.ForeignKey(WizardVersion, models.PROTECT, null=True, related_name="+")
    name = models.CharField(max_length=200, blank=True)
    stand_in = models.BooleanField(default=False)  # A model in the place of a person.
    left_at_turn = models.PositiveIntegerField(null=True)  # When a stand-in took over.
    verdict = models.CharField(max_length=16, choices=Verdict, blank=True)  # An admin's.
    extra = models.JSONField(default=dict)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(condition=Q(visit=None) | Q(wizard=None), name="one_speaker")
        ]


_seats = rows.Select(Seat, "dialogue")


class Turn(models.Model):
    dialogue = models.ForeignKey(Dialogue, models.CASCADE, related_name="turns", db_index=False)
    number = models.PositiveIntegerField()  # From 0.
    seat = models.ForeignKey(Seat, models.CASCADE, related_name="turns")
    text = models.TextField()
    pick_passage = models.PositiveSmallIntegerField(null=True)
    pick_sentence = models.PositiveIntegerField(null=True)
    timings = models.JSONField(default=dict)
    extra = models.JSONField(default=dict)
    sent_at = models.DateTimeField(default=timezone.now, null=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["dialogue", "number"], name="turn_number")]


turns_of = rows.Select(Turn, "dialogue", without=["timings", "extra"])


class Retrieval(models.Model):
    """One group of a panel. The groups of a turn, in the order stored, are the panel as shown."""

    dialogue = models.ForeignKey(
        Dialogue, models.CASCADE, related_name="retrievals", db_index=False
    )
    shown_for = models.PositiveIntegerField(null=True)  # A turn's number.
    source_turn = models.PositiveIntegerField(null=True)
    reason = models.CharField(max_length=16)
    query = models.TextField(blank=True)
    passages = models.JSONField()  # Digests, best first.

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["dialogue", "shown_for"], name="retrieval_turn")]


class Event(models.Model):
    class Kind(models.TextChoices):
        STARTED = "started"
        TOPIC = "topic"
        PANEL = "panel"
        SEARCH = "search"
        WARNING = "warning"
        TURN = "turn"
        FAILURE = "failure"
        TAKEOVER = "takeover"
        NOTICE = "notice"
        ENDED = "ended"

    dialogue = models.ForeignKey(Dialogue, models.CASCADE, related_name="events", db_index=False)
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=16, choices=Kind)
    audience = models.JSONField()  # Roles.
    key = models.CharField(max_length=80, null=True)  # The sender's role and idempotency key.
    data = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dialogue", "number"], name="event_number"),
            models.UniqueConstraint(fields=["dialogue", "key"], name="event_key"),
        ]


class Flag(models.Model):
    """Something for a person to look at. It changes nothing by itself."""

    seat = models.ForeignKey(Seat, models.CASCADE, related_name="flags")
    turn = models.ForeignKey(Turn, models.CASCADE, null=True, related_name="flags")
    kind = models.CharField(max_length=32)
    evidence = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)


class Sweep(models.Model):
    """The one row that holds the sweepers' own heartbeat."""

    last_at = models.DateTimeField(default=timezone.now)

import secrets
import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone

from wizard_app.studies.models import Study, WizardVersion


class Cohort(models.TextChoices):
    """Cohorts never share a pairing, a quota, a payment or a report."""

    REAL = "real"
    SIMULATED = "simulated"
    DEMO = "demo"
    PRACTICE = "practice"  # Of dialogues only.


class Role(models.TextChoices):
    APPRENTICE = "apprentice"
    WIZARD = "wizard"


class Step(models.TextChoices):
    CHECK = "check", "Connection check"
    SCREENING = "screening"
    INSTRUCTIONS = "instructions"
    PRACTICE = "practice"
    OPENING = "opening", "Opening questions"
    LOBBY = "lobby"
    DIALOGUE = "dialogue"
    RATING = "rating"
    BETWEEN = "between", "Between dialogues"
    JUDGING = "judging", "Rating stored dialogues"
    CLOSING = "closing", "Closing questions"
    DONE = "done"


ONBOARDING = (Step.CHECK, Step.SCREENING, Step.INSTRUCTIONS, Step.PRACTICE, Step.OPENING)
TALKING = (Step.PRACTICE, Step.DIALOGUE)
ACTIVE = tuple(step for step in Step if step != Step.DONE)


class Outcome(models.TextChoices):
    COMPLETED = "completed"
    PARTNER_LEFT = "partner_left"
    UNMATCHED = "unmatched"
    CONNECTION_LOST = "connection_lost"
    OUR_FAULT = "our_fault"
    LEFT = "left"
    SCREENED_OUT = "screened_out"


def new_pseudonym() -> str:
    return f"p-{secrets.token_hex(6)}"


class Participant(models.Model):
    """A person in one study. Only the recruiter's id links them to another."""

    class Source(models.TextChoices):
        """Who vouches for the id."""

        BROWSER = "browser"
        LINK = "link"
        PROLIFIC = "prolific"
        INVITE = "invite"

    study = models.ForeignKey(Study, models.PROTECT, related_name="participants")
    pseudonym = models.CharField(max_length=32, unique=True, default=new_pseudonym)
    cohort = models.CharField(max_length=16, choices=Cohort)
    source = models.CharField(max_length=16, choices=Source)
    recruiter_id = models.CharField(max_length=200, null=True, db_index=True)
    invite = models.CharField(max_length=32, null=True, unique=True)
    group = models.CharField(max_length=80, blank=True)
    trained = models.BooleanField(default=False)
    blocked = models.BooleanField(default=False)
    erased = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "cohort", "source", "recruiter_id"], name="participant_identity"
            )
        ]

    def __str__(self) -> str:
        return self.pseudonym


class Consent(models.Model):
    """One version of a consent form, word for word as it was shown."""

    digest = models.CharField(primary_key=True, max_length=16)
    form = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)


class Visit(models.Model):
    """One arrival at a study. It may hold several dialogues."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="visits")
    study = models.ForeignKey(Study, models.PROTECT, related_name="visits")
    cohort = models.CharField(max_length=16, choices=Cohort)
    browser = models.CharField(max_length=64)  # A hash of the cookie that may see this visit.
    submission = models.CharField(max_length=200, blank=True)  # The recruiter's id for it.
    consent = models.ForeignKey(Consent, models.PROTECT, null=True, db_index=False)
    may_release = models.BooleanField(default=False)
    role = models.CharField(max_length=16, choices=Role, blank=True)  # Empty, it may be either.
    answers = models.JSONField(default=dict)  # By the question's name.

    step = models.CharField(max_length=16, choices=Step)
    version = models.PositiveIntegerField(default=0)  # Every change is conditional on it.
    deadline = models.DateTimeField(null=True)
    # The current seat, or else the last.
    seat = models.ForeignKey("wizard_app.Seat", models.SET_NULL, null=True, related_name="+")

    # What the visit is due in the lobby. Without a model, that is a person.
    wizard = models.ForeignKey(WizardVersion, models.PROTECT, null=True, related_name="+")
    topic = models.TextField(blank=True)
    not_before = models.DateTimeField(null=True)

    present_until = models.DateTimeField(default=timezone.now)
    interrupted = models.BooleanField(default=False)  # Not seen since an outage of ours.
    ready_at = models.DateTimeField(null=True)  # The last click that proved someone is there.
    asked_at = models.DateTimeField(null=True)  # A ready check that is not answered yet.

    results = models.JSONField(default=list)  # The outcome of each dialogue or wait so far.
    duty_seconds = models.FloatField(default=0)  # In the lobby and in dialogues.
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True)
    amount = models.DecimalField(max_digits=14, decimal_places=2, default=0)

    arrived_at = models.DateTimeField(default=timezone.now)
    step_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["step", "study"], name="visit_step")]
        constraints = [
            models.UniqueConstraint(
                fields=["participant"], condition=~Q(step=Step.DONE), name="one_visit_at_a_time"
            ),
            models.CheckConstraint(
                condition=~Q(step=Step.DONE, outcome=""), name="ended_visit_has_outcome"
            ),
        ]

    @property
    def on_shift(self) -> bool:
        """A Wizard who is paid by the hour, and takes one dialogue after another."""
        return self.role == Role.WIZARD and self.study.config.wizard_hourly is not None

    @property
    def roles(self) -> list[str]:
        return [self.role] if self.role else Role.values


class Payment(models.Model):
    """A visit's payments add up to its amount."""

    class Kind(models.TextChoices):
        REWARD = "reward"  # The recruiter pays it on approval, once for each person.
        BONUS = "bonus"

    class State(models.TextChoices):
        DUE = "due"
        WITHHELD = "withheld"
        CONFIRMED = "confirmed"
        SENDING = "sending"
        UNKNOWN = "unknown"
        PAID = "paid"

    visit = models.ForeignKey(Visit, models.PROTECT, related_name="payments", db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    amount = models.DecimalField(max_digits=14, decimal_places=2)
    state = models.CharField(max_length=16, choices=State, default=State.DUE, db_index=True)
    deadline = models.DateTimeField(null=True)
    reference = models.CharField(max_length=200, blank=True)  # The batch that it went in.
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["visit", "kind"], name="one_of_each_kind")]

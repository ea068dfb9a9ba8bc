from django.db import models
from django.db.models import Q
from django.utils import timezone

from wizard_app.chat.models import Dialogue, Turn
from wizard_app.crowd.models import Cohort, Visit
from wizard_app.studies.models import Study, WizardVersion


class Round(models.Model):
    """A study that compares systems. Its plan is frozen once the study has opened."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="round")
    plan = models.JSONField()
    # For third-party rating: whose dialogues are rated.
    source = models.ForeignKey(Study, models.PROTECT, null=True, related_name="+")


class System(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=80)
    wizard = models.ForeignKey(WizardVersion, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="system_name")]

    def __str__(self) -> str:
        return self.name


class Standing(models.Model):
    """How far a cohort has got in a round."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="standings")
    cohort = models.CharField(max_length=16, choices=Cohort)
    begun = models.PositiveIntegerField(default=0)  # Raters. It numbers their balanced orders.
    raters = models.JSONField(default=list)  # Pseudonyms, only ever added, as each finishes.
    retired = models.JSONField(default=list)  # Systems, by their place.
    over = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "cohort"], name="one_standing")]


class Assignment(models.Model):
    """What one rater was given to rate, whether or not they did. Two dialogues are compared."""

    visit = models.ForeignKey(Visit, models.PROTECT, null=True, related_name="assignments")
    rater = models.CharField(max_length=200, blank=True)  # An imported rater's name.
    system = models.ForeignKey(System, models.PROTECT, null=True, related_name="assignments")
    dialogues = models.ManyToManyField(Dialogue, related_name="assignments")
    turn = models.ForeignKey(Turn, models.CASCADE, null=True, related_name="+")
    # A live rater's place in the balanced design, or the stored item that a third party has.
    block = models.PositiveIntegerField(null=True)
    item = models.ForeignKey("Item", models.PROTECT, null=True, related_name="assignments")
    swapped = models.BooleanField(default=False)  # The item's second dialogue was shown first.
    lease = models.DateTimeField(null=True)  # Until then nobody else is given its place.
    waited_seconds = models.FloatField(null=True)  # In the lobby.
    guess = models.CharField(max_length=16, blank=True)  # "person" or "model".
    created_at = models.DateTimeField(default=timezone.now)


class Item(models.Model):
    """A stored dialogue, one turn of it, or two dialogues, for third parties to rate."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    dialogue = models.ForeignKey(Dialogue, models.CASCADE, related_name="+")
    system = models.CharField(max_length=200)
    turn = models.ForeignKey(Turn, models.CASCADE, null=True, related_name="+")
    other = models.ForeignKey(Dialogue, models.CASCADE, null=True, related_name="+")
    other_system = models.CharField(max_length=200, blank=True)


class Rating(models.Model):
    """In a comparison, 1 prefers the item's first dialogue, 2 the other, and 0 is a tie."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="ratings")
    turn = models.ForeignKey(Turn, models.CASCADE, null=True, related_name="ratings")
    measure = models.CharField(max_length=80)
    score = models.SmallIntegerField()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["assignment", "measure"], condition=Q(turn=None), name="one_score"
            )
        ]

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


class SignInLink(models.Model):
    """Deleted when it is used."""

    digest = models.CharField(primary_key=True, max_length=64)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    deadline = models.DateTimeField()


class SignInAttempt(models.Model):
    """One that has not succeeded."""

    name = models.CharField(max_length=64, db_index=True)  # A hash: it may be a mistyped password.
    at = models.DateTimeField(default=timezone.now, db_index=True)

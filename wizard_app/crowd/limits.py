"""A study's quota, budget and start times."""

from datetime import datetime, timedelta
from decimal import Decimal

from django.utils import timezone

from wizard_app.chat.models import RUNNING_STATES, Ending
from wizard_app.crowd import ledger
from wizard_app.studies.config import StudyConfig
from wizard_app.studies.models import Study

EARLY = timedelta(minutes=10)  # Time for consent and practice before a start.
LATE = timedelta(minutes=10)


def _completed(study: Study, cohort: str) -> int:
    return study.dialogues.filter(cohort=cohort, ending=Ending.COMPLETED).count()


def quota_met(study: Study, cohort: str) -> bool:
    return study.config.quota is not None and _completed(study, cohort) >= study.config.quota


def room(study: Study, cohort: str) -> float:
    """How many dialogues may start. A running one holds its place only while it runs."""
    if study.config.quota is None:
        return float("inf")
    running = study.dialogues.filter(cohort=cohort, state__in=RUNNING_STATES).count()
    return study.config.quota - _completed(study, cohort) - running


def budget_allows(study: Study, cohort: str, *, more: int) -> bool:
    """Whether the cap covers what is owed, and a dialogue for everyone here and `more`."""
    config = study.config
    if config.budget is None:
        return True
    return ledger.committed(study, cohort) + more * dearest(config) <= config.budget


def dearest(config: StudyConfig) -> Decimal:
    return max(ledger.rates(config).values())


def next_start(config: StudyConfig) -> datetime | None:
    """The first start time that it is not too late for."""
    now = timezone.now()
    return min((start for start in config.start_times if start + LATE > now), default=None)


def coming_start(config: StudyConfig) -> datetime | None:
    """The start time that those who have come early wait for."""
    start, now = next_start(config), timezone.now()
    return start if start and now < start <= now + EARLY else None

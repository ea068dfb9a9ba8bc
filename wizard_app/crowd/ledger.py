"""What each arrival has earned, in exact decimals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal

from django.db.models import Sum
from django.utils import timezone

from wizard_app.crowd.models import ACTIVE, Outcome, Payment, Step, Visit
from wizard_app.studies.config import StudyConfig
from wizard_app.studies.models import Study

SHARES = {
    Outcome.COMPLETED: "1",
    Outcome.PARTNER_LEFT: "1",
    Outcome.OUR_FAULT: "1",
    Outcome.UNMATCHED: "0.5",
    Outcome.CONNECTION_LOST: "0.25",
    Outcome.SCREENED_OUT: "0.1",
    Outcome.LEFT: "0",
}


def rounded(config: StudyConfig, amount: Decimal) -> Decimal:
    """To a whole coin, in the participant's favour."""
    return amount.quantize(config.smallest_coin, ROUND_UP)


def rates(config: StudyConfig) -> dict[str, Decimal]:
    given = config.pay.model_dump(exclude_none=True)
    return {
        outcome: rounded(config, given.get(outcome, config.reward * Decimal(share)))
        for outcome, share in SHARES.items()
    }


def outcome_of(results: Sequence[str]) -> Outcome:
    """The best that came of a visit, so that stopping later takes nothing away."""
    return next((outcome for outcome in SHARES if outcome in results), Outcome.LEFT)


def earned(config: StudyConfig, results: Sequence[str]) -> Decimal:
    table = rates(config)
    return sum((table[result] for result in results), rounded(config, Decimal(0)))


def wage(config: StudyConfig, seconds: float) -> Decimal:
    return rounded(config, (config.wizard_hourly or Decimal(0)) * round(seconds) / 3600)


def earned_by(visit: Visit) -> Decimal:
    config = visit.study.config
    if not visit.on_shift:
        return earned(config, visit.results)
    on_duty = visit.step in (Step.LOBBY, Step.DIALOGUE)
    so_far = (timezone.now() - visit.step_at).total_seconds() * on_duty
    return wage(config, visit.duty_seconds + so_far)


def settle(visit: Visit) -> None:
    """Enter an ended visit. A recruiter pays a person's reward once, so the rest is a bonus."""
    reward, visit.amount = visit.study.config.reward, earned_by(visit)
    if not visit.amount:
        return
    visit.save(update_fields=["amount"])
    rewarded = Payment.objects.filter(
        visit__participant=visit.participant_id, kind=Payment.Kind.REWARD
    )
    if visit.amount < reward or rewarded.exists():
        reward = Decimal(0)
    parts = {Payment.Kind.REWARD: reward, Payment.Kind.BONUS: visit.amount - reward}
    Payment.objects.bulk_create(
        Payment(visit=visit, kind=kind, amount=amount) for kind, amount in parts.items() if amount
    )


def spent(study: Study, cohort: str) -> Decimal:
    total = study.visits.filter(cohort=cohort).aggregate(total=Sum("amount"))["total"]
    # SQLite adds in floating point, so the sum goes to the nearest coin and not up.
    return Decimal(total or 0).quantize(study.config.smallest_coin)


def committed(study: Study, cohort: str) -> Decimal:
    """What is spent, what those who are here have earned, and one more dialogue for each."""
    most = max(rates(study.config).values())
    total = spent(study, cohort)
    for visit in study.visits.filter(cohort=cohort, step__in=ACTIVE):
        total += earned_by(visit) + most * (visit.step not in (Step.RATING, Step.CLOSING))
    return total


@dataclass
class Line:
    arrivals: int = 0
    amount: Decimal = Decimal(0)
    seconds: float = 0

    @property
    def hourly(self) -> Decimal | None:
        return self.amount * 3600 / Decimal(self.seconds) if self.seconds else None


def summary(study: Study, cohort: str) -> dict[str, Line]:
    """By outcome, and under "all". Time runs from consent to the end, waiting included."""
    lines: dict[str, Line] = defaultdict(Line)
    for outcome, amount, arrived_at, ended_at in study.visits.filter(
        cohort=cohort, step=Step.DONE
    ).values_list("outcome", "amount", "arrived_at", "step_at"):
        for line in (lines[outcome], lines["all"]):
            line.arrivals += 1
            line.amount += amount
            line.seconds += (ended_at - arrived_at).total_seconds()
    return {name: lines[name] for name in (*Outcome.values, "all") if name in lines}

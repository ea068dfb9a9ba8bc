"""Moving money: only on an admin's confirmation, and never twice."""

import csv
import io
import secrets
from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from inference.errors import InputError
from wizard_app.crowd import prolific
from wizard_app.crowd.models import Cohort, Participant, Payment
from wizard_app.database import after
from wizard_app.jobs import running
from wizard_app.jobs.models import Job
from wizard_app.studies import audit
from wizard_app.studies.models import Study

Kind = Payment.Kind
State = Payment.State
BATCH = 200  # The most that Prolific advises.
SENDING_SECONDS = 120
LOOK_AGAIN_SECONDS = 600
# What an admin may decide about one payment, and from which states.
DECISIONS = {
    State.WITHHELD: (State.DUE, State.CONFIRMED),
    State.DUE: (State.WITHHELD, State.UNKNOWN),
    State.PAID: (State.DUE, State.UNKNOWN),
}


def of(study: Study) -> QuerySet[Payment]:
    return Payment.objects.filter(visit__study=study, visit__cohort=Cohort.REAL)


def due(study: Study, *, by_api: bool) -> QuerySet[Payment]:
    """Those that Prolific's API will pay, or else those that the admin pays by other means."""
    owed = of(study).filter(state=State.DUE)
    if not (study.recruiter_study and prolific.token()):
        return owed.none() if by_api else owed
    theirs = {"visit__participant__source": Participant.Source.PROLIFIC}
    return owed.filter(**theirs) if by_api else owed.exclude(**theirs)


def total(payments: Sequence[Payment] | QuerySet[Payment]) -> Decimal:
    return sum((payment.amount for payment in payments), Decimal(0))


def _take(payments: QuerySet[Payment], up_to: int, agreed: Decimal, **values: Any) -> int:
    """Change exactly the payments whose total the admin saw."""
    chosen = list(payments.filter(pk__lte=up_to).select_for_update(of=["self"]))
    if not chosen:
        raise InputError("Those payments have been confirmed already.")
    if total(chosen) != agreed:
        raise InputError("The payments have changed. Please check the new total.")
    return payments.filter(pk__lte=up_to).update(**values)


@transaction.atomic
def confirm(study: Study, *, up_to: int, agreed: Decimal, by: object) -> Job:
    values = {"state": State.CONFIRMED, "deadline": after(LOOK_AGAIN_SECONDS), "note": ""}
    count = _take(due(study, by_api=True), up_to, agreed, **values)
    audit.record(by, study, f"Confirmed {count} payments of {agreed} {study.config.currency}")
    return reconcile_soon(study, by)


@transaction.atomic
def hand_over(study: Study, *, up_to: int, agreed: Decimal, by: object) -> str:
    """Mark as paid what the admin pays by other means. Returns the batch, for its bonus file."""
    batch = f"file-{timezone.now():%Y%m%d-%H%M}-{secrets.token_hex(2)}"
    count = _take(due(study, by_api=False), up_to, agreed, state=State.PAID, reference=batch)
    currency = study.config.currency
    audit.record(by, study, f"Took {count} payments of {agreed} {currency} to pay as {batch}")
    return batch


def bonus_file(study: Study, batch: str) -> str:
    """Lines of id and amount with no header, as Prolific's bulk bonus form takes them."""
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    bonuses = of(study).filter(reference=batch, kind=Kind.BONUS)
    for payment in bonuses.select_related("visit__participant"):
        person = payment.visit.participant
        known = person.source != Participant.Source.BROWSER and person.recruiter_id
        amounts[known or person.pseudonym] += payment.amount
    text = io.StringIO()
    coin = study.config.smallest_coin
    csv.writer(text).writerows((who, amount.quantize(coin)) for who, amount in amounts.items())
    return text.getvalue()


@transaction.atomic
def decide(payment: Payment, state: State, *, was: str, by: object) -> None:
    same = Payment.objects.filter(pk=payment.pk, state=was)
    if was not in DECISIONS.get(state, ()) or not same.update(
        state=state, deadline=None, note=f"Set by {by}."
    ):
        raise InputError("That payment has changed meanwhile. Please look at it again.")
    what = f"Set the {payment.kind} of {payment.amount} to {payment.visit.participant} as {state}"
    audit.record(by, payment.visit.study, what)


def reconcile_soon(study: Study, by: object) -> Job:
    return running.submit(reconcile, "Pay and reconcile with Prolific", by, study=study)


def chase() -> None:
    """A chore of the sweeper. A call that never reported back may or may not have paid."""
    late = Payment.objects.filter(deadline__lt=timezone.now())
    late.filter(state=State.SENDING).update(
        state=State.UNKNOWN, deadline=None, note="The process stopped during the call."
    )
    waiting = late.filter(state=State.CONFIRMED)
    for study in Study.objects.filter(pk__in=waiting.values("visit__study")):
        if waiting.filter(visit__study=study).update(deadline=after(LOOK_AGAIN_SECONDS)):
            reconcile_soon(study, "(sweeper)")


def reconcile(job: Job, progress: Callable[[str], None]) -> list[str]:
    """Send what is confirmed, and bring the ledger in line with what Prolific has."""
    study, client = job.study, prolific.Client()
    assert study
    status = {row["id"]: row["status"] for row in client.submissions(study.recruiter_study)}
    payments = of(study).exclude(visit__submission="").select_related("visit__participant")
    rewards = list(payments.filter(kind=Kind.REWARD))
    for count, payment in enumerate(rewards, 1):
        progress(f"Checked {count} of {len(rewards)} rewards")
        _approve(client, payment, status)

    bonuses = payments.filter(kind=Kind.BONUS)
    confirmed = list(bonuses.filter(state=State.CONFIRMED))
    for payment in (one for one in confirmed if one.visit.submission not in status):
        _note(payment, "Prolific has no such submission.", State.DUE)
    payable = [one for one in confirmed if one.visit.submission in status and _unpaid(client, one)]
    for start in range(0, len(payable), BATCH):
        progress(f"Sent {start} of {len(payable)} bonuses")
        _pay_bonuses(client, study, payable[start : start + BATCH])
    for payment in bonuses.filter(state=State.UNKNOWN):
        cents = client.submission(payment.visit.submission).get("bonus_payments") or []
        listed = ", ".join(f"{one / 100:.2f}" for one in cents) or "none yet"
        _note(payment, f"Bonuses on Prolific: {listed}. A bonus can take minutes to appear.")

    counts = {state: payments.filter(state=state).count() for state in State.values}
    notes = [", ".join(f"{count} {state}" for state, count in counts.items() if count)]
    rewarded = {payment.visit.submission for payment in rewards}
    for state, advice in (("APPROVED", "are approved"), ("AWAITING REVIEW", "await review")):
        if odd := sum(now == state and one not in rewarded for one, now in status.items()):
            notes.append(f"{odd} submissions {advice} on Prolific, but earned no reward here.")
    return notes


def _note(payment: Payment, note: str, state: State | None = None) -> None:
    unchanged = Payment.objects.filter(pk=payment.pk, state=payment.state)
    unchanged.update(note=note, state=state or payment.state)


def _approve(client: prolific.Client, payment: Payment, status: dict[str, str]) -> None:
    now = status.get(payment.visit.submission, "UNKNOWN")
    payment.refresh_from_db(fields=["state"])
    if now == "APPROVED":  # Also by hand, or by Prolific itself after its waiting period.
        _note(payment, "", State.PAID)
    elif payment.state != State.CONFIRMED:
        return
    elif now == "AWAITING REVIEW":
        try:
            client.approve(payment.visit.submission)
        except prolific.ProlificError as error:
            _note(payment, str(error))
        else:
            _note(payment, "", State.PAID)
    elif now in ("ACTIVE", "RESERVED"):
        _note(payment, "They have not given Prolific their code yet.")
    else:
        _note(payment, f"On Prolific it is {now}. Pay it there, and mark it paid.", State.UNKNOWN)


def _unpaid(client: prolific.Client, payment: Payment) -> bool:
    """False if Prolific has paid more than the ledger knows: by hand, or before a restore."""
    submission = payment.visit.submission
    theirs = sum(client.submission(submission).get("bonus_payments") or [])
    sent = (State.PAID, State.SENDING, State.UNKNOWN)
    ours = Payment.objects.filter(visit__submission=submission, kind=Kind.BONUS, state__in=sent)
    if round(theirs) > total(ours) * 100:
        _note(payment, "Prolific has a bonus that the ledger lacks.", State.UNKNOWN)
        return False
    return True


def _pay_bonuses(client: prolific.Client, study: Study, payments: list[Payment]) -> None:
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    for payment in payments:
        amounts[payment.visit.submission] += payment.amount
    batch = client.set_up_bonuses(study.recruiter_study, amounts)
    ours = Payment.objects.filter(pk__in=[payment.pk for payment in payments])
    # Committed before the call: whatever happens next, nothing sends these again by itself.
    with transaction.atomic(durable=True):
        claim = {"state": State.SENDING, "reference": batch, "deadline": after(SENDING_SECONDS)}
        if ours.filter(state=State.CONFIRMED).update(**claim) != len(payments):
            transaction.set_rollback(True)
            return
    state, note = State.PAID, ""
    try:
        client.pay_bonuses(batch)
    except prolific.ProlificError as error:
        state = State.DUE if isinstance(error, prolific.Rejected) else State.UNKNOWN
        note = str(error)
    ours.filter(reference=batch, state=State.SENDING).update(state=state, note=note, deadline=None)

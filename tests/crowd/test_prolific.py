from decimal import Decimal
from urllib.parse import urlencode

import pytest

from inference.errors import InputError
from tests.support.clients import knock, refusal_of
from wizard_app.crowd import listing, payouts, recruiters
from wizard_app.crowd import prolific as api
from wizard_app.crowd.models import Payment
from wizard_app.jobs.models import Job

CREATE = {"places": 10, "site_url": "https://lab.example/", "by": "admin"}
PAY = "POST /bulk-bonus"


@pytest.fixture
def study(world, prolific):
    made = world.study(recruiter="prolific", reward="1.50", min_turns=1, lobby_seconds=3)
    listing.create(made, **CREATE)
    return made


def arrive(world, prolific, study):
    ids = prolific.accept(study.recruiter_study)
    return world.arrive(study, who=ids["PROLIFIC_PID"], submission=ids["SESSION_ID"])


def hand_in(prolific, person):
    prolific.hand_in(person.visit.submission, recruiters.exit_of(person.visit).code)


def unmatched(world, prolific, study):
    person = arrive(world, prolific, study)
    world.wait(4)
    hand_in(prolific, person)
    return Payment.objects.get(visit=person.id)


def confirm(world, study):
    total = payouts.total(payouts.due(study, by_api=True))
    payouts.confirm(study, up_to=10**6, agreed=total, by="admin")
    world.work()


def reconcile(world, study):
    job = payouts.reconcile_soon(study, "admin")
    world.work()
    return Job.objects.get(pk=job.pk)


def states():
    return list(Payment.objects.values_list("state", flat=True))


def test_a_draft_is_made_once_even_if_the_reply_is_lost(world, prolific):
    study = world.study(recruiter="prolific", reward="1.50", budget="30")
    prolific.faults = [("POST /studies/", "lost")]
    with pytest.raises(api.ProlificError):
        listing.create(study, **CREATE)
    listing.create(study, **CREATE)
    (draft,) = prolific.studies.values()
    assert (draft["reward"], draft["status"]) == (150, "UNPUBLISHED")
    assert draft["external_study_url"].endswith("&SESSION_ID={{%SESSION_ID%}}")

    listing.publish(study, by="admin")
    prolific.faults = [("PATCH", "429"), ("PATCH", "lost")]
    listing.set_places(study, places=20, by="admin")
    assert (draft["status"], draft["total_available_places"]) == ("ACTIVE", 20)
    with pytest.raises(InputError, match="budget"):
        listing.set_places(study, places=21, by="admin")


def test_entries_are_checked_and_an_outage_turns_nobody_away(study, prolific):
    def enter(ids):
        return refusal_of(knock(f"/s/{study.code}/?{urlencode(ids)}"))

    ours = prolific.accept(study.recruiter_study)
    assert enter(ours | {"PROLIFIC_PID": "someoneelse"}) == "unknown_id"
    assert enter(ours | {"SESSION_ID": "madeup"}) == "unknown_id"
    assert enter(prolific.accept("another study")) == "unknown_id"
    assert enter(ours) is enter(ours) is None
    assert enter(ours | {"SESSION_ID": "guessed"}) == "elsewhere"
    prolific.faults = [("GET", "500")]
    assert enter(prolific.accept(study.recruiter_study)) is None


def test_nothing_moves_unconfirmed_and_approval_waits_for_the_code(world, prolific, study):
    people = [arrive(world, prolific, study) for _ in range(2)]
    world.sit_down(people)
    quick, slow = world.complete(people)
    for _ in range(45):  # Ours are then not all on the first page.
        prolific.accept(study.recruiter_study)
    prolific.submissions = dict(reversed(prolific.submissions.items()))
    hand_in(prolific, quick)
    reconcile(world, study)
    assert prolific.paid == 0

    prolific.faults = [("GET /submissions/$", "429"), ("transition", "slow")]
    confirm(world, study)
    assert prolific.paid == Decimal("1.50") and sorted(states()) == ["confirmed", "paid"]
    hand_in(prolific, slow)
    world.skip(601)
    assert prolific.paid == 3 and states() == ["paid", "paid"]


def test_a_double_click_pays_once(world, prolific, study):
    unmatched(world, prolific, study)
    agreement = {"up_to": 10**6, "agreed": Decimal("0.75"), "by": "admin"}
    payouts.confirm(study, **agreement)
    with pytest.raises(InputError):
        payouts.confirm(study, **agreement)
    reconcile(world, study)
    assert prolific.paid == Decimal("0.75") and states() == ["paid"]


@pytest.mark.parametrize("fault", ["lost", "slow", "500"])
def test_a_bonus_whose_fate_is_unknown_goes_to_a_person(world, prolific, study, fault):
    payment = unmatched(world, prolific, study)
    prolific.faults = [(PAY, fault)]
    confirm(world, study)
    once = prolific.paid
    reconcile(world, study)
    payment.refresh_from_db()
    assert (payment.state, prolific.paid) == ("unknown", once)
    assert ("0.75" in payment.note) == (fault != "500")

    payouts.decide(payment, "paid" if once else "due", was="unknown", by="admin")
    if not once:
        confirm(world, study)
    assert prolific.paid == Decimal("0.75") and states() == ["paid"]


def test_a_bonus_that_prolific_refuses_is_due_again(world, prolific, study):
    unmatched(world, prolific, study)
    prolific.faults = [(PAY, "429")]
    confirm(world, study)
    assert (prolific.paid, states()) == (0, ["due"])


def test_a_crash_in_mid_call_never_pays_again(world, prolific, study, monkeypatch):
    unmatched(world, prolific, study)
    pay = api.Client.pay_bonuses
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(api.Client, "pay_bonuses", lambda *args: (pay(*args), exit()))
        confirm(world, study)
    world.clock.shift(200)
    world.wait(1)
    assert Job.objects.get().state == "done"
    reconcile(world, study)
    assert (prolific.paid, states()) == (Decimal("0.75"), ["unknown"])


def test_reconciling_reports_submissions_that_the_ledger_lacks(world, prolific, study):
    stranger = prolific.accept(study.recruiter_study)["SESSION_ID"]
    prolific.hand_in(stranger, recruiters.full_code(study))
    notes = " ".join(reconcile(world, study).notes)
    assert "1 submissions await review" in notes and stranger not in notes


def test_a_bonus_that_a_restored_ledger_has_forgotten_is_not_paid_again(world, prolific, study):
    unmatched(world, prolific, study)
    confirm(world, study)
    Payment.objects.update(state="due")
    confirm(world, study)
    assert (prolific.paid, states()) == (Decimal("0.75"), ["unknown"])

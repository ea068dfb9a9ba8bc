from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.errors import InputError
from tests.support.clients import client_of
from wizard_app.crowd import ledger, payouts, recruiters
from wizard_app.crowd.models import Outcome, Payment
from wizard_app.refusals import Refused
from wizard_app.studies.config import parse


@given(st.decimals(0, 1000, places=2), st.lists(st.sampled_from(Outcome.values), max_size=8))
def test_amounts_are_whole_coins_and_more_work_never_earns_less(reward, results):
    config = parse({"name": "a", "reward": reward})
    amount = ledger.earned(config, results)
    assert amount == amount.quantize(Decimal("0.01")) <= reward * len(results)
    assert ledger.earned(config, [*results, "completed"]) == amount + reward


def test_yen_have_no_decimals_and_amounts_can_be_set():
    rates = ledger.rates(parse({"name": "a", "currency": "JPY", "reward": 305, "pay": {"left": 7}}))
    assert [str(rates[name]) for name in ("completed", "unmatched", "left")] == ["305", "153", "7"]


def test_volunteers_are_unpaid(world):
    people = world.complete(world.pair(min_turns=1))
    assert people[0].paid == ("completed", "0.00") and not Payment.objects.exists()


def test_the_budget_covers_everyone_who_is_let_in(world):
    study = world.study(reward="2", budget="5")
    first, _ = world.consent(study), world.consent(study)
    with pytest.raises(Refused, match="budget"):
        world.consent(study)
    assert world.consent(study, "simulated")
    first.send("leave")
    assert world.consent(study)


def test_the_hourly_rate_includes_waiting(world):
    study = world.study(reward="1", lobby_seconds=118)
    world.arrive(study)
    world.wait(120)
    assert float(ledger.summary(study, "real")["unmatched"].hourly) == pytest.approx(15, rel=0.1)


def test_a_plain_link_goes_back_with_its_id_and_code_only_when_earned(world):
    settings = {"id_parameter": "id", "return_url": "https://lab.example/x?who={id}&cc={code}"}
    study = world.study(reward="1", completion_code="OK&1", **settings)
    leaver, partner = world.arrive(study, who="a@b"), world.arrive(study, who="c@d")
    leaver.send("leave")
    partner.send("rate", scores=None)
    assert recruiters.exit_of(partner.visit).url == "https://lab.example/x?who=c%40d&cc=OK%261"
    assert b"OK&amp;1" not in client_of(leaver).get(f"/v/{leaver.id}/").content


def test_a_bonus_goes_in_one_file_only_and_simulated_ones_in_none(world):
    study = world.study(reward="3", id_parameter="id", lobby_seconds=3)
    world.arrive(study, who="w1"), world.arrive(study, "simulated")
    world.wait(4)
    agreement = {"up_to": 10**6, "agreed": Decimal("1.50"), "by": "admin"}
    with pytest.raises(InputError, match="changed"):
        payouts.hand_over(study, **agreement | {"agreed": Decimal(3)})
    assert payouts.bonus_file(study, payouts.hand_over(study, **agreement)) == "w1,1.50\r\n"
    with pytest.raises(InputError, match="already"):
        payouts.hand_over(study, **agreement)

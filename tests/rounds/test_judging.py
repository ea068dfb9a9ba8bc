import random

import pytest

from evaluation.models import Assignment
from evaluation.reporting import evidence_of, report_of
from inference.errors import InputError
from tests.rounds.test_live import converse, system_of
from tests.support.clients import client_of, page_of
from wizard_app.crowd.models import Visit
from wizard_app.refusals import Refused
from wizardlab.simulator import lines


@pytest.fixture
def source(world):
    """Two dialogues of each of two systems. The Apprentice's words give the good one away."""
    systems = [{"name": name, "wizard": "extractive"} for name in ("alpha", "omega")]
    study = world.study(systems=systems, min_turns=1)
    for _ in range(2):
        rater = world.arrive(study)
        while rater.visit.step != "done":
            rater.say("Splendid, a@lab.example" if system_of(rater) == "alpha" else "Dull")
            converse(world, rater)
            rater.submit()
    return study


class Judge:
    def __init__(self, world, study, *args):
        self.person = world.arrive(study, *args)
        self.client, self.url = client_of(self.person), f"/v/{self.person.id}/"
        self.page = page_of(self.client.get(self.url, follow=True))

    def rate(self, score):
        form = lines.fill_in(self.page, random)
        form |= {name: score for name in form if name.startswith("score-")}
        self.page = page_of(self.client.post(self.url, form, follow=True))


def test_each_dialogue_gets_its_raters_blind_and_masked(world, source):
    study = world.study(rate=source.name, ratings_per_item=2, reward="0.20")
    for _ in range(2):
        judge = Judge(world, study)
        while judge.person.visit.step == "judging":
            words = judge.page.words()
            assert not [secret for secret in ("alpha", "omega", "a@lab") if secret in words]
            judge.rate(5 if "Splendid" in words else 2)
        assert judge.person.paid == ("completed", "0.80")
    with pytest.raises(Refused, match="full"):
        world.consent(study)
    engagement = report_of(study, "real").as_json()["measures"]["engagement"]
    assert (engagement["alpha"], engagement["systems"]["alpha"]["score"]) == pytest.approx((1, 5))


def test_a_lease_that_expires_frees_its_item(world, source):
    study = world.study(rate=source.name, unit="turn", items=1, ratings_per_item=1)
    Judge(world, study)
    with pytest.raises(Refused, match="full"):
        world.consent(study)
    world.clock.shift(601)
    Judge(world, study).rate(4)
    assert {(bool(one.turn), one.score) for one in evidence_of(study, "real").ratings} == {
        (True, 4)
    }


def test_sides_are_shuffled_and_the_preference_follows_the_dialogue(world, source):
    study = world.study(rate=source.name, unit="pair", ratings_per_item=4)
    for _ in range(4):
        judge = Judge(world, study)
        while judge.person.visit.step == "judging":
            words = judge.page.words()
            judge.rate(1 if words.index("Splendid") < words.index("Dull") else 2)
    assert set(Assignment.objects.exclude(item=None).values_list("swapped")) == {(True,), (False,)}
    (duel,) = report_of(study, "real").as_json()["preferences"]["engagement"]["pairs"]
    assert (duel["a"], duel["wins"], duel["losses"]) == ("alpha", 8, 0)


def test_simulated_raters_do_not_touch_real_dialogues(world, source):
    study = world.study(rate=source.name)
    Judge(world, study, "simulated").rate(1)
    assert not evidence_of(study, "real").ratings and evidence_of(study, "simulated").ratings
    assert not source.dialogues.filter(assignments__item__isnull=False)


def test_strangers_read_nothing_without_consent_to_release(world, source):
    Visit.objects.update(may_release=False)
    with pytest.raises(InputError, match="consent to release"):
        world.study(rate=source.name)

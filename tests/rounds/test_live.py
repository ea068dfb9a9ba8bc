import json
from collections import Counter

import pytest

from evaluation import defining
from evaluation.models import Assignment
from evaluation.reporting import evidence_of, report_of
from inference.errors import InputError
from inference.wizards import Spec
from wizard_app.chat.models import Flag, Turn
from wizard_app.crowd import questions
from wizard_app.refusals import Refused
from wizard_app.studies import lifecycle, wizards

TWINS = [{"name": name, "wizard": "extractive"} for name in ("good", "fair", "poor")]
WITH_PEOPLE = {"systems": ["human", "extractive"], "min_turns": 1}


def faulty(fault, **settings):
    wizards.register("faulty", Spec("tests.support.wizards:Faulty", {"fault": fault, **settings}))
    return "faulty"


def system_of(person):
    return person.visit.assignments.last().system.name


def seated(world, rater, *others):
    for _ in range(40):
        for person in (rater, *others):
            if person.state["asked"]:
                person.send("ready")
        if rater.visit.step == "dialogue":
            return rater
        world.wait(2)
    raise AssertionError("The rater was never seated")


def converse(world, rater, *others, score=3):
    while not (rater.dialogue["can_finish"] and rater.dialogue["phase"] == "write"):
        people = [one for one in (rater, *others) if (one.dialogue or {}).get("phase") == "write"]
        world.talk(people, 1) if people else world.wait(1)
    rater.send("finish")
    rater.rate(engagement=score)


def due(world, study, system):
    """A rater whose first system is this one. Those who are not leave again."""
    while system_of(rater := world.arrive(study)) != system:
        rater.send("leave")
    return rater


def test_raters_meet_every_system_in_balance_until_the_round_stops_by_itself(world):
    study = world.study(systems=TWINS, tolerance=1.5, min_turns=1, reward="1")
    orders = []
    while lifecycle.named(study.name).state == "open":
        rater = world.arrive(study)
        orders.append([])
        while rater.visit.step != "done":
            orders[-1].append(system_of(rater))
            assert rater.dialogue["offered"] == [] and rater.dialogue["topic"]
            converse(world, rater, score={"good": 5, "fair": 3, "poor": 1}[system_of(rater)])
            rater.submit()
        assert rater.paid == ("completed", "3.00")

    assert len(orders) == 10 and len(Counter(map(tuple, orders[:6]))) == 6
    report = report_of(lifecycle.named(study.name), "real").as_json()
    assert report["over"] and len(evidence_of(study, "real").assigned) == 30
    scores = report["measures"]["engagement"]["systems"]
    assert [scores[name]["score"] for name in ("good", "fair", "poor")] == pytest.approx([5, 3, 1])
    with pytest.raises(InputError, match="its stop"):
        defining.open_study(study)


def test_a_settled_system_is_met_no_more(world):
    study = world.study(systems=TWINS, min_turns=1)
    study.standings.create(cohort="real", retired=[2])
    rater, met = world.arrive(study), set()
    while rater.visit.step != "done":
        met.add(system_of(rater))
        converse(world, rater)
        rater.submit()
    assert met == {"good", "fair"}


def test_someone_who_leaves_is_asked_to_rate_and_the_assignment_is_logged(world):
    study = world.study(systems=TWINS)
    rater = world.arrive(study)
    world.talk([rater], 1)
    rater.send("leave")
    assert rater.visit.step == "rating" and rater.rate() is None
    (assigned,) = evidence_of(study, "real").assigned
    assert not assigned.completed and 0 < assigned.wiki_f1 < 1


def test_launch_checks_that_models_answer_and_freezes_them(world):
    with pytest.raises(InputError, match="'faulty' does not answer.*out of ideas"):
        world.study(systems=["extractive", faulty("always")])
    study = world.study(systems=["extractive", faulty("copy")])
    faulty("pick")
    assert study.systems.get(name="faulty").wizard.settings == {"fault": "copy"}
    with pytest.raises(InputError, match="frozen"):
        defining.update(study, defining.values_of(study) | {"tolerance": 0.5})
    assert defining.update(study, defining.values_of(study) | {"quota": 50}) == ["quota"]


def test_raters_are_admitted_as_wizards_come_on_duty(world):
    study = world.study(**WITH_PEOPLE)
    with pytest.raises(Refused, match="busy"):
        world.consent(study)
    world.arrive(study, group="wizards")
    world.consent(study)
    with pytest.raises(Refused, match="busy"):
        world.consent(study)


def test_a_rater_due_a_person_waits_for_one_and_never_gets_a_model(world):
    study = world.study(**WITH_PEOPLE, lobby_seconds=60)
    wizard = world.arrive(study, group="wizards")
    rater = due(world, study, "human")
    wizard.send("leave")
    world.wait(64)
    assert rater.visit.seat is None and rater.visit.results == ["unmatched"]


def test_a_wizard_works_a_shift_and_is_paid_for_the_time_on_duty(world):
    study = world.study(**WITH_PEOPLE, wizard_hourly="36")
    wizard = world.arrive(study, group="wizards")
    rater = seated(world, due(world, study, "human"), wizard)
    world.talk([rater, wizard], 2)
    assert wizard.send("finish") == "too_early"
    converse(world, rater, wizard)
    assert wizard.visit.step == "lobby"
    world.wait(100 - wizard.visit.duty_seconds)
    wizard.send("leave")
    world.wait(200)
    assert wizard.visit.step == "between"
    outcome, amount = wizard.submit(stop="").paid
    assert outcome == "completed" and 1 <= float(amount) < 1.3


def test_a_browser_gets_the_same_from_a_paced_model_as_from_a_person(world):
    study = world.study(**WITH_PEOPLE)
    wizard = world.arrive(study, group="wizards")
    rater, shapes = world.arrive(study), {}
    for _ in range(2):
        assert rater.visit.step == "lobby"
        seated(world, rater, wizard).heard.clear()
        name = system_of(rater)
        converse(world, rater, wizard)
        changes = [frame["change"] for frame in rater.heard if frame["type"] == "event"]
        shapes[name] = {key for change in changes for key in change}, set(rater.dialogue)
        assert name not in json.dumps([rater.heard, rater.state])
        if name == "extractive":
            assert {"type": "typing"} in rater.heard
        if rater.visit.step == "between":
            rater.submit()
    assert shapes["human"] == shapes["extractive"]
    assert Turn.objects.filter(seat__wizard__isnull=False).first().timings["reply_ms"] > 8000

    # Only after both ratings are they asked who it was.
    assert len(questions.asked(rater.visit, "closing")) == 2
    rater.submit(q0="A person", q1="A computer model")
    assert [one.guess for one in Assignment.objects.order_by("pk")] == ["person", "model"]


def test_a_model_is_held_to_the_length_limit_and_flagged_if_it_names_itself(world):
    twins = [{"name": name, "wizard": faulty("boast")} for name in "ab"]
    rater = world.arrive(world.study(systems=twins, max_characters=60))
    world.talk([rater], 1)
    assert max(len(turn["text"]) for turn in rater.dialogue["turns"]) <= 60
    assert {"names_itself", "too_long"} <= set(Flag.objects.values_list("kind", flat=True))


def test_a_models_outage_holds_back_new_raters_and_does_not_unblind(world):
    study = world.study(systems=[{"name": name, "wizard": faulty("raise")} for name in "ab"])
    rater = world.arrive(study)
    if rater.dialogue["phase"] == "write":
        rater.say("Hello")
    assert rater.dialogue["ending"] == "interrupted"
    world.workers_up = False
    with pytest.raises(Refused, match="busy"):
        world.consent(study)


@pytest.mark.parametrize(("change", "step"), [("pause", "between"), ("close_study", "done")])
def test_pausing_and_closing_strand_nobody(world, change, step):
    study = world.study(systems=TWINS, min_turns=1)
    rater = world.arrive(study)
    getattr(lifecycle, change)(study)
    with pytest.raises(Refused):
        world.consent(study)
    converse(world, rater)
    assert rater.visit.step == step

import json
import os

import pytest

from inference.wizards import Spec
from wizard_app.chat.models import Dialogue, Event, Flag, Turn
from wizard_app.studies import wizards
from wizardlab.exchange import reading


def meet(world, fault, **settings):
    wizards.register("faulty", Spec("tests.support.wizards:Faulty", {"fault": fault, **settings}))
    apprentice = world.arrive(world.study(wizard="faulty"))
    if apprentice.dialogue and apprentice.dialogue["phase"] == "choose":
        apprentice.choose()
        apprentice.say("Hello")
    return apprentice


def test_a_model_sees_a_whole_panel_and_its_pick_is_stored(world):
    apprentice = world.arrive(world.study(wizard="extractive"))
    apprentice.choose()
    world.talk([apprentice], 5)
    (stored,) = reading.dialogues(Dialogue.objects.all())
    turns = [turn for turn in stored.turns if stored.seats[turn.seat].kind == "model"]
    assert len({turn.picked[1] for turn in turns}) == len(turns) >= 5
    assert {sum(len(group.passages) for group in turn.panel) for turn in turns} == {15}


def test_the_browser_is_not_told_that_the_partner_is_a_model(world):
    with_model = world.arrive(world.study(wizard="extractive"))
    with_model.choose()
    world.talk([with_model], 2)
    with_person, _ = people = world.pair(turn_of="apprentice")
    world.talk(people, 4)

    def shapes(person):
        changes = [frame["change"] for frame in person.heard if frame["type"] == "event"]
        return {(*change, change["phase"], *change["turn"]) for change in changes[-4:]}

    assert shapes(with_model) == shapes(with_person)
    assert with_model.dialogue.keys() == with_person.dialogue.keys()
    assert "extractive" not in json.dumps([with_model.heard, with_model.state])


def test_guards_only_flag_a_model(world):
    assert meet(world, "copy").dialogue["phase"] == "write"
    assert Flag.objects.filter(kind="copied").exists()


@pytest.mark.parametrize("fault", ["raise", "die", "hang"])
def test_a_model_that_fails_once_is_tried_again_in_a_new_process(world, settings, tmp_path, fault):
    settings.MODEL_REPLY_SECONDS = 1
    apprentice = meet(world, fault, times=1, tally=str(tmp_path / "tally"))
    assert apprentice.dialogue["phase"] == "write"
    assert str(os.getpid()) not in Turn.objects.last().text
    assert Event.objects.filter(kind="failure").count() == 1


@pytest.mark.parametrize("fault", ["raise", "pick"])
def test_a_model_that_keeps_failing_ends_the_dialogue_as_our_fault(world, fault):
    apprentice = meet(world, fault)
    assert (apprentice.dialogue["ending"], *apprentice.visit.results) == ("our_fault",) * 2
    assert Event.objects.filter(kind="failure").count() == 3


def test_nobody_is_seated_with_a_model_that_loads_but_cannot_answer(world):
    assert meet(world, "always").visit.outcome == "our_fault"
    assert not Dialogue.objects.exists()


def test_nobody_waits_for_a_model_that_cannot_load(world):
    assert meet(world, "load").visit.outcome == "our_fault"
    assert "no weights" in wizards.named("faulty").error

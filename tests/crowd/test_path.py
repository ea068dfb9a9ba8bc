import pytest

from evaluation import defining
from inference.errors import InputError
from wizard_app.chat import oversight
from wizard_app.chat.models import Dialogue, Flag, Seat
from wizard_app.refusals import Refused
from wizard_app.studies import lifecycle

QUESTIONS = [
    {"name": "fluent", "text": "Fluent?", "stage": "screening", "kind": "choice"}
    | {"options": ["Yes", "No"], "accept": ["Yes"]},
    {"name": "mood", "text": "Mood?", "stage": "opening", "kind": "scale"},
    {"name": "panel", "text": "Was the panel useful?", "role": "wizard"},
]


def test_everyone_practises_both_roles_and_answers_for_the_role_that_they_get(world):
    study = world.study(practice=True, questions=QUESTIONS, min_turns=1)
    people = [world.consent(study), world.consent(study)]
    for person in people:
        person.send("ready")
        assert person.submit(q0="Yes").visit.step == "instructions"
        person.submit()
        for role, messages in (("apprentice", 1), ("wizard", 2)):
            assert (person.visit.step, person.dialogue["role"]) == ("practice", role)
            world.talk([person], messages)
            assert person.send("finish") is None
        with pytest.raises(Refused):
            person.submit(q1="9")
        person.submit(q1="4")
    world.sit_down(people)
    apprentice, wizard = world.complete(people)
    assert (apprentice.visit.step, wizard.visit.step) == ("done", "closing")
    answers = wizard.submit(q2="Mostly").visit.answers
    assert answers == {"fluent": "Yes", "mood": "4", "panel": "Mostly"}
    assert study.dialogues.filter(cohort="real").count() == 1


def test_a_form_that_is_sent_twice_moves_one_step(world):
    person = world.consent(world.study(questions=QUESTIONS))
    person.send("ready")
    person.submit(q0="Yes").submit(step="screening", q0="No")
    assert person.visit.step == "instructions"


def test_screening_out_is_paid_and_final(world):
    study = world.study(questions=QUESTIONS, reward="1.55")
    person = world.consent(study, who="someone")
    person.send("ready")
    assert person.submit(q0="No").paid == ("screened_out", "0.16")
    with pytest.raises(Refused, match="screened_out"):
        world.consent(study, who="someone")


def test_someone_who_wanders_off_gets_an_outcome(world):
    person = world.consent(world.study(reward="1"))
    world.skip(1801)
    assert person.paid == ("left", "0.00")


def test_the_wizards_role_can_be_reserved(world):
    study = world.study(wizard_group="experts")
    crowd = [world.arrive(study), world.arrive(study)]
    assert [person.visit.step for person in crowd] == ["lobby", "lobby"]
    assert world.arrive(study, group="experts").dialogue["role"] == "wizard"
    assert crowd[0].dialogue["role"] == "apprentice"


def test_nobody_is_paired_with_their_own_browser(world):
    study = world.study(id_parameter="id")
    world.arrive(study, who="a", browser="same"), world.arrive(study, who="b", browser="same")
    assert not Dialogue.objects.exists()


def test_a_new_partner_is_preferred_and_the_limit_holds(world):
    study = world.study(dialogues_per_person=2, min_turns=1, reward="1.50")
    first, second = (world.complete(world.pair(study)) for _ in range(2))
    assert [person.submit().visit.step for person in first] == ["lobby", "lobby"]
    second[0].submit()
    again = world.sit_down([first[0], second[0]])
    world.complete(again)
    assert second[0].paid == ("completed", "3.00")
    assert second[1].submit(stop="").paid == ("completed", "1.50")


def test_the_fallback_wizard_is_seated_at_the_limit_and_labelled(world):
    person = world.arrive(world.study(fallback_wizard="extractive", lobby_seconds=10))
    world.wait(20)
    assert person.visit.step == "dialogue"
    assert Seat.objects.get(role="wizard").stand_in


@pytest.mark.parametrize("turn_of", ["wizard", "apprentice"])
def test_a_model_goes_on_for_a_wizard_who_drops_out(world, turn_of):
    study = world.study(fallback_wizard="extractive", on_dropout="model", reward="2")
    apprentice, wizard = people = world.pair(study, turn_of=turn_of)
    world.talk(people, 2)
    before = len(wizard.dialogue["turns"])
    wizard.disconnect()
    world.wait(96)
    world.complete([apprentice])
    assert (apprentice.paid, wizard.paid) == (("completed", "2.00"), ("connection_lost", "0.50"))
    assert len(wizard.dialogue["turns"]) == before
    turns = Dialogue.objects.get().turns.filter(seat__role="wizard")
    assert all(turn.seat.stand_in == (turn.number >= before) for turn in turns)


def test_a_blind_study_takes_no_stand_in(world):
    with pytest.raises(InputError, match="blind"):
        world.study(blind=True, fallback_wizard="extractive")


def test_closing_drains(world):
    study = world.study(reward="2", min_turns=1)
    talking, waiting, reading = world.pair(study), world.arrive(study), world.consent(study)
    lifecycle.close_study(study)
    world.wait(4)
    assert waiting.visit.step == "lobby"  # Its partner may be the one who is still reading.
    reading.send("leave")
    world.wait(4)
    assert waiting.paid == ("unmatched", "1.00")
    assert [person.paid for person in world.complete(talking)] == [("completed", "2.00")] * 2


def test_a_quota_counts_completions_and_pays_those_it_cannot_use(world):
    study = world.study(quota=1, reward="2", min_turns=1)
    abandoned = world.pair(study)
    late = [world.arrive(study), world.arrive(study)]
    reading = world.consent(study)
    assert late[0].visit.step == "lobby"
    abandoned[0].send("leave")
    world.wait(2)
    world.sit_down(late)
    world.complete(late)
    reading.send("ready")
    assert reading.submit().paid == ("unmatched", "1.00")
    with pytest.raises(Refused, match="full"):
        world.consent(study)


def test_anyone_can_report_abuse_and_leave_paid(world):
    apprentice, wizard = world.pair(reward="2")
    wizard.send("leave", report="They insulted me")
    assert wizard.paid == ("partner_left", "2.00")
    assert apprentice.dialogue["ending"] == "partner_left"
    flag = Flag.objects.get(kind="abuse")
    assert (flag.seat.role, flag.evidence) == ("apprentice", "They insulted me")


def test_an_admin_messages_and_ends_a_dialogue_at_no_cost_to_its_people(world):
    people = world.pair(reward="2", turn_of="apprentice")
    key = people[0].dialogue["id"]
    oversight.tell(dialogue_id=key, text="Stay on topic", by="admin")
    assert [person.dialogue["notices"] for person in people] == [["Stay on topic"]] * 2
    oversight.stop(dialogue_id=key, by="admin")
    assert [person.visit.results for person in people] == [["our_fault"]] * 2


def test_limits_can_be_raised_while_open_and_the_protocol_cannot_change(world):
    study = world.study(quota=5, reward="1")
    values = defining.values_of(study)
    assert defining.update(study, values | {"quota": 9}) == ["quota"]
    assert lifecycle.named(study.name).config.quota == 9
    for change in ({"reward": "0.5"}, {"min_turns": 2}, {"wizard_seconds": 5}):
        with pytest.raises(InputError, match=next(iter(change))):
            defining.update(study, values | change)

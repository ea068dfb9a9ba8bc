from wizard_app.chat.models import Dialogue


def outcomes(people):
    return ["".join(person.visit.results) for person in people]


def test_a_turn_that_runs_out_ends_the_dialogue(world):
    apprentice, wizard = people = world.pair(turn_of="wizard", wizard_seconds=30)
    assert wizard.dialogue["deadline"] and not apprentice.dialogue["deadline"]
    world.wait(28)
    assert wizard.dialogue["phase"] == "write"
    world.wait(12)
    assert (apprentice.dialogue["ending"], wizard.dialogue["ending"]) == (
        "partner_left",
        "timed_out",
    )
    assert outcomes(people) == ["partner_left", "left"]


def test_a_lost_connection_has_a_grace_period(world):
    apprentice, _ = people = world.pair(turn_of="wizard", grace_seconds=40)
    apprentice.disconnect()
    world.wait(36)
    assert outcomes(people) == ["", ""]
    world.wait(8)
    assert outcomes(people) == ["connection_lost", "partner_left"]


def test_a_message_written_offline_still_counts_after_the_turns_deadline(world):
    apprentice, _ = world.pair(turn_of="apprentice", apprentice_seconds=20)
    apprentice.disconnect()
    world.wait(60)
    apprentice.connect()
    world.wait(2)
    assert apprentice.say("Sorry, the train was in a tunnel") is None


def test_someone_cut_off_just_before_the_deadline_has_the_grace_period(world):
    _, wizard = world.pair(turn_of="wizard", wizard_seconds=30)
    world.wait(28)
    wizard.online = False  # Nothing tells the server.
    world.wait(60)
    assert wizard.connect().say() is None


def test_our_outage_is_given_back_to_the_turn(world):
    apprentice, wizard = world.pair(turn_of="apprentice", apprentice_seconds=60)
    world.outage(3600)
    apprentice.connect(), wizard.connect()
    world.wait(48)
    assert apprentice.say("Still here") is None


def test_someone_who_never_returns_from_our_outage_is_not_blamed(world):
    people = world.pair(grace_seconds=20)
    world.outage(600)
    world.wait(40)
    assert outcomes(people) == ["our_fault", "our_fault"]


def test_a_task_that_was_lost_is_sent_again(world):
    apprentice, wizard = world.pair(turn_of="apprentice")
    world.workers_up = False
    apprentice.say("Hello")
    world.lose_tasks()
    world.workers_up = True
    assert wizard.dialogue["phase"] == "prepare"
    world.wait(8)
    assert wizard.dialogue["phase"] == "write"


def test_with_no_worker_the_dialogue_ends_as_our_fault(world):
    apprentice, _ = people = world.pair(turn_of="apprentice")
    world.workers_up = False
    apprentice.say("Hello")
    world.wait(312)
    assert outcomes(people) == ["our_fault", "our_fault"]
    world.workers_up = True
    world.work()
    assert Dialogue.objects.get().state == "ended"

from collections import Counter

from wizard_app.chat.models import Dialogue


def test_nobody_is_paired_with_a_closed_tab(world):
    study = world.study()
    world.arrive(study).disconnect()
    assert world.arrive(study).state["step"] == "lobby"


def test_someone_who_has_waited_is_asked_before_being_paired(world):
    study = world.study()
    early = world.arrive(study)
    world.wait(60)
    late = world.arrive(study)
    assert (early.state["asked"], late.state["step"]) == (True, "lobby")
    early.send("ready")
    assert early.dialogue["id"] == late.dialogue["id"]


def test_someone_who_misses_the_ready_check_is_passed_over(world):
    study = world.study()
    away = world.arrive(study)
    world.wait(60)
    second, third = world.arrive(study), world.arrive(study)
    assert second.dialogue["id"] == third.dialogue["id"]
    assert away.state["step"] == "lobby"


def test_the_wait_ends_at_its_limit(world):
    alone = world.arrive(world.study(lobby_seconds=20))
    world.wait(24)
    assert (alone.visit.step, alone.visit.outcome) == ("done", "unmatched")


def test_cohorts_and_studies_never_share_a_dialogue(world):
    study = world.study()
    world.arrive(study), world.arrive(study, "simulated"), world.arrive(world.study())
    assert not Dialogue.objects.exists()


def test_topics_are_offered_evenly(world):
    study = world.study(topics=["Jazz", "Piano", "Moon", "Mars", "Tea"], topics_offered=2)
    for _ in range(5):
        world.pair(study)
    offers = Dialogue.objects.values_list("offered_topics", flat=True)
    assert list(Counter(title for offer in offers for title in offer).values()) == [2] * 5

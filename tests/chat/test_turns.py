import json

import pytest

from wizard_app.chat.models import Dialogue, Flag, Turn
from wizardlab.exchange import reading

FIRST = {"passage": 0, "sentence": 0}


def panel(wizard):
    return [passage for group in wizard.dialogue["panel"] for passage in group["passages"]]


def test_the_wizard_sees_15_distinct_passages_on_every_turn_and_they_are_stored(world):
    apprentice, wizard = people = world.pair()
    shown = []
    for _ in range(10):
        if world.speaker(people) is wizard:
            shown.append(panel(wizard))
        world.talk(people, 1)

    assert [len({passage["title"] for passage in one}) for one in shown] == [15] * 5
    assert {one[0]["title"] for one in shown} == {wizard.dialogue["topic"]}
    (stored,) = reading.dialogues(Dialogue.objects.all())
    assert shown == [
        [{"title": p.title, "sentences": list(p.sentences)} for g in turn.panel for p in g.passages]
        for turn in stored.turns
        if turn.panel
    ]


def test_a_coin_decides_who_chooses_the_topic(world):
    study = world.study()
    assert {world.speaker(world.pair(study)).dialogue["role"] for _ in range(10)} == {
        "apprentice",
        "wizard",
    }


def test_only_the_chooser_chooses_and_only_from_the_offer(world):
    study = world.study()
    people = [world.arrive(study), world.arrive(study)]
    chooser, other = sorted(people, key=lambda person: person.dialogue["phase"])
    offered = chooser.dialogue["offered"]
    assert len(offered) == 3
    assert other.send("topic", title=offered[0]) == "not_your_turn"
    assert chooser.send("topic", title="Something else") == "topic"
    assert chooser.send("topic", title=offered[1]) is None
    assert (chooser.dialogue["phase"], other.dialogue["topic"]) == ("write", offered[1])


def test_nobody_speaks_out_of_turn_or_for_a_turn_that_has_passed(world):
    apprentice, wizard = people = world.pair(turn_of="apprentice")
    number = len(apprentice.dialogue["turns"])
    assert wizard.say("Me first") == "not_your_turn"
    world.talk(people, 2)
    assert apprentice.say("From a stale tab", number=number) == "not_your_turn"


def test_a_message_sent_twice_is_stored_once_and_acknowledged_twice(world):
    apprentice, _ = world.pair(turn_of="apprentice")
    number = len(apprentice.dialogue["turns"])
    assert [apprentice.say("Hello", key="k", number=number) for _ in range(2)] == [None, None]
    assert Turn.objects.filter(text="Hello").count() == 1


@pytest.mark.parametrize("pick", [(15, 0), (-1, 0), (0, 99), (0, -1)])
def test_the_pick_must_be_on_the_panel(world, pick):
    _, wizard = world.pair(turn_of="wizard")
    assert wizard.say("Indeed", pick={"passage": pick[0], "sentence": pick[1]}) == "pick"


def test_an_apprentice_cannot_pick(world):
    apprentice, _ = world.pair(turn_of="apprentice")
    assert apprentice.say("Hello", pick=FIRST) == "pick"


@pytest.mark.parametrize(
    ("text", "refusal"),
    [(" \n", "too_short"), ("\u200b", "too_short"), ("字" * 401, "too_long"), ("字" * 400, None)],
)
def test_length_is_counted_in_characters(world, text, refusal):
    apprentice, _ = world.pair(turn_of="apprentice")
    assert apprentice.say(text) == refusal


def test_a_whole_sentence_of_the_panel_is_refused_however_it_is_dressed(world):
    _, wizard = world.pair(turn_of="wizard")
    sentence = panel(wizard)[7]["sentences"][0]
    assert wizard.say(f"Well, {sentence.upper().replace(' ', '  ')[:-1]}!") == "copied"


def test_little_overlap_warns_once_and_is_then_flagged(world):
    _, wizard = world.pair(turn_of="wizard")
    resent = [wizard.say("Qqq zzz", pick=FIRST, key="same") for _ in range(2)]
    assert resent == ["overlap", "overlap"]
    assert wizard.say("Qqq zzz", pick=FIRST) is None
    assert Flag.objects.filter(kind="overlap", turn__text="Qqq zzz").exists()


def test_either_may_finish_but_only_after_the_least_number_of_turns(world):
    apprentice, wizard = people = world.pair(min_turns=2)
    world.talk(people, 3)
    assert wizard.send("finish") == "too_early"
    world.talk(people, 1)
    assert wizard.send("finish") is None
    assert (wizard.visit.step, wizard.visit.outcome) == ("done", "completed")
    assert apprentice.visit.step == "rating"
    assert apprentice.say("One more") == "ended"


def test_the_dialogue_ends_by_itself_at_the_most_turns(world):
    apprentice, _ = people = world.pair(min_turns=1, max_turns=2)
    world.talk(people, 4)
    assert apprentice.dialogue["ending"] == "completed"


def test_the_apprentice_gives_all_five_scores_once(world):
    apprentice, wizard = people = world.pair(min_turns=1)
    world.talk(people, 2)
    assert apprentice.rate() == "not_rating"
    apprentice.send("finish")
    assert wizard.rate() == "not_rating"
    assert apprentice.rate(fluency=6) == apprentice.rate(charm=3) == "scores"
    assert apprentice.send("rate", scores=None) == "scores"
    assert apprentice.rate() is apprentice.rate(engagement=1) is None
    (stored,) = reading.dialogues(Dialogue.objects.all())
    assert [rating.score for rating in stored.ratings] == [4, 5, 3, 2, 1]


def test_when_the_wizard_leaves_the_apprentice_is_told_and_rates_what_there_is(world):
    apprentice, wizard = people = world.pair()
    world.talk(people, 3)
    wizard.send("leave")
    assert apprentice.dialogue["ending"] == "partner_left"
    assert apprentice.rate() is None
    assert [person.visit.outcome for person in people] == ["partner_left", "left"]
    assert Turn.objects.count() == 3


def test_nobody_acts_in_a_dialogue_of_others(world):
    study = world.study()
    theirs = world.pair(study, turn_of="apprentice")[0].dialogue
    intruder, _ = world.pair(study)
    assert intruder.say("Hi", dialogue=theirs["id"], number=len(theirs["turns"])) == "not_seated"


def test_the_apprentice_never_receives_the_panel_or_the_pick(world):
    apprentice, wizard = people = world.pair(turn_of="wizard")
    secrets = [passage["sentences"][0] for passage in panel(wizard)]
    world.talk(people, 4)
    received = json.dumps([apprentice.heard, apprentice.state], ensure_ascii=False)
    assert not [secret for secret in [*secrets, "picked"] if secret in received]


def test_a_state_with_the_events_since_is_the_fresh_state(world):
    people = world.pair(wizard_search=True, min_turns=3)
    copies = [person.dialogue for person in people]
    world.heard.clear()

    def check():
        for person, copy in zip(people, copies, strict=True):
            for change in (frame["change"] for frame in person.heard if frame["type"] == "event"):
                assert change["number"] == copy["number"] + 1
                copy["turns"] += [change.pop("turn")] if "turn" in change else []
                copy.update(change)
            person.heard.clear()
            assert copy == person.dialogue

    for number in range(6):
        people[1].send("search", number=number, query="ocean")
        check()
        world.talk(people, 1)
        check()
    people[0].send("finish")
    check()


def test_a_search_joins_the_panel_and_is_stored_with_the_turn(world):
    apprentice, wizard = world.pair(turn_of="wizard", wizard_search=True, topics=["Jazz"])
    number = len(wizard.dialogue["turns"])
    assert apprentice.send("search", number=number, query="planet") == "no_search"
    assert wizard.send("search", number=number, query="planet :) -moon") is None
    found = panel(wizard)[15]
    text = " ".join(reversed(found["sentences"][0].split()))
    assert wizard.say(text, pick={"passage": 15, "sentence": 0}) is None
    turn = next(reading.dialogues(Dialogue.objects.all())).turns[-1]
    assert (turn.panel[-1].query, turn.picked[0].title) == ("planet :) -moon", found["title"])


def test_searching_is_off_by_default(world):
    _, wizard = world.pair(turn_of="wizard")
    assert wizard.send("search", number=len(wizard.dialogue["turns"]), query="a") == "no_search"

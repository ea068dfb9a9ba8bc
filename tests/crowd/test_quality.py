import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.flags import rates
from inference import privacy
from tests.support.world import SCORES
from wizard_app.chat.models import Flag
from wizard_app.crowd import quality

SENTENCE = "The violin is the smallest and highest-pitched instrument of its family in regular use."


def kinds(message, language="en", pasted=0):
    return [
        kind for kind, _ in quality.of_message(message, SENTENCE, language=language, pasted=pasted)
    ]


def test_flags_of_one_message():
    assert kinds("It is the tiny one of the family, and plays the high notes.") == []
    assert kinds(SENTENCE[4:-8]) == ["copying"]
    assert kinds("Shitake and Scunthorpe are fine") == []
    assert kinds("you are an idiot") == ["offensive"] and kinds("you idiot", "ja") == []
    assert kinds("Write to me@lab.example", pasted=23) == ["contact", "pasted"]


def test_a_lazy_pair_is_flagged_with_evidence_and_still_paid(world):
    apprentice, wizard = people = world.pair(reward="1")
    for _ in range(10):
        speaker = world.speaker(people)
        speaker.say("ok" if speaker is apprentice else "This came out all at once. " * 9)
    apprentice.send("finish")
    apprentice.send("rate", scores=dict.fromkeys(SCORES, 5))
    found = {(flag.seat.role, flag.kind) for flag in Flag.objects.exclude(evidence="")}
    assert found == {
        *(("apprentice", kind) for kind in ("short", "repeated", "straight_line")),
        *(("wizard", kind) for kind in ("unrelated", "repeated", "fast")),
    }
    assert [person.paid for person in people] == [("completed", "1.00")] * 2


def test_dictation_is_not_implausibly_fast():
    spoken = quality.Message("word " * 40, seconds=13, grounded=True)
    assert list(quality.of_speaker([spoken], wizard=False)) == []


def test_guards_stop_under_two_percent_of_real_turns(data):
    assert 0 < rates(data / "wow/grounded-dev.jsonl.gz")["blocked"] < 0.02


@pytest.mark.parametrize(
    ("said", "masked"),
    [
        ("Mail a.b+c@lab.example.org.", "Mail [email]."),
        ("me (at) lab.example", "[email]"),
        ("Call +44 20 7946 0958 or (202) 555-0143!", "Call [phone] or [phone]!"),
        ("電話は０９０－１２３４－５６７８です", "電話は[phone]です"),
        ("手机13800138000，邮箱a@b.example。", "手机[phone]，邮箱[email]。"),
        ("My id is 0123456789abcdef01234567", "My id is [id]"),
    ],
)
def test_contact_details_are_masked(said, masked):
    assert privacy.mask(said) == masked


@pytest.mark.parametrize(
    "said",
    [
        "The war (1939-1945) cost 1,000,000,000 dollars.",
        "In 1914 1918 1939 there were 300 000 000 people, and pi is 3.14159265358.",
        "Meet @ 10:30 on 2024-01-05.",
    ],
)
def test_years_and_figures_are_not_phone_numbers(said):
    assert privacy.mask(said) == said


@given(st.text("ab1 9@.-(+"))
def test_masking_changes_a_text_exactly_when_it_is_flagged(said):
    assert (privacy.mask(said) != said) == bool(privacy.contacts(said))

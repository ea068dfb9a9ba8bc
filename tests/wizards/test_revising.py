"""The faults that `default` goes back on."""

import pytest
from hypothesis import given as for_any
from hypothesis import strategies as st

from inference.text import copied, stems
from inference.wizards.grounded import Task
from inference.wizards.huggingface.faults import Faults
from tests.wizards.turns import given

SENTENCE = "Most owls hunt at night in Europe."
TASK = Task(
    [],
    SENTENCE,
    said=("I love them too, since 1990.",),
    heard=("We saw one in our barn last week.", "Owl"),
)


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("Lucky you! In Europe they mostly hunt at night, as in 1990.", None),
        ("Yes. Most owls hunt at night in Europe.", "Most owls hunt at night in Europe"),
        ("Owls hunt at night. They came from Peru.", "They came"),
        ("Owls hunt for 9 hours.", "Owls hunt"),
        ("Maybe, but I know that owls hunt.", "I know"),
        ("I don't know. Owls hunt.", "I don't know"),
        ("Well, I have an owl that hunts.", "I have an"),
        ("I love them because owls hunt.", "I love them"),
        ("So you saw one in our barn last night.", "saw one in our barn last"),
        ("How nice.", ""),
    ],
)
def test_a_fault_is_found_with_the_part_to_change(reply, fault):
    span = Faults(TASK).find(reply, whole=True)
    assert (span and reply[slice(*span)]) == fault


def test_half_a_word_is_not_judged():
    assert Faults(TASK).find("They have hunted since 19", whole=False) is None


@for_any(st.text(), st.text(), st.booleans())
def test_any_text_can_be_judged(sentence, reply, whole):
    span = Faults(Task([], sentence, (reply,), (sentence,))).find(reply, whole=whole)
    assert span is None or 0 <= span[0] <= span[1] <= len(reply.lower())


def test_the_default_answers_from_the_sentence_without_copying_it(default):
    turns = [
        ("The tram network of Lisbon opened in 1873.", "When did it open?", "1873"),
        ("Bees are kept for honey in many countries.", "Why are bees kept?", "honey"),
        ("Most owls swallow their small prey whole.", "How do owls eat?", "whole"),
    ]
    replies = default.reply([given(sentence, asked) for sentence, asked, _ in turns])
    for (sentence, _, answer), reply in zip(turns, replies, strict=True):
        assert answer in reply.text and not copied(reply.text, [sentence])
    first = replies[0].text
    (again,) = default.reply([given(turns[0][0], turns[0][1], first, turns[0][1])])
    assert again.text.split()[:3] != first.split()[:3] and stems(again.text) & stems(turns[0][0])

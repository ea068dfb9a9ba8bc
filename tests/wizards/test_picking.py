import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.wizard_panels import real_panels
from inference.dialogue import Passage, Request
from inference.wizards.picking import Picker, options, sentence_at
from tests.wizards.turns import BEES, PANEL, WAX, about_bees

WORDS = Picker(meaning=False)
PASSAGES = st.builds(Passage, st.text(max_size=9), st.lists(st.text(), max_size=4).map(tuple))


@pytest.fixture(scope="module", params=["words", "meaning"])
def picker(request):
    return Picker(meaning=request.param == "meaning")


def picked(picker, request):
    return sentence_at(request, picker.pick(request))


@given(st.text(), st.lists(st.text(), max_size=5), st.lists(PASSAGES, max_size=4))
def test_any_panel_with_a_sentence_gives_a_pick(topic, turns, passages):
    request = Request(topic, tuple(turns), tuple(passages))
    assert WORDS.pick(request) in (options(request) or [None])


@given(st.permutations(PANEL), st.sampled_from(["Hi", "Candles?", "I ride trams."]))
def test_the_order_of_the_passages_does_not_matter(passages, message):
    shuffled = about_bees(message, passages=tuple(passages))
    assert picked(WORDS, shuffled) == picked(WORDS, about_bees(message))


def test_it_opens_with_the_topic_and_then_follows_the_questions(picker):
    opening = ("I like bees.", "They are flying insects that store honey in large colonies.")
    assert picked(picker, about_bees()) == BEES.sentences[0]
    assert picked(picker, about_bees(*opening, "How many eggs are laid?")) == BEES.sentences[2]
    if picker.name == "meaning":  # By words alone, this passage has nothing to do with the topic.
        assert picked(picker, about_bees(*opening, "What is beeswax used for?")) == WAX.sentences[0]


def test_it_does_not_say_a_sentence_twice(picker):
    said = ["Tell me about honey bees."]
    for _ in range(4):
        said += [picked(picker, about_bees(*said)), said[0]]
    assert len(set(said[1::2])) == 4


def test_it_picks_in_japanese(picker):
    sentences = (
        "蜂は昆虫の一種である。",
        "巣は六角形の部屋からなる。",
        "女王蜂は毎日多数の卵を産む。",
    )
    turns = ("蜂が好きです。", "昆虫の一種ですね。", "女王蜂は毎日何をするの？")
    assert picked(picker, Request("蜂", turns, (Passage("蜂", sentences),))) == sentences[2]


def test_it_often_picks_the_persons_sentence_on_real_panels(picker, data):
    hits = [picked(picker, case.request) == case.sentence for case in real_panels()]
    assert sum(hits) / len(hits) >= 0.24

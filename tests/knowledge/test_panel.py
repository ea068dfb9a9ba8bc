from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.dialogue import passages_of
from inference.knowledge.panel import build_panel
from inference.knowledge.retrievers import RETRIEVERS

TURNS = ["Do you have a dog?", "Yes, and dogs come from wolves.", "I prefer to look at the Moon."]


def shape(panel):
    return [(group.reason, group.query, len(group.passages)) for group in panel]


def test_a_panel_has_the_topic_and_seven_passages_for_each_of_two_messages(sample):
    panel = build_panel(sample, "dog", TURNS)
    assert shape(panel) == [
        ("topic", "dog", 1),
        ("apprentice", TURNS[2], 7),
        ("wizard", TURNS[1], 7),
    ]
    assert [group.passages[0].title for group in panel[:2]] == ["Dog", "Moon"]


def test_a_first_panel_is_filled_from_the_topic(sample):
    panel = build_panel(sample, "Tea", [])
    assert shape(panel) == [("topic", "Tea", 1), ("filler", "Tea", 14)]
    assert "tea" in " ".join(panel[1].passages[0].sentences).lower()


@given(
    st.sampled_from(["Dog", "No such topic", ""]),
    st.lists(st.sampled_from(TURNS) | st.text(), max_size=4),
    st.sampled_from(RETRIEVERS),
)
def test_a_panel_always_has_fifteen_distinct_titles(sample, topic, turns, retriever):
    passages = passages_of(build_panel(sample, topic, turns, retriever=retriever))
    assert len({passage.title for passage in passages}) == len(passages) == 15


@pytest.mark.parametrize("retriever", RETRIEVERS)
@pytest.mark.parametrize("size", [1, 2, 14, 15])
def test_a_small_corpus_is_shown_whole(corpus_of, size, retriever):
    index = corpus_of({"?" * number: "..." for number in range(1, size)} | {"Dog": "A dog."})
    assert len(passages_of(build_panel(index, "Dog", TURNS, retriever=retriever))) == size


def test_threads_share_an_index(sample):
    with ThreadPoolExecutor(4) as pool:
        panels = set(pool.map(lambda _: build_panel(sample, "Dog", TURNS), range(20)))
    assert panels == {build_panel(sample, "Dog", TURNS)}

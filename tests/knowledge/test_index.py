from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.knowledge import postings
from inference.knowledge.terms import hashed, packed_terms, stem, words


def test_an_article_is_found_whatever_the_case_or_underscores(corpus_of):
    index = corpus_of({"Red Dwarf": "A comedy.", "Red dwarf": "A star."})
    assert index.article("Red_dwarf").sentences == ("A star.",)
    assert index.article(" RED  DWARF").title == "Red Dwarf"
    assert index.article("Red") is None


def test_a_topic_shows_more_of_an_opening_than_other_passages_do(corpus_of):
    index = corpus_of(
        {"Tea": "Tea is a drink, and a very fine one if it is fresh. " * 50}, openings=True
    )
    assert len(index.store.find("Tea").passage().sentences) == 12
    assert len(index.article("Tea").sentences) == 24


@pytest.mark.parametrize(
    ("slip", "title"),
    [("Astronmy", "Astronomy"), ("system solar", "Solar System"), ("dogs", "Dog")],
)
def test_a_slip_finds_its_title(sample, slip, title):
    assert sample.near_titles(slip)[0] == title


@pytest.mark.parametrize("title", ["", "qqqqzzzz", "\ud800"])
def test_nothing_is_near_nonsense(sample, title):
    assert sample.near_titles(title) == []


def test_topics_start_with_everyday_subjects_and_then_what_other_articles_dwell_on(corpus_of):
    fans = {f"Band {n}": "In 1950 they played zydeco. Zydeco was big in 1950." for n in "ABCDE"}
    others = {
        "1950": "A year.",
        "Murder": "A crime.",
        "Zydeco": "It is music. " * 99,
        "Tea": "Hot.",
    }
    topics = corpus_of(fans | others).topics(100)
    assert topics[:2] == ["Tea", "Zydeco"]
    assert set(topics[-2:]) == {"1950", "Murder"}
    assert len(topics) == 9


def test_terms_ignore_case_accents_width_and_endings():
    assert packed_terms("ＣＡＦÉS, Baking!") == packed_terms("cafe bakes")
    assert words("हिन्दी भाषा") == ["हिन्दी", "भाषा"]


@given(st.text() | st.text("aé-' ́山のカ김ー。ก℀"))
def test_a_build_and_a_search_find_the_same_terms(text):
    assert packed_terms(text) == hashed(map(stem, words(text)))


@given(*[st.text("山川のはカレーอ", min_size=size, max_size=5) for size in (0, 2, 0)])
def test_an_unspaced_name_is_found_inside_a_sentence(before, name, after):
    assert f" {' '.join(words(name))} " in f" {' '.join(words(before + name + after))} "


TERMS = st.sampled_from([0, 1, 2**25, 2**31, 2**32 - 1])
WEIGHTS = st.dictionaries(TERMS, st.integers(1, 9))


@settings(max_examples=25)
@given(st.lists(WEIGHTS, max_size=12), WEIGHTS, st.integers(1, 5))
def test_postings_rank_as_a_plain_dot_product(tmp_path_factory, passages, query, k):
    folder = tmp_path_factory.mktemp("postings")
    entries = sorted((t, n, w) for n, passage in enumerate(passages) for t, w in passage.items())
    postings.write(folder, [tuple(np.array(entries, np.uint32).reshape(-1, 3).T)])
    scores = Counter()
    for term, number, weight in entries:
        scores[number] += weight * query.get(term, 0)
    found = postings.Postings(folder).best(
        np.array(list(query), np.uint32), np.array(list(query.values())), k
    )
    assert list(found) == sorted(+scores, key=lambda n: (-scores[n], n))[:k]

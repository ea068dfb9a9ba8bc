import math
import shutil
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.errors import InputError
from inference.knowledge import fulltext
from inference.knowledge.index import Index
from inference.knowledge.retrievers import RETRIEVERS, paper
from tests.knowledge.helpers import contents, titles

ABOUT_TEA = [
    "I drink tea every morning.",
    "Tea is made from the leaves of a bush, and came from China.",
    "Is green tea a different plant?",
    "No, green tea and black tea come from the same leaves.",
]
EAST_ASIAN = {
    "富士山": "富士山は日本で最も高い山である。静岡県と山梨県にまたがる。",
    "寿司": "寿司は酢飯と魚を組み合わせた日本の料理である。",
    "猫": "猫は小型の哺乳類で、ペットとして飼われている。",
    "カレー": "カレーは香辛料を使ったインドの料理についての呼び名です。",
    "りんご": "りんごは赤い果物である。青森県で多く作られる。",
    "长城": "长城是中国古代的军事防御工程。",
    "熊猫": "熊猫生活在四川，主要吃竹子。",
    "김치": "김치는 배추를 발효시킨 한국의 음식이다.",
    "서울": "서울은 대한민국의 수도이다.",
    "개": "개는 사람과 함께 사는 동물이다.",
}


def test_the_subject_is_remembered(sample):
    assert titles(sample, *ABOUT_TEA, "Tell me more about it.")[0] == "Tea"
    assert titles(sample, "Tell me more about it.", topic="Tea")[0] == "Tea"


@pytest.mark.parametrize("repeats", [1, 10])
def test_a_change_of_subject_is_followed_at_once(sample, repeats):
    turns = [*ABOUT_TEA * repeats, "Enough of that. What do you know about the Moon?"]
    assert "Moon" in titles(sample, *turns, topic="Tea", k=2)


def test_a_title_finds_its_article(sample):
    assert [title for title in contents(sample) if titles(sample, title)[0] != title] == []


def test_a_surname_finds_the_person(sample):
    assert titles(sample, "Do you like Mozart?")[0] == "Wolfgang Amadeus Mozart"


def test_a_question_finds_the_right_part_of_a_long_document(corpus_of):
    filler = "Staff are asked to follow these rules on every working day. " * 10
    text = f"{filler * 3}Bicycles are parked in the cellar. {filler * 3}"
    index = corpus_of({"Handbook": text, "Canteen": "Lunch is at noon."})
    best = titles(index, "I read the handbook.", "Good.", "Where can I park my bicycle?")[0]
    assert "Bicycles are parked in the cellar." in contents(index)[best]


@pytest.mark.parametrize(
    ("turns", "title"),
    [
        (["富士山について教えてください"], "富士山"),
        (["日本で一番高い山は？"], "富士山"),
        (["うちの猫はかわいいです"], "猫"),
        (["りんごが好きです"], "りんご"),
        (["ｶﾚｰを食べたい"], "カレー"),
        (["寿司が好きです", "いいですね", "それについてもっと教えて"], "寿司"),
        (["什么动物吃竹子？"], "熊猫"),
        (["我想去长城看看"], "长城"),
        (["김치를 좋아해요"], "김치"),
        (["개를 키워요"], "개"),
        (["수도가 어디예요?"], "서울"),
    ],
)
def test_japanese_chinese_and_korean_are_searched(corpus_of, turns, title):
    assert titles(corpus_of(EAST_ASIAN), *turns)[0] == title


@given(
    st.lists(st.text() | st.sampled_from([*ABOUT_TEA, "cats -blue :)", "\ud800", "a " * 3000])),
    st.sampled_from(RETRIEVERS),
    st.integers(1, 400),
)
def test_any_chat_gives_distinct_titles(sample, turns, retriever, k):
    found = titles(sample, *turns, retriever=retriever, k=k)
    assert len(set(found)) == len(found) <= k


def test_an_unknown_retriever_is_refused(sample):
    with pytest.raises(InputError, match="There are: default, paper"):
        titles(sample, "tea", retriever="dense")


def test_a_missing_index_is_rebuilt_from_the_passages(corpus_of):
    folder = corpus_of({"Tea": "A drink.", "Cat": "A pet."}).folder
    shutil.rmtree(folder / fulltext.FOLDER)
    assert titles(Index(folder), "pets") == ["Cat"]


def test_the_paper_s_pairs_never_bridge_a_stop_word_or_punctuation():
    assert paper.ngrams("King of Spain's red wine, cheap $5") == [
        *("king", "spain", "red", "wine", "cheap", "$", "5"),
        *("red wine", "cheap $", "$ 5"),
    ]


def test_the_paper_s_retriever_reads_only_the_last_message(sample):
    assert titles(sample, *ABOUT_TEA, "What about it?", retriever="paper") == []


@settings(max_examples=20)
@given(st.lists(st.sampled_from("tea green black leaves of the moon water".split()), min_size=1))  # noqa: SIM905
def test_the_paper_s_retriever_follows_its_formula(sample, words):
    counts = {
        title: Counter(paper.ngrams(" ".join([title, *sentences])))
        for title, sentences in contents(sample).items()
    }
    scores = Counter()
    for gram, asked in Counter(paper.ngrams(" ".join(words))).items():
        holders = [title for title in counts if gram in counts[title]]
        idf = max(0, math.log((len(counts) - len(holders) + 0.5) / (len(holders) + 0.5)))
        for title in holders:
            scores[title] += math.log1p(asked) * idf * math.log1p(counts[title][gram]) * idf
    found = titles(sample, " ".join(words), retriever="paper")
    assert [scores[title] for title in found] == pytest.approx(
        [s for _, s in scores.most_common(7)]
    )

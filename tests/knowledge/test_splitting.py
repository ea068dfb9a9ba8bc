import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.knowledge import splitting
from inference.knowledge.readers.plain import unwrap
from inference.knowledge.splitting import opening, split_passages, split_sentences

PIECES = [
    "Dr.",
    "U.S.",
    " ",
    "\n",
    "cats",
    "It",
    ". ",
    "?",
    "。",
    "山",
    "「",
    "」と",
    '"',
    "(",
    "-",
]
texts = st.lists(
    st.sampled_from([*PIECES, "word " * 70, "語" * 500, "山です。" * 600, " " * 4100])
    | st.text(max_size=4)
).map("".join)


def sentences(text, language="en"):
    return [sentence.text for sentence in split_sentences(text, language)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Smith went to the U.S. in 1990. ", "It cost $3.50. ", "Was it good?"],
        ["J. R. R. Tolkien wrote it. ", '"Is it long?" she asked.'],
        ["富士山は山です。", "「高いですか。」と聞いた。", "はい！"],
        ["北京是首都。", "真的吗？"],
        ["김치는 음식이다. ", "맛있다!"],
        ["Он родился в 1990 г. в Москве. ", "Это т. е. хорошо."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences("".join(expected)) == [sentence.strip() for sentence in expected]


@pytest.mark.parametrize(("wiki", "count"), [("de", 1), ("simple", 2), ("xx", 2)])
def test_a_link_to_wikipedia_chooses_the_abbreviations(wiki, count):
    language = splitting.language_of(f"https://{wiki}.wikipedia.org/wiki/A")
    assert len(sentences("Er kam am 3. Oktober.", language)) == count


def test_a_wide_space_is_kept_and_breaks_nothing():
    assert "".join(sentences("U.S.\u3000. Yes\xa0so.", "kk")).endswith("Yes\xa0so.")


@given(texts)
def test_splitting_loses_nothing_and_offsets_point_at_the_source(text):
    runs = list(split_passages(split_sentences(text)))
    found = [sentence for run in runs for sentence in run]
    assert "".join("".join(s.text for s in found).split()) == "".join(text.split())
    paragraphs = [line for line in text.splitlines() if line.strip()]
    assert all(paragraphs[s.paragraph].startswith(s.text, s.start) for s in found)
    assert all(sum(len(s.text) for s in run) <= 1300 for run in runs)


def test_passages_are_about_600_characters_and_start_at_a_near_heading():
    body = "This sentence has about fifty characters, all told. "
    runs = list(split_passages(split_sentences(f"{body * 9}\nHistory\n{body * 33}")))
    assert runs[1][0].text == "History"
    assert all(450 < len(" ".join(s.text for s in run)) < 700 for run in runs)


def test_an_article_s_opening_ends_at_its_first_heading():
    text = "Tea is a drink that is made from leaves. Its kinds:\nGreen\nBlack tea.\nHistory\nOld."
    assert opening(split_sentences(text), to_heading=True)[-1].text == "Black tea."
    assert opening(split_sentences(text))[-1].text == "Old."


def test_wrapped_lines_are_joined_and_lists_are_not():
    text = (
        "Bees\n\nThe keeping of bees for their honey was studied by Dr.\n"
        "Smith, who made a well-\nknown example of it, an exam-\nple for all.\n- Wax\n- Honey"
    )
    assert unwrap(text).splitlines() == [
        "Bees",
        "The keeping of bees for their honey was studied by Dr. Smith, who made a well-known "
        "example of it, an example for all.",
        "- Wax",
        "- Honey",
    ]
    assert unwrap("山" * 30 + "\n川です。") == "山" * 30 + "川です。\n"


@given(texts)
def test_unwrapping_changes_only_spaces_and_hyphens(text):
    assert "".join(unwrap(text).replace("-", "").split()) == "".join(text.replace("-", "").split())

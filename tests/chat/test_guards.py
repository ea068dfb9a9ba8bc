import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference import text
from wizard_app.chat import guards


@pytest.mark.parametrize(
    ("sentence", "related", "unrelated"),
    [
        ("Cats were domesticated in Egypt.", "Egyptians kept a cat!", "I like trains."),
        ("富士山は日本で最も高い山である。", "日本一の山は富士山だよ", "きのうは雨でしたね"),
        ("长城是中国古代的军事防御工程。", "长城原来是用来防御的", "我喜欢吃苹果"),
        (
            "김치는 한국의 전통 발효 음식이다.",
            "한국에서는 김치를 매일 먹어요",
            "오늘 날씨가 좋네요",
        ),
    ],
)
def test_overlap_and_copying_do_not_depend_on_spaces(sentence, related, unrelated):
    assert guards.overlaps(related, sentence) and not guards.overlaps(unrelated, sentence)
    assert text.copied(unrelated + sentence, [sentence]) and not text.copied(related, [sentence])


@given(st.text(st.characters()))
def test_a_cleaned_message_is_one_line_that_any_database_stores(message):
    cleaned = guards.clean(message)
    assert guards.clean(cleaned) == cleaned
    assert len(cleaned.splitlines()) <= 1 and b"\0" not in cleaned.encode()


@given(st.text())
def test_a_sentence_overlaps_itself(sentence):
    assert guards.overlaps(sentence, sentence)


@given(
    st.text("abcdef ,.", min_size=24).filter(lambda s: len(text.letters(s)) >= 24), st.text("xy!")
)
def test_a_copy_is_found_whatever_stands_around_it(sentence, around):
    assert text.copied(around + sentence.upper().replace(" ", "") + around, [sentence]) == sentence

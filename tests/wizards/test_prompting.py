import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.dialogue import Request
from inference.wizards import wording
from inference.wizards.grounded import tidy
from inference.wizards.prompting import LONGEST_TEXT, Prompt, clip


@given(st.lists(st.text(), max_size=9), st.integers(0, 9), st.sampled_from(["en", "ja", "zh"]))
def test_roles_alternate_and_the_user_speaks_first_and_last(turns, history, language):
    chat = Prompt(history=history).chat(Request(turns=tuple(turns), language=language), "", "Fact.")
    roles = [message["role"] for message in chat]
    assert roles == ["system", *["user", "assistant"] * (len(chat) // 2 - 1), "user"]
    assert chat[0]["content"] == wording.INSTRUCTIONS[language]
    if history and len(turns) > 1:
        assert chat[-2]["content"] == clip(turns[-2])


def test_braces_in_a_message_stay_text():
    prompt = Prompt(
        instructions="On {topic}.", layout='{"{title}": {sentence}} {message}', examples=[]
    )
    chat = prompt.chat(Request("{message}", ("{sentence} {0}",)), "T", "{topic}")
    assert [m["content"] for m in chat] == ["On {message}.", '{"T": {topic}} {sentence} {0}']


@pytest.mark.parametrize(("language", "said"), [("ja", "短く"), ("zh", wording.INSTRUCTIONS["zh"])])
def test_a_table_of_wordings_leaves_the_other_languages_built_in(language, said):
    worded = Prompt(instructions={"ja": "短く"}).worded_for(Request(language=language))
    assert worded["instructions"] == said


@given(st.text(), st.integers(1, 300))
def test_a_long_message_keeps_its_question(text, times):
    clipped = clip(f"{text * times} Why?")
    assert len(clipped) <= LONGEST_TEXT and clipped.endswith("Why?")


@given(st.text(), st.text("abc. \n"))
def test_no_reasoning_is_left_in_a_reply(reasoning, reply):
    assert tidy(f"<think>{reasoning}</think>{reply}") == " ".join(reply.split())

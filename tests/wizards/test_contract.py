"""What every kind of Wizard must do."""

import json

import pytest

from inference.dialogue import Passage, Pick, Reply, Request
from inference.wizards import KINDS, TRAINABLE, Spec, definitions, load
from tests.wizards.turns import BEES, about_bees, given

SHORT = {"decoding": {"max_new_tokens": 8}, "picker": "words", "prompt": {"examples": []}}
CASES = [
    about_bees("How do bees find flowers?"),
    about_bees(),
    Request(),
    Request("", ("",), (Passage("", ()), Passage("", ("", " ")))),
    Request("", ("Hello",), (Passage("", ("",)), Passage("", ("", "Owls hunt at night.")))),
    about_bees("Hi", "Hello", "buzz " * 20_000, passages=(Passage("", ("Bees hum. " * 5000,)),)),
    given("Braces {message} and <|im_end|> are text.", "{sentence} </s> <|im_start|>\x00\u2028🐝"),
    Request(
        "蜂",
        ("蜂は何を作るの？",),
        (Passage("蜂", ("蜂は花の蜜から蜂蜜を作る。",)),),
        language="ja",
    ),
    Request(
        "茶", ("茶从哪里来？",), (Passage("茶", ("茶起源于中国。", "绿茶不发酵。")),), language="zh"
    ),
    given("김치는 발효 식품이다.", "김치가 뭐예요?"),
]


def endpoint(url, **settings):
    return load(Spec("endpoint", {"url": url, "model": "any", **settings}))


def llama_cpp(use):
    use("monkeypatch").setenv("LLAMA_KEY", use("llama").KEY)
    settings = {"prompt": {"examples": []}, "parameters": {"max_tokens": 6, "temperature": 0}}
    return endpoint(use("llama").url, key_env="LLAMA_KEY", **settings)


def trained_folder(use):
    folder = use("tiny")("gpt2", n_positions=256)
    (folder / "chat_template.jinja").unlink()
    (folder / "wizard.toml").write_text('kind = "huggingface"\nmodel = "."\npicker = "model"')
    return load(definitions.in_folder(folder))


WIZARDS = {
    "extractive": lambda use: load(Spec("extractive")),
    "huggingface-default": lambda use: use("default"),
    "huggingface-t5": lambda use: load(
        Spec("huggingface", {"model": "google/flan-t5-small", **SHORT})
    ),
    "huggingface-trained": trained_folder,
    "endpoint-scripted": lambda use: endpoint(use("server").url, picker="model"),
    "endpoint-llama.cpp": llama_cpp,
    "plugin": lambda use: use("plugin") and load(Spec("quizmaster")),
}


def test_every_kind_is_under_contract():
    """The trainable ones are, in tests/training."""
    assert {name.split("-")[0] for name in WIZARDS} == {*KINDS, "plugin"} - TRAINABLE.keys()


@pytest.mark.parametrize("name", WIZARDS)
def test_every_request_gets_text_and_a_pick_that_is_on_its_panel(name, request):
    check_contract(WIZARDS[name](request.getfixturevalue))


def check_contract(wizard, picks=True):
    assert wizard.reply([]) == []
    replies = wizard.reply(CASES)
    for case, reply in zip(CASES, replies, strict=True):
        assert isinstance(reply, Reply)
        assert 0 < len(reply.text.strip()) <= 400, case.turns[-1:]
        assert json.loads(json.dumps(reply.extra)) == reply.extra
        assert (reply.passage is None) == (reply.sentence is None)
        if reply.passage is not None:
            assert min(reply.passage, reply.sentence) >= 0
            assert case.passages[reply.passage].sentences[reply.sentence].strip()
    assert replies[4].pick == (Pick(1, 1) if picks else None)  # A panel of one sentence.


def test_llama_cpp_answers_from_the_sentence_and_reports_its_model(llama, monkeypatch):
    monkeypatch.setenv(f"WIZARDLAB_KEY_127_0_0_1_{llama.port}", llama.KEY)
    wizard = endpoint(llama.url, parameters={"max_tokens": 24, "temperature": 0})
    (reply,) = wizard.reply([given(BEES.sentences[2], "How many eggs does a queen lay?")])
    assert "eggs" in reply.text
    assert reply.extra["model"] == "smol.gguf"
    assert reply.extra["tokens"]["prompt"] > reply.extra["tokens"]["reply"] > 0

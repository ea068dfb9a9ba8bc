import json
import time
from email.utils import formatdate

import pytest

from inference.errors import InputError
from inference.wizards import Spec, WizardError, endpoint, load
from inference.wizards.endpoint import key_variable, retry_after
from tests.wizards.servers import completion
from tests.wizards.turns import BEES, about_bees

KEY = "sk-never-to-be-seen"


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_PAUSE", 0.01)


def wizard_at(server, **settings):
    return load(Spec("endpoint", {"url": server.url, "model": "mock", **settings}))


def ask(wizard):
    return wizard.reply([about_bees("How do bees find flowers?")])[0]


@pytest.mark.parametrize("parameters", [{}, {"max_completion_tokens": 9, "extra": {"on": False}}])
def test_only_the_users_parameters_are_sent(server, parameters):
    reply = ask(wizard_at(server, parameters=parameters))
    (seen,) = server.seen
    assert seen["path"] == "/v1/chat/completions"
    assert BEES.sentences[reply.sentence] in seen["body"].pop("messages")[-1]["content"]
    assert seen["body"] == {"model": "mock", **parameters}
    assert "Authorization" not in seen["headers"]
    assert reply.extra["model"] == "mock-2027-01"
    assert reply.extra["tokens"] == {"prompt": 90, "reply": 12, "reasoning": 8}
    assert reply.extra["settings"]["parameters"] == parameters
    assert reply.extra["settings"]["prompt"]["instructions"].startswith("You are chatting")


@pytest.mark.parametrize(
    "answer",
    [
        completion("<think>\nThey ask about flowers.\n</think>\n\nBees dance."),
        completion("They ask about flowers.</think>Bees dance."),
        completion("[THINK]Hm.[/THINK]Bees dance."),
        completion("<|channel|>analysis<|message|>Hm.<|channel|>final<|message|>Bees dance."),
        completion("Bees dance.", reasoning_content="Hm."),
        completion([{"type": "thinking", "text": "Hm."}, {"type": "text", "text": "Bees dance."}]),
        completion("Bees\ndance. They also", finish_reason="length"),
    ],
)
def test_reasoning_and_half_sentences_are_stripped(server, answer):
    server.script = [answer]
    assert ask(wizard_at(server)).text == "Bees dance."


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (completion("<think>Let me", finish_reason="length"), "token limit"),
        (completion(None), "no reply text"),
        ((200, {}, "<html>"), "did not send a chat completion"),
        ((200, {}, {"choices": []}), "did not send a chat completion"),
        ((400, {}, {"error": {"message": "Unknown: top_k"}}), "400 Bad Request: Unknown: top_k"),
        ((404, {}, {"message": "No such model"}), "404 Not Found: No such model"),
        ((307, {"Location": "/elsewhere"}, ""), "307"),
    ],
)
def test_a_lasting_failure_is_explained_and_not_tried_again(server, answer, problem):
    server.script = [answer]
    with pytest.raises(WizardError, match=problem):
        ask(wizard_at(server))
    assert len(server.seen) == 1


def test_a_passing_failure_is_tried_again_after_the_time_asked_for(server):
    server.script = [(503, {}, ""), (429, {"Retry-After": "0.3"}, {})]
    assert ask(wizard_at(server)).text == "Bees dance."
    assert server.seen[2]["at"] - server.seen[1]["at"] >= 0.3


def test_one_turns_retry_after_holds_for_the_next(server):
    server.script = [(429, {"Retry-After": "3600"}, {})]
    wizard = wizard_at(server, seconds=0.3)
    for problem in ("429", "asked us to wait"):
        with pytest.raises(WizardError, match=problem):
            ask(wizard)
    assert len(server.seen) == 1


def test_retry_after_may_be_a_date():
    assert 85 < retry_after(formatdate(time.time() + 90, usegmt=True)) <= 90
    assert retry_after(formatdate(0, usegmt=True)) == retry_after("soon") == retry_after("") == 0


def test_the_key_goes_into_the_header_and_nowhere_else(server, monkeypatch, caplog):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("MY_KEY", KEY)
    wizard = wizard_at(server, key_env="MY_KEY")
    server.script = [completion(f"I saw {KEY}.")]
    server.script += [(status, {}, {"error": f"Bad key {KEY}"}) for status in (400, 401)]
    reply = ask(wizard)
    said = [reply.text, json.dumps(reply.extra)]
    for _ in range(2):
        with pytest.raises(WizardError) as raised:
            ask(wizard)
        said.append(str(raised.value))
    assert server.seen[0]["headers"]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in "".join([*said, caplog.text])
    assert "MY_KEY is refused" in said[-1]


def test_a_missing_key_stops_the_wizard_from_loading(server):
    with pytest.raises(InputError, match="NO_SUCH_KEY"):
        wizard_at(server, key_env="NO_SUCH_KEY")


def test_no_two_hosts_share_a_key_variable():
    hosts = ("a.b", "a-b", "a--b", "a.b.c", "a-b.c", "a.b-c", "ab", "a.b:8000", "[::1]", "[1::]")
    origins = [f"{scheme}://{host}" for host in hosts for scheme in ("http", "https")]
    origins.remove("https://a.b:8000")  # The same host and port.
    assert len({key_variable(origin) for origin in origins}) == len(origins)


@pytest.mark.parametrize(
    ("answer", "pick", "picker"),
    [("4", (1, 0), "model"), ("Sentence 2.", (0, 1), "model"), ("0", (None, None), "model")]
    + [(unusable, (0, 1), "words") for unusable in ("99", "The dance", "")],
)
def test_a_model_may_pick_for_itself(server, answer, pick, picker):
    server.script = [completion(answer)]
    wizard = wizard_at(server, picker="model")
    (reply,) = wizard.reply([about_bees("Hi", BEES.sentences[0], "What is a waggle dance?")])
    assert ((reply.passage, reply.sentence), reply.extra["picked_by"]) == (pick, picker)
    assert f"2. {BEES.sentences[1]}" in server.seen[0]["body"]["messages"][0]["content"]

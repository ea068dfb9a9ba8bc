import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.dialogue import Request
from inference.wizards import Spec, host
from inference.wizards.batches import Batcher
from inference.wizards.host import Host, WizardError
from tests.wizards.servers import completion
from tests.wizards.stand_ins import Echo

ECHO = Spec("tests.wizards.stand_ins:Echo")


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr(host, "GATHER_SECONDS", 0.2)
    hosts = []

    def started(spec):
        hosts.append(Host(spec, load_seconds=60, reply_seconds=30))
        hosts[-1].ready().result()
        return hosts[-1]

    yield started
    for one in hosts:
        one.stop()


def send(to, *messages):
    return [to.reply(Request(turns=(message,))) for message in messages]


@given(st.lists(st.sampled_from(["a", "b", "c", "raise"]), max_size=40), st.integers(1, 20))
def test_only_a_bad_turn_fails_however_little_memory_there_is(messages, fits):
    answers = Batcher(Echo(fits)).answer([Request(turns=(message,)) for message in messages])
    assert [getattr(answer, "text", "raise") for answer in answers] == messages


def test_out_of_memory_halves_the_batch_for_good():
    batcher = Batcher(Echo(fits=5))
    answers = batcher.answer([Request(turns=("a",))] * 16)
    assert {answer.extra["batch"] for answer in answers} == {batcher.size} == {4}


def test_a_wizard_that_returns_the_wrong_thing_is_told_so():
    wizard = Echo()
    for wrong, problem in ((["text"], "list of `Reply`"), ([], "0 replies for 1")):
        wizard.reply = lambda requests, wrong=wrong: wrong
        assert problem in str(Batcher(wizard).answer([Request()])[0])


def test_turns_that_wait_together_are_batched_in_one_process(start):
    served = start(ECHO)
    replies = [future.result() for future in send(served, *map(str, range(20)))]
    assert [reply.text for reply in replies] == list(map(str, range(20)))
    assert [reply.extra["batch"] for reply in replies] == [16] * 16 + [4] * 4
    good, bad = send(served, "good", "raise")
    assert "a bad turn" in str(bad.exception())
    assert good.result().extra["pid"] == replies[0].extra["pid"]


@pytest.mark.parametrize(("fault", "problem"), [("die", "died"), ("hang", "within 0.5 seconds")])
def test_after_a_death_or_a_missed_deadline_batches_are_halved(start, fault, problem):
    served = start(ECHO)
    served.reply_seconds = 0.5 if fault == "hang" else 30
    for future in send(served, "a", "b", "c", fault):
        with pytest.raises(WizardError, match=problem):
            future.result()
    served.reply_seconds = 30
    assert [future.result().extra["batch"] for future in send(served, *"abcd")] == [2] * 4


def test_at_an_endpoint_no_turn_waits_for_another(start, server):
    release = threading.Event()

    def answer(body):
        message = body["messages"][-1]["content"].split()[-1]
        assert message != "slow" or release.wait(30)
        return (400, {}, {"error": "Filtered"}) if message == "bad" else completion(message)

    server.answer = answer
    served = start(Spec("endpoint", {"url": server.url, "model": "mock"}))
    slow, bad, quick = send(served, "slow", "bad", "quick")
    assert "Filtered" in str(bad.exception())
    assert quick.result().text == "quick" and not slow.done()
    release.set()
    assert slow.result().text == "slow"
    assert len(server.seen) == 3

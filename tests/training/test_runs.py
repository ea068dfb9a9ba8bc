"""Starting, stopping and resuming."""

import json

import pytest

from inference.errors import InputError
from inference.training import evaluating, loop, running
from inference.wizards import definitions, load
from tests.training import made
from tests.wizards.turns import about_bees

KIND = "memnet-two-stage"


@pytest.fixture
def train(tmp_path, small_settings):
    data = made.write(tmp_path / "turns.jsonl", list(made.turns())[:60])

    def run(name, settings=None, kind=KIND, **options):
        given = small_settings[kind] | {"epochs": 2} | (settings or {})
        record = running.train(kind, data, tmp_path / name, given, **options)
        return record, tmp_path / name

    return run


def weights(run):
    return (run[1] / "model.safetensors").read_bytes()


def stop_at(words):
    def progress(text):
        if text.startswith(words):
            raise KeyboardInterrupt

    return progress


def test_a_stopped_run_leaves_a_wizard_and_resumes_to_the_same_weights(
    train, tmp_path, monkeypatch
):
    whole = weights(train("whole"))
    assert weights(train("other", {"seed": 1})) != whole
    monkeypatch.setattr(loop, "SAVE_SECONDS", 0)
    for place in ("Ranker: step 3", "Writer: step 7"):
        with pytest.raises(KeyboardInterrupt):
            train("stopped", progress=stop_at(place))
        assert load(definitions.in_folder(tmp_path / "stopped")).reply([about_bees("Hi")])[0].text
    with pytest.raises(InputError, match="with other settings"):
        train("stopped", {"rate": 0.1})
    said = []
    assert weights(train("stopped", progress=said.append)) == whole
    assert not [text for text in said if text.startswith(("Ranker", "Writer: step 5"))]


def test_a_time_limit_trains_every_stage_and_can_be_resumed(train):
    record, folder = train("timed", {"epochs": 10_000, "patience": 10_000}, minutes=0.05)
    assert {one["stage"] for one in record["history"] if one["step"]} == {"Ranker", "Writer"}
    assert record["ending"] == running.STOPPED and (folder / "resume.pt").exists()


def test_it_stops_once_validation_no_longer_gains(train):
    record, _ = train("wild", {"rate": 30, "epochs": 50, "patience": 2}, "no-knowledge")
    losses = [one["loss"] for one in record["history"]]
    assert len(losses) < 20 and min(losses) == losses[-3]


def test_nothing_is_overwritten_or_left_half_made(train, tmp_path):
    train("done", kind="ir")
    with pytest.raises(InputError, match="holds a trained Wizard"):
        train("done", kind="ir")
    with pytest.raises(InputError, match="holds other files"):
        train(".", kind="ir")
    with pytest.raises(InputError, match="Did you mean `epochs`"):
        train("new", {"epoch": 1})
    with pytest.raises(InputError, match="starts from an encoder-decoder"):
        train("new", {"base": train("done2", kind="finetune")[1].as_posix()})
    assert not (tmp_path / "new").exists()


def test_a_wizard_is_never_scored_on_its_training_turns(train, tmp_path):
    record, folder = train("ir", kind="ir")
    figures = evaluating.evaluate(definitions.in_folder(folder), tmp_path / "turns.jsonl")
    assert figures["trained_on_and_left_out"] == record["data"]["train"]
    assert figures["splits"]["all"]["turns"] == record["data"]["valid"]


def test_collect_train_seat_and_rate(embedded):
    collected, _ = embedded.study(min_turns=2)
    embedded.simulate(collected, "--dialogues", 8)
    embedded.export(collected, "--simulated")
    embedded.run("wizard", "train", "ir", "--data", "out.jsonl", "--out", "ours")
    figures = embedded.run("wizard", "evaluate", "ours", "--data", "out.jsonl", "--json")
    assert json.loads(figures)["splits"]
    rated, _ = embedded.study(wizard="ours", min_turns=2)
    assert embedded.simulate(rated, "--dialogues", 1)["completed"] == 1
    assert len(embedded.export(rated, "--simulated")[0]["ratings"]) == 5
    assert "no trainable kind" in embedded.error(
        "wizard", "train", "x", "--data", ".", "--out", "y"
    )

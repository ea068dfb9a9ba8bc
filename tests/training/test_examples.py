from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference import formats
from inference.dialogue import Request
from inference.errors import InputError
from inference.text import f1
from inference.training import Example, distractors, examples, splits
from tests.data import made as dialogues
from tests.training import made

PICKED = ("jsonl", "wow", "hf", "csv", "messages", "kilt", "parlai")


def picks(found):
    return {(one.reply, (p := distractors.picked(one)) and p.sentences[0]) for one in found}


@pytest.mark.parametrize("kind", formats.WRITERS)
def test_every_export_can_be_trained_on(kind, tmp_path):
    some = list(map(dialogues.dialogue, range(40)))
    wanted = examples.read(dialogues.written("jsonl", some, tmp_path / "all"), model_turns=True)
    found = examples.read(dialogues.written(kind, some, tmp_path), model_turns=True)
    assert splits.for_training(found)
    if kind in PICKED:
        assert picks(found) == picks(wanted)
    if kind != "ubuntu":  # It keeps who spoke in a file of its own.
        assert {one.reply for one in found} <= {one.reply for one in wanted}
        assert len(examples.read(dialogues.written(kind, some, tmp_path))) < len(found)


def test_the_released_files_give_each_wizard_turn_with_its_panel(data):
    found = examples.read(data / "wow/original-format.json")
    assert len(found) > 20 and min(len(one.request.passages) for one in found) >= 1
    assert sum(one.pick is not None for one in found) > 20


def test_a_drawn_panel_hides_which_sentence_was_picked(tmp_path):
    bare = examples.read(made.write(tmp_path / "turns.jsonl", made.turns(panels=False)))
    filled = distractors.fill(bare, bare, None, lambda text: None)
    assert [distractors.picked(one) for one in filled] == list(map(distractors.picked, bare))
    shared = [one for one in filled if len(one.request.passages) > 1]
    first = sum(one.pick.passage == 0 for one in shared)
    assert abs(first - sum(1 / len(one.request.passages) for one in shared)) < 15
    assert {len(p.sentences) for one in filled for p in one.request.passages} == {1}


@given(st.lists(st.tuples(st.sampled_from("abcdefg"), st.integers(0, 3)), min_size=1))
def test_no_dialogue_is_on_both_sides_and_no_test_turn_on_either(turns):
    kinds = {"a": {"split": "test_seen"}, "b": {"unseen": True}}
    given = [Example(Request(), f"{n}", dialogue=name, **kinds.get(name, {})) for name, n in turns]
    if len({name for name, _ in turns} - kinds.keys()) < 2:
        with pytest.raises(InputError, match="two dialogues"):
            splits.for_training(given)
        return
    train, valid = ({one.dialogue for one in side} for side in splits.for_training(given))
    assert train and valid and not train & valid and not (train | valid) & kinds.keys()


def test_seen_and_unseen_are_tested_apart():
    one = Example(Request(), "Hi")
    given = [replace(one, split="train"), replace(one, split="test_seen")]
    given += [replace(one, split="test_unseen", unseen=True)] * 2
    assert {k: len(v) for k, v in splits.for_testing(given).items()} == {"seen": 1, "unseen": 2}


def test_f1_is_the_original_tasks():
    assert f1("The cat sat.", "a cat ran") == 0.5
    assert f1("don't", "don t") == f1("猫が好き", "好き、猫が") == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no Wizard turn"), ('{"turns": ["Hi"]}', "line 1"), ("Hello", "none of the formats")],
)
def test_a_bad_file_is_explained(tmp_path, text, cause):
    (tmp_path / "bad").write_text(text)
    with pytest.raises(InputError, match=cause):
        examples.read(tmp_path / "bad")

"""What holds of every format."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wizardlab
from inference import formats
from inference.dialogue import Dialogue, Seat, Turn
from inference.errors import InputError
from inference.formats.export import Export
from tests.data.made import dialogue, everything_in, said, written

every_writer = pytest.mark.parametrize("kind", formats.WRITERS)
WHOLE = [
    kind for kind in formats.READERS if kind not in ("ubuntu", "irc")
]  # Those two cut dialogues up.


@every_writer
def test_the_same_dialogues_give_the_same_export_with_models_marked(kind, some, tmp_path):
    unnamed = [replace(one, system=f"system {number % 2}") for number, one in enumerate(some)]
    one, two = (everything_in(written(kind, unnamed, tmp_path / name)) for name in "ab")
    assert one == two
    assert "Message 2 of 7" in one and "robot" in one
    assert "robot" not in everything_in(written(kind, unnamed[::2], tmp_path / "people"))


@every_writer
def test_every_dialogue_is_written_or_counted_as_left_out(kind, some, tmp_path):
    crowd = tuple(Seat(None, "imported", name) for name in "abc")
    odd = [
        Dialogue("silent", (), ()),
        dialogue(1, length=1),
        Dialogue("crowd", crowd, tuple(Turn(seat, "Hi") for seat in (0, 0, 1, 2, 0))),
    ]
    for dialogues in ([], odd, [*some, *odd]):
        export = Export()
        count = formats.write(kind, dialogues, tmp_path / kind, export)
        assert count + export.left_out.total() == len(dialogues)
    assert count >= len(some) - 1


@every_writer
def test_a_failure_leaves_the_earlier_export_as_it_was(kind, some, tmp_path):
    def failing():
        yield from some[:5]
        raise OSError(28, "No space left on device")

    before = everything_in(out := written(kind, some, tmp_path)), set(tmp_path.rglob("*"))
    for target in (out, tmp_path / "new"):
        with pytest.raises(InputError, match="No space left"):
            formats.write(kind, failing(), target)
    assert (everything_in(out), set(tmp_path.rglob("*"))) == before


@pytest.mark.parametrize("kind", WHOLE)
def test_what_is_written_is_recognised_and_read_back(kind, some, tmp_path):
    def essence(one):
        turns = [
            (one.roles[t.seat], one.seats[t.seat].model, t.text, t.picked and t.picked[1])
            for t in one.turns
        ]
        return one.topic, one.system, one.ending, turns

    back = wizardlab.read_dialogues(str(written(kind, some, tmp_path)))
    assert {one.id: essence(one) for one in back} == {one.id: essence(one) for one in some}


@pytest.mark.parametrize("kind", WHOLE)
def test_any_text_comes_back(kind, tmp_path):
    @given(st.lists(st.text().map(str.strip), min_size=2, max_size=4), st.integers(0, 5))
    def check(texts, number):
        if texts[-1] or kind != "messages":  # A row ends with a reply, or with what came after.
            out = written(kind, [dialogue(number, texts=texts)], tmp_path)
            assert said(formats.read(out, kind)) == [texts]

    check()


def test_an_export_replaces_only_its_own_files(some, tmp_path):
    (out := tmp_path / "hf").mkdir()
    (out / "README.md").write_text("Mine")
    (out / "notes.txt").write_text("Mine too")
    with pytest.raises(InputError, match="README.md is in the way"):
        written("hf", some, tmp_path)
    assert everything_in(out) == "Mine\nMine too"

    written("hf", some, tmp_path, overwrite=True)
    assert list(out.glob("test_seen*"))
    written("hf", some, tmp_path, part="train")
    assert {file.name for file in out.glob("[!.]*")} == {
        "README.md",
        "notes.txt",
        "train-00000.parquet",
    }
    with pytest.raises(InputError, match="writes a file"):
        formats.write("jsonl", some, out)
    with pytest.raises(InputError, match="writes a folder"):
        formats.write("csv", some, out / "notes.txt")


@given(st.integers(), st.floats(0, 1), st.frozensets(st.sampled_from(["Topic 1", "Topic 2"])))
def test_a_topic_is_seen_or_else_in_one_unseen_split(some, seed, hold_out, unseen):
    export, splits = Export(seed, unseen, hold_out), {}
    for one in some:
        splits.setdefault(one.topic, set()).add(export.split(one))
    for topic, found in splits.items():
        if topic in unseen or any("unseen" in split for split in found):
            assert found in ({"valid_unseen"}, {"test_unseen"})


def test_splits_depend_on_the_seed_and_not_on_the_other_dialogues(some, tmp_path):
    def splits(dialogues, **options):
        out = written("wow", dialogues, tmp_path, hold_out=0.3, **options)
        return {one.id: one.split for one in formats.read(out)}

    assert splits(some[5:20]).items() < splits(some).items() != splits(some, seed=1).items()
    drawn = [Export().split(Dialogue(str(number), (), ())) for number in range(3000)]
    shares = [drawn.count(split) / 3000 for split in ("train", "valid_seen", "test_seen")]
    assert shares == pytest.approx([0.8, 0.1, 0.1], abs=0.02)

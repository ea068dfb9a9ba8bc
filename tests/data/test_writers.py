"""What is particular to each format, checked with the tools that read it where there are any."""

import json
import random
from collections import Counter
from dataclasses import replace

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.statistics.ratings import read_ratings
from evaluation.statistics.scale import Scale
from inference import formats
from inference.dialogue import passages_of
from inference.formats import jsonl, tables, ubuntu, wow
from inference.formats.export import About, Export
from tests.data.made import AWKWARD, dialogue, lines, rows, said, written

STRICT_TEMPLATE = """{% for message in messages[1:] %}
{% if (message.role == 'user') != (loop.index0 is even) %}{{ raise_exception('order') }}{% endif %}
<{{ message.role }}>{{ message.content }}{% endfor %}"""


def test_jsonl_loses_nothing_and_fits_its_schema(some, tmp_path):
    out, check = written("jsonl", some, tmp_path), jsonschema.Draft202012Validator(jsonl.schema())
    assert list(formats.read(out)) == some
    check.validate(line := lines(out)[-1])
    assert not check.is_valid(line | {"version": 2})
    assert not check.is_valid(line | {"turns": [{"seat": 0}]})


@given(st.integers(0, 5), st.integers(1, 8))
def test_in_wow_the_topic_and_the_last_two_messages_give_the_panel(number, length):
    one = dialogue(number, length=length)
    record = wow.convert(one)
    for place, turn in enumerate(one.turns):
        earlier = record["dialog"][max(place - 2, 0) : place]
        listed = [p for entry in earlier for p in entry["retrieved_passages"]]
        shown = {record["chosen_topic"]: record["chosen_topic_passage"]}
        for passage in listed if place else record["opening_passages"]:
            shown |= passage
        if turn.panel:
            assert shown == {p.title: p.sentences for p in passages_of(turn.panel)}


def test_wow_has_the_released_keys_and_its_splits_add_up(some, tmp_path):
    out = written("wow", some, tmp_path, unseen=frozenset(["Topic 1", "Topic 2"]))
    every = json.loads((out / "data.json").read_text())
    splits = {name: json.loads((out / name).read_text()) for name in wow.FILES}
    assert sorted(d["id"] for one in splits.values() for d in one) == sorted(d["id"] for d in every)
    topics = json.loads((out / "topic_splits.json").read_text())
    assert sorted(topics["valid"] + topics["test"]) == ["Topic 1", "Topic 2"]
    assert {d["chosen_topic"] for d in splits["train.json"]} == set(topics["train"])
    entry = every[2]["dialog"][1]
    assert entry["checked_sentence"] == {"partner_Hit_2.1.0_1": "Hit 2.1.0 comes second."}
    assert entry["checked_passage"] == {"partner_0_Hit_210": "Hit 2.1.0"}
    assert every[2]["wizard_eval"] == 3
    assert {d.topic_passage for d in formats.read(out) if d.topic == "Topic 0"} == {
        replace(some[0].topic_passage, source=type(some[0].topic_passage.source)())
    }


def test_datasets_opens_hf_and_messages(some, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr("inference.formats.hf.GROUP", 4)
    monkeypatch.setattr("inference.formats.hf.GROUPS_A_FILE", 3)
    about = About('A "study": <b>😀</b>\n---', "en", ("Five turns.",), "CC-BY-4.0", ("By us.",))
    out = written("hf", some, tmp_path, unseen=frozenset(["Topic 1"]), about=about)
    loaded = datasets.load_dataset(str(out), cache_dir=tmp_path / "cache")
    found = {row["id"]: row for split in loaded.values() for row in split}
    assert len(found) == sum(map(len, loaded.values())) == len(some)
    assert "Topic 1" not in set(loaded["train"]["topic"])
    assert [turn["text"] for turn in found["d40"]["turns"]] == list(AWKWARD)
    turn = found["d1"]["turns"][1]
    assert turn["passages"][turn["passage_index"]]["sentences"][1] == turn["sentence"]
    assert (turn["model"], found["d1"]["ratings"][0]["score"]) == ("robot", 2)
    card = (out / "README.md").read_text()
    for part in ("| all | 41 | 247 | 60 | 41 | 7 |", 'license: "cc-by-4.0"', "By us.", r"\<b\>"):
        assert part in card

    file = str(written("messages", some, tmp_path))
    assert len(datasets.load_dataset("json", data_files=file, cache_dir=tmp_path)["train"]) == 41


@pytest.mark.parametrize(("knowledge", "shown"), [("picked", 1), ("panel", 3), ("none", 0)])
def test_a_strict_chat_template_applies_to_messages(knowledge, shown, some, tmp_path):
    from tokenizers import Tokenizer, models
    from transformers import PreTrainedTokenizerFast

    tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE()))
    tokenizer.chat_template = STRICT_TEMPLATE
    found = lines(written("messages", some, tmp_path, knowledge=knowledge))
    texts = [tokenizer.apply_chat_template(row["messages"], tokenize=False) for row in found]
    assert {row["messages"][-1]["role"] for row in found} == {"assistant"}
    assert texts[2].partition("<assistant>Message 1 of 2")[0].count("comes second.") == shown


def test_kilt_has_a_row_for_each_wizard_turn(some, tmp_path):
    found = {row["id"]: row for row in lines(written("kilt", some, tmp_path))}
    assert len(found) == sum(turn.seat for one in some for turn in one.turns)
    assert found["d0_0"]["input"] == "Topic 0"
    assert found["d40_5"]["input"].split("\n")[2:] == [AWKWARD[2], "two lines", "'=odd"]
    assert found["d1_3"]["output"] == [{"answer": "Message 3 of 1", "provenance": []}]


def test_acute_pairs_every_two_systems_on_one_topic_where_it_can(tmp_path):
    some = [dialogue(n, topic=f"T{n // 3}", system="xyz"[n % 3]) for n in range(12)]
    some += [dialogue(12, topic="Odd", system="x"), dialogue(13, topic="Other", system="y")]
    by_id, pairs = {one.id: one for one in some}, lines(written("acute", some, tmp_path))
    assert Counter("".join(pair["speakers_to_eval"]) for pair in pairs) == {
        "xy": 5,
        "xz": 4,
        "yz": 4,
    }
    assert sum(len({by_id[i].topic for i in pair["dialogue_ids"]}) > 1 for pair in pairs) == 1
    for pair in pairs:
        names = pair["speakers_to_eval"]
        assert [by_id[name].system for name in pair["dialogue_ids"]] == names
        assert [s for d in pair["dialogue_dicts"] for s in d["speakers"] if s in names] == names

    export = Export()
    assert formats.write("acute", some[::3], tmp_path / "one", export) == 4
    assert lines(tmp_path / "one")[0]["speakers_to_eval"] == ["x A", "x B"]
    assert export.left_out.total() == 1


def test_csv_is_safe_in_a_spreadsheet_and_its_ratings_can_be_analysed(some, tmp_path):
    out = written("csv", some, tmp_path)
    assert (out / "turns.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    texts = [row["text"] for row in rows(out / "turns.csv") if row["dialogue"] == "d40"]
    assert texts == ["'=1+1", *AWKWARD[1:4], "''=odd", AWKWARD[5], "'-5"]
    ratings, _ = read_ratings(out / "ratings.csv", Scale(1, 5))
    assert Counter(one.system for one in ratings) == {"human": 21, "robot": 20}


@given(st.text("'=+-@ \ta"))
def test_no_cell_is_a_formula_and_every_cell_comes_back(text):
    cell = tables.to_cell(text)
    assert not cell.lstrip().startswith(tuple("=+-@"))
    assert tables.from_cell(cell) == text


def test_ubuntu_has_a_false_reply_for_each_true_one_and_nine_distractors(tmp_path):
    some = [dialogue(n, length=10 if n > 3 else 30) for n in range(40)]
    out = written("ubuntu", some, tmp_path)
    training = [one for one in some if Export().split(one) == "train"]
    pairs, ranked = rows(out / "train.csv"), rows(out / "valid.csv") + rows(out / "test.csv")
    assert len(pairs) == 2 * sum(len(one.turns) - 2 for one in training)
    assert max(row["Context"].count("__eot__") for row in pairs) == 20
    for true, false in zip(pairs[::2], pairs[1::2], strict=True):
        assert (true["Label"], false["Label"], true["Context"]) == ("1", "0", false["Context"])
        assert true["Utterance"] != false["Utterance"]
    held = {turn.text for one in some if one not in training for turn in one.turns}
    assert not held & {row["Utterance"].removesuffix(" __eou__") for row in pairs}
    assert [len(set(row.values())) for row in ranked] == [11] * (len(some) - len(training))
    assert len(rows(out / "sources.csv")) == len(pairs) + len(ranked)
    assert said(formats.read(out / "train.csv")) == said(training)


def test_a_test_context_is_two_turns_long_about_half_of_the_time():
    chance = random.Random(0)
    lengths = Counter(ubuntu.context_length(30, chance) for _ in range(5000))
    assert (min(lengths), max(lengths)) == (2, 21)
    assert lengths[2] / 5000 == pytest.approx(100 / 191, abs=0.02)

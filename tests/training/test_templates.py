import csv
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.dialogue import Passage, Request
from inference.errors import InputError
from inference.knowledge.build import build
from inference.knowledge.index import Index
from inference.training import describing, evaluating, examples, running
from inference.wizards import definitions, load
from inference.wizards.templates.shelf import Shelf
from inference.wizards.templates.values import Checker, cut
from tests.support.trained import DESCRIBING
from tests.training import made

NEW = {"name": "Zanzibar Grill of the Far North", "food": "Greek", "area": "harbour"}


def about(*records, turns=(), **more):
    return Request("", turns, tuple(Passage("", ("A record.",), fields=r) for r in records), **more)


@pytest.fixture(scope="module")
def wizard(trained):
    return load(definitions.in_folder(trained("templates")))


@pytest.mark.parametrize("kind", DESCRIBING)
def test_it_describes_records_with_names_that_it_never_saw(kind, trained, tmp_path):
    data = made.descriptions(tmp_path / "new.csv")
    data.write_text(data.read_text().replace("Otter", "Wren and Quill").replace("Tin", "Zinc"))
    figures = evaluating.evaluate(definitions.in_folder(trained(kind)), data)["splits"]["all"]
    assert figures["records"] >= 48 and figures["bleu"] > 85 and figures["rouge_l"] > 85, figures
    assert figures["values"]["faultless"] > 0.9, figures


def test_the_segments_spell_the_text_and_a_value_is_one_of_them(wizard):
    (reply,) = wizard.reply([about(NEW)])
    texts = [segment["text"] for segment in reply.segments]
    assert "".join(texts).replace(" ", "") == reply.text.replace(" ", "")
    assert set(NEW.values()) <= set(texts)


def test_a_chosen_template_fixes_the_states_and_changes_the_wording(wizard):
    (free,) = wizard.reply([about(NEW)])
    other = next(one for one in free.extra["templates"] if one["text"][:4] != free.text[:4])
    (bound,) = wizard.reply([about(NEW, template=tuple(other["states"]))])
    assert [segment["state"] for segment in bound.segments] == other["states"]
    assert bound.text == other["text"]
    with pytest.raises(InputError, match="from 0 to 11"):
        wizard.reply([about(NEW, template=(3, 12))])


def test_a_reply_does_not_depend_on_its_batch(wizard):
    requests = [about(NEW), about({"NAME": "Otter"}), Request(), about(NEW | {"dogFriendly": "no"})]
    assert wizard.reply(requests) == [wizard.reply([one])[0] for one in requests]


def test_it_describes_the_record_asked_for_and_then_another(wizard):
    records = NEW, NEW | {"name": "Otter", "food": "Thai"}, {"colour": "red"}
    (first,) = wizard.reply([about(*records, turns=("Any Thai food?",))])
    (second,) = wizard.reply([about(*records, turns=("Any Thai food?", first.text, "More Thai?"))])
    assert (first.passage, second.passage) == (1, 0)
    (unknown,) = wizard.reply([about(records[2])])
    assert (unknown.text, unknown.segments) == ("A record.", ())


@pytest.mark.parametrize(
    ("text", "missing", "wrong"),
    [
        ("Otter has high prices and high marks. It is not dog friendly.", "", ""),
        ("otter has high prices, and isn't dog-friendly.", "rating", ""),
        ("Otters have low prices and high marks, dog friendly.", "name", "rating dogFriendly"),
        ("Otter, by the harbour: high, high.", "dogFriendly", "area"),
    ],
)
def test_missing_and_wrong_values_are_told_apart(text, missing, wrong):
    record = {"name": "Otter", "price": "high", "rating": "high", "dogFriendly": "no"}
    found = Checker.of([record, {"rating": "low", "area": "harbour"}]).faults(record, text)
    assert (found.missing, found.wrong) == (set(missing.split()), set(wrong.split()))


@given(st.text("ab 茶.", max_size=20), st.lists(st.text("ab 茶.", max_size=3), max_size=4))
def test_cutting_at_values_loses_nothing(text, values):
    pieces = cut(text, values)
    assert "".join(piece for piece, _ in pieces) == text
    assert all(piece in values for piece, is_value in pieces if is_value)


def test_bleu_and_rouge_l_match_the_challenges_figures_for_its_baseline(data):
    test = examples.read(data / "e2e/testset_w_refs.csv.gz")
    with gzip.open(data / "e2e/tgen-outputs.tsv.gz", "rt") as file:
        outputs = [row["output"] for row in csv.DictReader(file, delimiter="\t")]
    figures = describing.figures(describing.one_each(test), outputs, test)
    assert (figures["bleu"], figures["rouge_l"]) == (65.93, pytest.approx(68.50, abs=0.1))


def test_a_corpus_keeps_each_record_of_an_e2e_table_once(tmp_path):
    table = 'Places\n\nMR;Ref\nname[Otter],food[Thai];One.\n"food[Thai], name[Otter]";Two.\n;\n'
    (tmp_path / "places.csv").write_text(table + "name[Otter], area[old town];\n")
    report = build([tmp_path / "places.csv"], tmp_path / "corpus")
    assert report.passages == 2 and "for training only" in report.notes[0]
    assert Index(tmp_path / "corpus").article("Otter").fields == {"name": "Otter", "food": "Thai"}


def test_a_folder_of_tables_is_split_by_their_names(tmp_path):
    for name in ("trainset.csv", "devset.csv", "testset_w_refs.csv"):
        (tmp_path / name).write_text(f"mr,ref\nname[{name}],A text.\n")
    assert [one.split for one in examples.read(tmp_path)] == ["valid", "test", "train"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mr,ref\nname[Otter,A text.\n", "line 2: write mr as"),
        ("mr\nname[Otter]\n", "no column named ref"),
        (json.dumps({"turns": ["Hi"], "reply": "Hello"}), "learns from records"),
    ],
)
def test_data_without_records_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "data").write_text(text)
    with pytest.raises(InputError, match=cause):
        running.train("templates", tmp_path / "data", tmp_path / "out", {})
    assert not (tmp_path / "out").exists()


def test_it_learns_japanese_and_a_field_that_is_never_copied(tmp_path, small_settings):
    rows = [
        f'"店名[{name}], 料理[{food}], 駅[近い]",{name}は駅前の店で、{food}を出します。'
        for name in ("さくら", "松風", "ひまわり", "小町", "月見亭", "青葉", "つばめ", "福寿")
        for food in ("寿司", "そば", "天ぷら", "うどん", "焼き鳥", "カレー")
    ]
    (tmp_path / "店.csv").write_text("\n".join(["mr,ref", *rows]))
    settings = small_settings["templates"] | {"epochs": 8}
    running.train("templates", tmp_path / "店.csv", tmp_path / "out", settings)
    wizard = load(definitions.in_folder(tmp_path / "out"))
    (reply,) = wizard.reply([about({"店名": "銀河", "料理": "そば", "駅": "近い"})])
    assert reply.text == "銀河は駅前の店で、そばを出します。"


def test_a_template_for_more_fields_loses_the_spare_values():
    kept = {"fields": ["name", "food"], "states": [0, 1, 2, 3], "values": ["name", "", "food", ""]}
    assert set(Shelf([kept]).suiting({"name": "Otter"}, 5)) == {(0, 3), (0, 1, 3)}

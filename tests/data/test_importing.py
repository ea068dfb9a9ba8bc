import json
import sqlite3
from dataclasses import replace

import pytest
from django.db import OperationalError, connection

from evaluation.models import Assignment, Rating
from inference import dialogue as plain
from inference import formats
from inference.errors import InputError
from tests.data.made import bring, dialogue, passage, said, take, taken, written
from wizard_app.chat import passages
from wizard_app.chat.models import Dialogue, Passage, Seat, Turn
from wizard_app.studies.models import Study
from wizardlab.exchange import importing, storing

pytestmark = pytest.mark.usefixtures("sample")


def test_the_released_dialogues_come_back_unchanged(data, tmp_path):
    source = data / "wow/original-format.json"
    study, _ = bring("released", source)
    assert study.state == "closed"
    # Also after a journey through our own format.
    for one in (study, bring("again", take(study, tmp_path)[0])[0]):
        back = take(one, tmp_path, "wow")[0] / "data.json"
        assert json.loads(back.read_text()) == json.loads(source.read_text())
    assert "Imported 0" in bring("released", tmp_path / "jsonl")[1]


def test_importing_twice_adds_nothing(some, tmp_path):
    for kind in set(formats.READERS) & set(formats.WRITERS):
        source = written(kind, some, tmp_path)
        study, _ = bring(kind, source, source, kind=kind)
        assert said(taken(study, tmp_path / "back")) == said(formats.read(source, kind))
        assert "Imported 0 dialogues" in bring(kind, source, kind=kind)[1]
    assert Dialogue.objects.filter(study__name="wow").count() == len(some)


def test_every_field_survives_the_database(tmp_path):
    base = dialogue(0)
    person = plain.Seat(
        "wizard",
        "person",
        "w",
        {"k": 1},
        False,
        2,
        "approved",
        ("rushed",),
        "c1",
        False,
        {"age": "30"},
    )
    one = replace(
        base,
        seats=(base.seats[0], person, plain.Seat("wizard", "model", "m", {"kind": "x"}, True)),
        turns=(*base.turns, plain.Turn(2, "Mine", flags=("copied",), extra={"a": [1.5, None]})),
        ratings=(*base.ratings * 2, plain.Rating("judge", "fluency", -3, 6)),
        comparisons=(plain.Comparison("judge", "fluency", "d9", "won"),),
        unanswered_panel=base.turns[0].panel,
        **{"corpus": "wiki v2", "offered_topics": ("a", "b"), "ending": None, "started_at": None},
        **{"unseen": True, "split": "test_unseen", "cohort": "simulated", "extra": {"id": 3}},
    )
    study, notes = bring("all", written("jsonl", [one], tmp_path))
    assert "1 of them are simulated" in notes
    assert taken(study, tmp_path, simulated=True) == [one]


def test_twins_in_one_file_and_strangers_with_one_id_are_all_kept(tmp_path):
    twins = [replace(dialogue(1), id="", started_at=None)] * 2
    study, _ = bring("s", written("jsonl", [*twins, dialogue(2)], tmp_path))
    other = written("jsonl", [*twins, replace(dialogue(4), id="d2")], tmp_path)
    assert "1 had the id of a different dialogue" in bring("s", other)[1]
    assert "Imported 0" in bring("s", other)[1]
    assert len({one.id for one in taken(study, tmp_path)}) == 4


def test_a_passage_is_stored_once_whoever_brings_it(tmp_path):
    (digest,) = passages.store([passage("Topic 0")])
    bring("s", written("jsonl", [dialogue(0)], tmp_path))
    assert [row.pk for row in Passage.objects.filter(title="Topic 0")] == [digest]


def test_a_bad_file_imports_nothing_from_the_good_ones_either(some, tmp_path):
    (bad := tmp_path / "bad.jsonl").write_text("{}")
    with pytest.raises(InputError, match="bad.jsonl, line 1"):
        bring("new", written("jsonl", some, tmp_path), bad)
    bad.write_text("")
    with pytest.raises(InputError, match="no dialogue in"):
        bring("new", bad)
    assert not Study.objects.exists() and not Passage.objects.exists()


def test_a_failure_while_storing_is_undone(some, tmp_path, monkeypatch):
    def fill_the_disk(what, done, total):
        if what == "Storing" and done > 10:
            raise OperationalError("database or disk is full")

    monkeypatch.setattr(importing, "DIALOGUES_AT_ONCE", 10)
    bring("old", written("jsonl", some[:1], tmp_path))
    tables = Study, Dialogue, Seat, Turn, Assignment, Rating
    before = [table.objects.count() for table in tables]
    for name in ("new", "old"):
        with pytest.raises(InputError, match="Nothing was imported.*disk is full"):
            bring(name, written("jsonl", some, tmp_path), progress=fill_the_disk)
        assert [table.objects.count() for table in tables] == before


def test_others_can_write_during_an_import_and_see_none_of_it(some, tmp_path, monkeypatch):
    seen = []

    def meanwhile(what, done, total):
        if connection.vendor == "sqlite":
            other = sqlite3.connect(connection.settings_dict["NAME"], timeout=0)
            other.execute("BEGIN IMMEDIATE")
            other.close()
        if what == "Storing" and done:
            seen.append(len(taken(Study.objects.get(), tmp_path / "during")))

    monkeypatch.setattr(importing, "DIALOGUES_AT_ONCE", 20)
    bring("s", written("jsonl", some, tmp_path), progress=meanwhile)
    assert seen == [0, 0, 0]


def test_what_a_killed_import_left_is_cleared_by_the_next(imported, some, tmp_path):
    imported.dialogues.update(cohort=f"{storing.HIDDEN}real")
    assert take(imported, tmp_path)[1] == "Wrote 0 dialogues."
    bring(imported.name, written("jsonl", some[:3], tmp_path))
    assert (Dialogue.objects.count(), Rating.objects.count()) == (3, 3)


def test_a_round_or_a_quota_takes_no_imports(world, tmp_path):
    source = written("jsonl", [dialogue(0)], tmp_path)
    with pytest.raises(InputError, match="quota"):
        bring(world.study(quota=5).name, source)
    with pytest.raises(InputError, match="round"):
        bring(world.study(systems=["human", "extractive"]).name, source)

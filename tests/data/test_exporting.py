"""Exports of dialogues that were held on the platform."""

import json
from dataclasses import replace
from datetime import date

import pytest

from inference import formats, knowledge
from inference.dialogue import Rating, Seat
from inference.files import read_lines
from tests.data.made import bring, dialogue, everything_in, lines, rows, take, taken, written
from tests.rounds.test_judging import Judge
from tests.rounds.test_live import converse
from wizard_app.chat import models
from wizard_app.crowd import privacy
from wizard_app.crowd.models import Cohort, Participant, Visit
from wizard_app.studies import lifecycle
from wizard_app.studies.models import Action
from wizardlab.exchange import reading

TYPED = "ann@lab.example", "+44 20 7946 0958", "5f3c2a9b8d7e6f5a4b3c2d1e", "WORKER77X"


def test_no_format_gives_away_who_took_part(world, tmp_path):
    study = world.study(min_turns=2, id_parameter="id", wizard_search=True)
    for _ in range(2):
        people = [world.arrive(study, who=f"WORKER77X{'Y' * len(world.people)}") for _ in "ab"]
        apprentice, wizard = world.sit_down(people)
        if apprentice.dialogue["phase"] != "write":
            world.talk(people, 1)
        own = apprentice.visit.participant.recruiter_id
        assert apprentice.say(f"Jazz! I am {', '.join(TYPED[:3])} or {own.lower()}") is None
        wizard.send("search", number=len(wizard.dialogue["turns"]), query=f"jazz {TYPED[0]}")
        world.complete(people)
    Visit.objects.update(answers={"remarks": f"Write to {TYPED[0]}"}, submission="SUBMITTED")
    models.Turn.objects.update(extra={"draft": [TYPED[1]]})
    models.Passage.objects.update(fields={"publisher": "desk@press.example"})
    never = [str(part) for v in Visit.objects.all() for part in (v.pk, v.pk.hex, v.submission)]

    for kind in formats.WRITERS:
        out, notes = take(study, tmp_path, kind)
        text = everything_in(out).lower()
        # A ranking row holds only the turns before a drawn place.
        assert "[email], [phone], [id] or [id]" in text or kind == "ubuntu", kind
        assert not [secret for secret in (*TYPED, *never) if secret.lower() in text], kind
        assert "masked in 2 dialogues" in notes, kind
    assert "desk@press.example" in everything_in(tmp_path / "jsonl")
    assert not Action.objects.filter(what__contains="unmasked")

    text = everything_in(take(study, tmp_path, unmasked=True)[0])
    assert TYPED[0] in text and not [secret for secret in never if secret in text]
    assert Action.objects.first().what == "Exported jsonl (unmasked)"


def test_imported_names_that_are_addresses_stay_apart(sample, tmp_path):
    seats = Seat("apprentice", "imported", "a@x.example"), Seat("wizard", "imported", "b@x.example")
    one = replace(dialogue(0), seats=seats, ratings=(Rating("a@x.example", "engagement", 2),))
    (back,) = taken(bring("s", written("jsonl", [one], tmp_path))[0], tmp_path)
    assert back.ratings[0].rater == back.seats[0].name != back.seats[1].name
    assert "x.example" not in everything_in(tmp_path / "jsonl")


def test_what_is_left_out_is_counted_and_some_of_it_can_be_asked_for(world, tmp_path):
    study = world.study(min_turns=1)
    kept, rejected, erased, refused, practice, partial = (world.pair(study) for _ in range(6))
    for people in (kept, rejected, erased, refused):
        world.complete(people)
    world.talk(partial, 1)
    for cohort in (Cohort.SIMULATED, Cohort.DEMO):
        models.Dialogue.objects.create(study=study, cohort=cohort, state="ended")
    models.Dialogue.objects.filter(pk=practice[0].dialogue["id"]).update(cohort=Cohort.PRACTICE)
    rejected[1].visit.seats.update(verdict="rejected")
    models.Seat.objects.filter(visit__in=[kept[0].id, kept[1].id, refused[0].id]).update(
        verdict="approved"
    )
    privacy.erase(erased[1].visit.participant, by="test")
    Visit.objects.filter(pk=refused[1].id).update(may_release=False)

    notes = take(study, tmp_path)[1].splitlines()
    assert notes[0] == "Wrote 3 dialogues." and notes[5].startswith("Not for publication: 1 ")
    assert notes[1:5] == [
        f"Left out 1 {why} dialogue." for why in ("erased", "simulated", "demo", "rejected")
    ]
    assert len(taken(study, tmp_path, simulated=True, demo=True, rejected=True)) == 6

    def ids(**filters):
        return {one.id for one in taken(study, tmp_path, **filters)}

    kept, refused, partial = (str(p[0].visit.seat.dialogue_id) for p in (kept, refused, partial))
    assert ids(released=True) == {kept, partial}
    assert ids(complete=True) == ids(min_rating=4) == {kept, refused}
    assert ids(approved=True) == {kept}
    assert ids(min_rating=4, measure="proactivity") == ids(system=["extractive"]) == set()


def test_filters_on_dates_scores_systems_and_text(imported, tmp_path):
    def numbers(**filters):
        return [int(one.id[1:]) for one in taken(imported, tmp_path, **filters)]

    assert numbers(since=date(2030, 1, 3), until=date(2030, 1, 5)) == [2, 3, 4]
    assert numbers(min_rating=5, system=["robot"]) == [9, 19, 29, 39]
    assert numbers(search="CRÈME BRÛLÉE") == numbers(search="寿司") == [40]
    assert numbers(search="%") == numbers(search="\0") == numbers(released=True) == []
    parts = [numbers(split=part) for part in ("train", "valid", "test")]
    assert all(parts) and sorted(sum(parts, [])) == list(range(41))


def test_answers_go_out_by_pseudonym_with_those_who_had_no_dialogue(world, tmp_path):
    study = world.study(min_turns=1)
    people = [*world.complete(world.pair(study)), world.consent(study), world.consent(study)]
    for number, person in enumerate(people):
        Visit.objects.filter(pk=person.id).update(answers={"age": f"={number}"})
    names = [person.visit.participant.pseudonym for person in people]
    Participant.objects.filter(pseudonym=names[3]).update(erased=True)
    found = rows(take(study, tmp_path, "csv")[0] / "participants.csv")
    assert {row["participant"]: row["answer_age"] for row in found} == {
        names[number]: f"'={number}" for number in range(3)
    }
    (one,) = taken(study, tmp_path)
    assert {seat.name: seat.answers["age"] for seat in one.seats} == {
        names[0]: "=0",
        names[1]: "=1",
    }


def test_a_stand_in_is_labelled_and_the_export_survives_an_import(world, tmp_path):
    study = world.study(fallback_wizard="extractive", on_dropout="model", min_turns=3)
    apprentice, wizard = people = world.pair(study)
    world.talk(people, 2)
    wizard.send("leave")
    world.complete([apprentice])
    models.Flag.objects.create(seat=wizard.visit.seat, kind="rushed")
    (one,) = taken(study, tmp_path)
    person, model = (seat for seat in one.seats if seat.role == "wizard")
    assert (person.model, model.model, model.stand_in) == (None, "extractive", True)
    assert (one.system, person.left_at_turn, person.flags[-1]) == ("human", 2, "rushed")

    first = (tmp_path / "jsonl").read_bytes()
    assert "Imported 0" in bring(study.name, tmp_path / "jsonl")[1]
    assert take(bring("copy", tmp_path / "jsonl")[0], tmp_path)[0].read_bytes() == first
    for kind in ("wow", "csv", "parlai", "messages"):
        (back,) = formats.read(take(study, tmp_path, kind)[0])
        marks = [[d.seats[turn.seat].stand_in for turn in d.turns] for d in (one, back)]
        assert marks[0] == marks[1] and any(marks[0])
    marks = [row["meta"]["stand_in"] for row in lines(take(study, tmp_path, "kilt")[0])]
    assert not marks[0] and all(marks[1:])
    assert "1 dialogue in which a stand-in took over" in take(study, tmp_path, "acute")[1]


def test_kilt_offsets_point_at_the_sentence_in_the_source(world, tmp_path):
    study = world.study(wizard="extractive", topics=["Jazz"])
    world.complete(world.sit_down([world.arrive(study)]))
    files = knowledge.SAMPLE.glob("*.jsonl")
    articles = [json.loads(line) for file in files for _, line in read_lines(file)]
    texts = {
        one["title"]: [one["title"], *filter(None, one["text"].splitlines())] for one in articles
    }
    places = [
        p for row in lines(take(study, tmp_path, "kilt")[0]) for p in row["output"][0]["provenance"]
    ]
    assert len(places) >= 5
    for place in places:
        paragraph = texts[place["title"].partition(" (part")[0]][place["start_paragraph_id"]]
        assert (
            paragraph[place["start_character"] : place["end_character"]]
            == place["meta"]["sentence"]
        )


def test_a_studys_unseen_topics_stay_out_of_training_and_its_card_tells_how_it_ran(world, tmp_path):
    study = world.study(unseen_topics=["Jazz"], min_turns=1)
    world.complete(world.pair(study))
    out, _ = take(study, tmp_path, "wow", licence="cc0-1.0")
    assert [one.unseen for one in (*formats.read(out), *taken(study, tmp_path))] == [True, True]
    card = (out / "README.md").read_text()
    for part in ("sample v1 (1)", "after 1 turns each", "cc0-1.0", "model-written"):
        assert part in card


def test_a_rounds_systems_and_third_parties_are_kept_apart(world, tmp_path):
    systems = [{"name": name, "wizard": "extractive"} for name in ("alpha", "omega")]
    study = world.study(systems=systems, min_turns=1)
    rater = world.arrive(study)
    while rater.visit.step != "done":
        converse(world, rater, score=3)
        rater.submit()
    judge = Judge(world, world.study(rate=study.name, unit="pair"))
    judge.rate(1)
    judge = Judge(world, world.study(rate=study.name))
    judge.rate(5), judge.rate(5)

    one, two = found = taken(study, tmp_path)
    assert {one.system, two.system} == {"alpha", "omega"}
    scores = [(r.score, one.by_third_party(r)) for r in one.ratings if r.measure == "engagement"]
    assert scores == [(3, False), (5, True)]
    assert {d.comparisons[0].result for d in found} == {"won", "lost"}
    assert one.comparisons[0].other == two.id
    assert [d.system for d in taken(study, tmp_path, system=["omega"], min_rating=4)] == ["omega"]
    record = json.loads((take(study, tmp_path, "wow")[0] / "data.json").read_text())[0]
    assert record["wizard_eval"] == 3


def test_a_dialogue_that_moves_on_during_an_export_comes_out_as_it_stood(
    world, tmp_path, monkeypatch
):
    people = world.pair(turn_of="wizard", min_turns=1)
    study, grouped = people[0].visit.study, reading._grouped
    before = taken(study, tmp_path)

    def move_on(rows):
        monkeypatch.setattr(reading, "_grouped", grouped)
        world.talk(people, 3)
        world.complete(people)
        world.pair(study)
        return grouped(rows)

    monkeypatch.setattr(reading, "_grouped", move_on)
    (during,) = taken(study, tmp_path)
    assert replace(during, seats=()) == replace(before[0], seats=())
    assert during.unanswered_panel and len(taken(study, tmp_path)) == 2


@pytest.mark.usefixtures("sample")
def test_the_demo_gives_its_demo_dialogues(tmp_path):
    models.Dialogue.objects.create(study=lifecycle.demo(), cohort=Cohort.DEMO, state="ended")
    assert [one.cohort for one in taken(lifecycle.demo(), tmp_path)] == ["demo"]

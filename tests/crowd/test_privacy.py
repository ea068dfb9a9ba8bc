import json

import pytest
from django.apps import apps
from django.core import serializers

from inference.errors import InputError
from wizard_app.chat.models import Turn
from wizard_app.crowd import ledger, payouts, privacy
from wizard_app.studies import lifecycle


def whole_database():
    tables = (table.objects.all() for table in apps.get_models())
    return "".join(serializers.serialize("json", rows) for rows in tables)


@pytest.fixture
def finished(world):
    question = {"name": "town", "text": "Your town?", "role": "apprentice"}
    study = world.study(id_parameter="id", reward="1", min_turns=2, questions=[question])
    people = [world.arrive(study, who=who, browser=who[-1]) for who in ("worker-1", "worker-2")]
    world.sit_down(people)
    if world.speaker(people) is not people[0]:
        world.talk(people, 1)
    people[0].say("I am Zzyzx, you idiot")
    world.complete(people)[0].submit(q0="Qqtown")
    return study, people


def pay(study):
    payouts.hand_over(study, up_to=10**6, agreed=2, by="admin")


def test_a_recruiters_id_never_reaches_a_browser(finished):
    assert "worker-" not in json.dumps([(one.heard, one.state) for one in finished[1]])


def test_erasing_leaves_no_trace_and_the_ledger_adds_up(finished):
    study, (apprentice, wizard) = finished
    person = apprentice.visit.participant
    secrets = (person.recruiter_id, "Zzyzx", "Qqtown", "idiot")
    assert all(secret in whole_database() for secret in secrets)
    with pytest.raises(InputError, match="owed"):
        privacy.erase(person, by="admin")
    pay(study)
    privacy.erase(*privacy.find(person.recruiter_id), by="admin")
    assert not [secret for secret in secrets if secret in whole_database()]
    assert not apprentice.visit.assignments.exists()
    assert Turn.objects.filter(seat__visit=wizard.id).exclude(text=privacy.ERASED).exists()
    assert ledger.spent(study, "real") == payouts.total(payouts.of(study)) == 2


def test_a_finished_studys_ids_are_destroyed(finished):
    study, _ = finished
    pay(study)
    with pytest.raises(InputError, match="Close"):
        privacy.destroy_ids(study, by="admin")
    lifecycle.close_study(study)
    privacy.destroy_ids(study, by="admin")
    assert "worker-" not in whole_database() and "Zzyzx" in whole_database()

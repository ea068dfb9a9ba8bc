from datetime import timedelta

import pytest
from django.test import Client, RequestFactory
from django.utils import timezone

from evaluation import defining
from tests.support.clients import client_of, knock, refusal_of
from wizard_app.chat import oversight
from wizard_app.crowd import groups, views
from wizard_app.crowd.models import Visit
from wizard_app.refusals import Refused
from wizard_app.studies import lifecycle


def link(study, query=""):
    return f"/s/{study.code}/{query}"


def refusal(world, study, **who):
    with pytest.raises(Refused) as raised:
        world.consent(study, **who)
    return raised.value.code


def test_nothing_is_stored_without_consent(world):
    study = world.study(consent="We study <b>chat</b>.", consent_items=["One", "Two"])
    assert b"We study &lt;b&gt;chat" in Client().get(link(study)).content
    assert b"tick each box" in knock(link(study), item1=None).content
    assert b"stored nothing" in knock(link(study), decline="").content
    assert not Visit.objects.exists() and not study.participants.exists()


def test_the_template_says_that_the_partner_may_be_a_model(world):
    assert b"computer model" in Client().get(link(world.study())).content


def test_each_visit_keeps_the_version_that_it_agreed_to(world):
    study = world.study(consent="First", release="optional")
    knock(link(study), release=None)
    old = Visit.objects.get().consent_id
    defining.update(study, defining.values_of(study) | {"consent": "Second"})
    assert b"form has changed" in knock(link(study), version=old).content
    knock(link(study))
    stored = [(v.consent.form["text"], v.may_release) for v in Visit.objects.order_by("arrived_at")]
    assert stored == [("First", False), ("Second", True)]


def test_a_double_click_or_a_return_is_the_same_visit(world):
    study, client = world.study(), Client()
    first, again = knock(link(study), client), knock(link(study), client)
    assert first.redirect_chain == again.redirect_chain and Visit.objects.count() == 1


def test_an_id_that_anyone_could_type_does_not_open_a_visit_elsewhere(world):
    study = world.study(id_parameter="participantId")
    assert refusal_of(knock(link(study))) == "no_id"
    assert refusal_of(knock(link(study, "?participantId={{%ID%}}"))) == "no_id"
    assert refusal_of(knock(link(study, "?participantId=A17"))) is None
    assert refusal_of(knock(link(study, "?participantId=A17"))) == "elsewhere"


def test_a_personal_invitation_resumes_on_another_device_and_gives_its_group(world):
    study = world.study(invite_only=True, wizard_group="experts")
    (person,) = groups.enrol(study, ["expert 1"], "experts", invite=True)
    assert refusal_of(knock(link(study))) == "invite_only"
    laptop, phone = (knock(f"/s/{person.invite}/") for _ in range(2))
    assert laptop.redirect_chain[-1] == phone.redirect_chain[-1] and phone.status_code == 200
    assert Visit.objects.get().role == "wizard"


def test_each_refusal_has_its_own_reason(world):
    earlier = world.study(id_parameter="id", min_turns=1)
    people = [world.arrive(earlier, who=name) for name in ("ann", "bo")]
    oversight.block(participant_id=people[1].visit.participant_id, blocked=True, by="admin")
    draft = defining.create({"name": "draft"})
    closed, paused = world.study(), world.study()
    lifecycle.close_study(closed), lifecycle.pause(paused)
    found = [
        refusal(world, draft),
        refusal(world, closed),
        refusal(world, paused),
        refusal(world, earlier, who="ann"),
        refusal(world, world.study(id_parameter="id"), who="bo"),
        refusal(world, world.study(id_parameter="id", exclude=[earlier.name]), who="ann"),
        refusal(world, world.study(reward="2", budget="1")),
        refusal(world, world.study(start_times=[timezone.now() - timedelta(hours=1)])),
    ]
    assert found == [
        *("not_open", "closed", "paused", "took_part"),
        *("blocked", "excluded", "budget", "too_late"),
    ]


def test_someone_unmatched_stays_eligible_but_not_for_ever(world):
    study = world.study(lobby_seconds=3)
    for _ in range(3):
        person = world.arrive(study, who="patient")
        world.wait(4)
        assert person.visit.outcome == "unmatched"
    assert refusal(world, study, who="patient") == "tries"


def test_someone_who_has_finished_finds_their_code_again(world):
    study = world.study(id_parameter="id", min_turns=1)
    people = [world.arrive(study, who=name) for name in ("ann", "bo")]
    people[0].send("leave")
    assert b'id="code"' in knock(link(study, "?id=ann"), client_of(people[0])).content
    assert refusal_of(knock(link(study, "?id=ann"))) == "took_part"


def test_start_times_bring_people_together(world):
    start = timezone.now() + timedelta(minutes=11)
    study = world.study(start_times=[start])
    early = Client().get(link(study))
    assert refusal_of(early) == "too_early" and b'id="countdown"' in early.content
    world.clock.shift(timedelta(minutes=10))
    people = [world.arrive(study), world.arrive(study)]
    assert people[0].state["starts"] == round(start.timestamp() * 1000)
    world.wait(48)
    assert not people[0].state["asked"]
    world.wait(16)
    for person in people:
        person.send("ready")
    assert people[0].state["step"] == "dialogue"


def test_a_crowded_server_asks_newcomers_to_wait_and_lets_the_others_back(world):
    study = world.study()
    link, inside = f"/s/{study.code}/", Client()
    knock(link, inside)

    def crowded(client):
        request = RequestFactory().get(link)
        request.scope, request.COOKIES = (
            {"crowded": True},
            {k: v.value for k, v in client.cookies.items()},
        )
        return views.enter(request, study.code)

    assert refusal_of(crowded(Client())) == "crowded"
    assert crowded(inside).status_code == 302

import jsonschema
import pytest
from django.test import Client
from django.urls import reverse

from inference.formats import jsonl
from tests.data.made import bring, dialogue, lines, take, written
from wizard_app.crowd.models import Visit
from wizard_app.studies.models import Action
from wizardlab.api import tokens
from wizardlab.api.models import Token


def with_token(secret):
    return Client(headers={"authorization": f"Bearer {secret}"})


@pytest.fixture
def api(sample, admin_user):
    return with_token(tokens.issue(admin_user, "tests"))


def test_the_pages_hold_what_an_export_holds_even_as_the_study_grows(api, imported, tmp_path):
    expected, url = lines(take(imported, tmp_path)[0]), reverse("api:dialogues", args=[imported.pk])
    imported.dialogues.update(started_at=expected[0]["started_at"])  # Ties must not lose any.
    expected, page = lines(take(imported, tmp_path)[0]), api.get(url).json()
    bring(imported.name, written("jsonl", [dialogue(-1)], tmp_path))
    found = page["items"]
    while page["next"]:
        page = api.get(url, {"after": page["next"], "limit": 7}).json()
        found += page["items"]
    assert found == expected
    jsonschema.validate(found[0], jsonl.schema())
    assert api.get(f"{url}/d40").json() == expected[40]

    filters = {"system": ["robot", "none"], "min_rating": 5}
    assert [one["id"] for one in api.get(url, filters).json()["items"]] == [
        "d-1",
        "d9",
        "d19",
        "d29",
        "d39",
    ]
    counts = api.get(reverse("api:study", args=[imported.pk]), filters).json()
    assert (counts["dialogues"], counts["left_out"]["of other systems"]) == (5, 21)
    assert api.get(url, {"after": "nonsense"}).status_code == 400
    for wrong in ({"limit": 0}, {"since": "soon"}, {"min_rating": "nan"}):
        assert api.get(url, wrong).status_code == 422
    assert api.get(f"{url}/d99").status_code == 404
    assert {call(url).status_code for call in (api.post, api.put, api.delete)} == {405}


def test_text_is_masked_unless_asked_for_and_that_is_logged(api, world):
    apprentice, _ = world.pair(turn_of="apprentice")
    apprentice.say("Write to ann@lab.example")
    Visit.objects.update(answers={"remarks": "ann@lab.example"})
    study = apprentice.visit.study
    listed, people = (
        reverse(f"api:{name}", args=[study.pk]) for name in ("dialogues", "participants")
    )
    for url in (listed, f"{listed}/{apprentice.dialogue['id']}", people):
        text = api.get(url).text
        assert "[email]" in text and "ann@" not in text and str(apprentice.id) not in text
        assert "ann@" in api.get(url, {"unmasked": True}).text
    assert Action.objects.filter(study=study, by="admin", what__endswith="(unmasked)").count() == 3

    first = api.get(people, {"limit": 1}).json()
    second = api.get(people, {"limit": 1, "after": first["next"]}).json()
    assert (
        first["items"] + second["items"] == api.get(people).json()["items"] and not second["next"]
    )
    study.dialogues.update(erased=True)
    assert api.get(listed).json()["items"] == []
    assert api.get(f"{listed}/{apprentice.dialogue['id']}").status_code == 404


def test_a_token_reads_what_its_user_may_until_it_is_revoked(imported, client, django_user_model):
    user, other = (django_user_model.objects.create_user(name) for name in ("ada", "bo"))
    client.force_login(user)
    secret = client.post(reverse("tokens"), {"name": "<b>notebook"}).context["secret"]
    assert secret not in client.get(reverse("tokens")).text + str(Token.objects.values().get())
    api, studies = with_token(secret), reverse("api:studies")
    urls = [
        reverse(f"api:{name}", args=[imported.pk])
        for name in ("study", "dialogues", "participants")
    ]
    urls.append(f"{urls[1]}/d1")

    def answers(caller):
        return {caller.get(url).status_code for url in urls}

    assert (api.get(studies).json(), answers(api)) == ([], {404})
    imported.researchers.add(user)
    assert (api.get(studies).json()[0]["name"], answers(api)) == (imported.name, {200})
    assert answers(client) == answers(Client()) == answers(with_token("wzl_wrong")) == {401}
    django_user_model.objects.update(is_active=False)
    assert answers(api) == {401}
    django_user_model.objects.update(is_active=True)

    revoke = {"revoke": Token.objects.get().pk}
    for member, status in ((other, 200), (user, 401)):
        client.force_login(member)
        client.post(reverse("tokens"), revoke)
        assert answers(api) == {status}


def test_the_description_is_open_and_covers_every_operation(client):
    description = client.get(reverse("api:openapi-json")).json()
    assert [list(methods) for methods in description["paths"].values()] == [["get"]] * 5
    listing = description["paths"]["/api/v1/studies/{study_id}/dialogues"]["get"]
    assert {"released", "after", "unmasked"} <= {one["name"] for one in listing["parameters"]}
    assert "panel" in description["components"]["schemas"]["Turn"]["properties"]

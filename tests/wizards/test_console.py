import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from wizard_app.chat.models import Turn
from wizard_app.studies import wizards
from wizardlab.exchange import reading

HOSTED = {"name": "hosted", "kind": "endpoint", "model": "m", "url": "http://localhost:8000/v1"}


def register(client, query="", **fields):
    return client.post(reverse("new-wizard") + query, HOSTED | fields)


def test_a_taken_name_is_replaced_only_through_change(admin_client):
    assert register(admin_client, more="[parameters]\ntop_p = 0.5").status_code == 302
    assert "already a Wizard" in register(admin_client, model="other").text
    form = admin_client.get(reverse("new-wizard"), {"like": "hosted"}).context["form"]
    register(admin_client, "?like=hosted", **form.initial | {"model": "other"})
    latest = wizards.named("hosted")
    assert latest.revision == 2
    assert latest.settings == {"model": "other", "url": HOSTED["url"], "parameters": {"top_p": 0.5}}


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "tests.wizards.stand_ins:Echo", "model": "", "url": ""},
        {"more": 'kind = "tests.wizards.stand_ins:Echo"'},
        {"more": 'key_env = "DATABASE_URL"'},
        {"kind": "huggingface", "url": "", "more": "trust_remote_code = true"},
        {"more": "not toml"},
    ],
)
def test_the_form_refuses_code_and_variables(admin_client, fields):
    assert register(admin_client, **fields).context["form"].errors
    assert "hosted" not in wizards.names()


def test_a_researcher_sees_the_list_and_cannot_register(client, db):
    client.force_login(User.objects.create(username="researcher", is_staff=True))
    assert "extractive" in client.get(reverse("wizards")).text
    assert register(client).status_code == 403


def test_a_playground_is_only_for_the_browser_that_opened_it(world, admin_client, admin_user):
    admin_client.get(reverse("wizards"))
    url = admin_client.post(reverse("playground-start"), {"wizard": "extractive"}).url
    version = admin_client.get(f"{url}picks/").context["version"]
    assert admin_client.get(f"{url}picks/", {"since": version}).status_code == 204
    other = Client()
    other.force_login(admin_user)
    assert {other.get(url).status_code, other.get(f"{url}picks/").status_code} == {404}


@pytest.mark.spawns
def test_an_endpoints_turn_is_stored_with_its_settings_and_without_its_key(
    world, admin_client, server, monkeypatch
):
    monkeypatch.setenv(f"WIZARDLAB_KEY_127_0_0_1_{server.server_port}", "sk-never-to-be-seen")
    register(admin_client, url=server.url)
    study = world.study(wizard="hosted")
    apprentice = world.arrive(study)
    apprentice.choose()
    world.talk([apprentice], 1)
    extra = Turn.objects.last().extra
    assert (extra["model"], extra["settings"]["picker"]) == ("mock-2027-01", "words")
    assert server.seen[0]["headers"]["Authorization"] == "Bearer sk-never-to-be-seen"
    assert "sk-never" not in repr(list(reading.dialogues(study.dialogues.all())))

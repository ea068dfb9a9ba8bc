"""Every URL, as each kind of visitor. A new route fails here until it is listed."""

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from tests.support.clients import client_of
from wizard_app.chat.models import Seat
from wizard_app.crowd.models import Payment
from wizard_app.jobs.models import Job
from wizard_app.studies.models import Action

ANYONE = ["health", "enter", "sign-in", "sign-in-link", "api:openapi-json", "api:api-root"]
OWNER = ["visit"]
STAFF = [
    *("home", "sign-out", "password", "demo", "demo-both", "studies", "corpora", "try-panel"),
    *("wizards", "playground-start", "playground", "playground-picks", "tokens"),
    "playground-template",
]
GIVEN = [  # For the researchers who were given the study.
    *("study", "study-toml", "study-preview", "study-consent", "study-ethics", "study-plan"),
    *("study-report", "study-report-file", "study-dialogues", "study-export", "dialogue"),
    *("study-plots", "job", "job-file"),
]
ADMIN = [
    *("new-study", "study-state", "study-settings", "study-clone", "study-claim", "study-monitor"),
    *("study-review", "study-money", "study-pay", "study-bonuses", "study-prolific"),
    *("study-people", "study-people-change", "watch", "step-in", "verdict", "payment"),
    *("participant", "upload-corpus", "staff", "staff-change", "new-wizard"),
]
BY_TOKEN = [
    *("metrics", "api:studies", "api:study", "api:dialogues", "api:dialogue", "api:participants"),
]


def routes(patterns=None, outer=(), space=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        parameters = (*outer, *pattern.pattern.converters)
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else space
            yield from routes(pattern.url_patterns, parameters, inner)
        else:
            yield f"{space}{pattern.name}", parameters


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


class Scene:
    def __init__(self, world):
        systems = [{"name": name, "wizard": "extractive"} for name in "ab"]
        self.study = study = world.study(systems=systems, reward="1", min_turns=1, name="Hidden")
        owner = world.arrive(study)
        world.complete([owner])[0].submit(stop="")
        self.owner, self.other = client_of(owner), client_of(world.arrive(study))
        self.given, self.outsider = (User.objects.create_user(name) for name in ("in", "out"))
        study.researchers.add(self.given)
        job = Job.objects.create(study=study, by="in", state="done", deadline=study.created_at)
        job.outputs.mkdir(parents=True)
        (job.outputs / "report.html").write_text("An export")
        values = {
            **{"code": study.code, "study_id": study.pk, "visit_id": owner.id, "token": "unknown"},
            **{"dialogue_id": owner.dialogue["id"], "seat_id": Seat.objects.first().pk},
            **{"payment_id": Payment.objects.get().pk, "job_id": job.pk, "name": "report.html"},
            **{"participant_id": owner.visit.participant_id, "cohort": "real", "batch": "file-1"},
        }
        self.urls = {
            name: reverse(name, kwargs={one: values.get(one, 1) for one in parameters})
            for name, parameters in routes()
        }

    def statuses(self, client, name):
        answers = client.get(self.urls[name]), client.post(self.urls[name])
        for answer in answers:
            assert "default-src 'none'" in answer["Content-Security-Policy"], name
        to_sign_in = (one.get("Location", "").startswith("/sign-in/?") for one in answers)
        return {
            401 if out else one.status_code for one, out in zip(answers, to_sign_in, strict=True)
        }


@pytest.fixture
def scene(world):
    return Scene(world)


def test_every_route_is_listed():
    listed = [*ANYONE, *OWNER, *STAFF, *GIVEN, *ADMIN, *BY_TOKEN]
    assert sorted(name for name, _ in routes()) == sorted(listed)


def test_strangers_and_other_participants_are_kept_out(scene):
    assert scene.owner.get(scene.urls["visit"]).status_code == 200
    for client in (Client(), scene.other):
        assert all(max(scene.statuses(client, name)) < 500 for name in ANYONE)
        assert scene.statuses(client, "visit") == {404}
        for name in (*STAFF, *GIVEN, *ADMIN, *BY_TOKEN):
            assert scene.statuses(client, name) <= {401, 405}, name


def test_a_researcher_from_another_study_learns_nothing_of_this_one(scene):
    client = signed_in(scene.outsider)
    for name in (*OWNER, *GIVEN, *ADMIN, *BY_TOKEN):
        assert scene.statuses(client, name) <= {401, 403, 404, 405}, name
    for name in STAFF:
        assert b"Hidden" not in client.get(scene.urls[name]).content, name


def test_a_researcher_reads_the_study_that_they_were_given_and_changes_nothing(scene):
    client = signed_in(scene.given)
    for name in ADMIN:
        assert scene.statuses(client, name) == {403}, name
    assert not Action.objects.exists()
    for name in GIVEN:
        assert client.get(scene.urls[name]).status_code in (200, 405), name


def test_no_page_breaks_for_an_admin_who_sends_an_empty_form(scene, admin_user):
    client = signed_in(admin_user)
    for name in (*GIVEN, *ADMIN, *(name for name in STAFF if name != "sign-out")):
        assert 401 not in (found := scene.statuses(client, name)) and max(found) < 500, name


def test_no_form_is_taken_without_its_token(scene, admin_user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin_user)
    forms = [url for name, url in scene.urls.items() if name not in BY_TOKEN]
    assert {client.post(url).status_code for url in forms} == {403}

"""Participants and staff on Django's test client."""

import random
import uuid

from django.test import Client

from wizard_app.crowd import identity
from wizard_app.crowd.models import Visit
from wizardlab.simulator import lines
from wizardlab.simulator.browser import Page


def page_of(response):
    return Page("", response.status_code, response.content.decode())


def refusal_of(response):
    found = page_of(response).root.find(".//*[@data-refusal]")
    return None if found is None else found.get("data-refusal")


def knock(link, client=None, **changes):
    """Open a study's link and agree, if it asks. Returns the last response."""
    client = client or Client()
    response = client.get(link, follow=True)
    if b'name="version"' not in response.content:
        return response
    form = lines.fill_in(page_of(response), random) | changes
    return client.post(link, {k: v for k, v in form.items() if v is not None}, follow=True)


def client_of(person):
    client = Client()
    client.cookies[identity.COOKIE] = secret = uuid.uuid4().hex
    person.browser = identity.hashed(secret)
    Visit.objects.filter(pk=person.id).update(browser=person.browser)
    return client

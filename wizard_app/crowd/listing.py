"""A study's listing on Prolific. Each step can be repeated after a lost reply."""

from django.utils import translation

from inference.errors import InputError
from wizard_app.crowd import consent, prolific, recruiters
from wizard_app.studies import audit
from wizard_app.studies.models import Study


def _client(study: Study, *, listed: bool = True) -> prolific.Client:
    if study.config.recruiter != "prolific":
        raise InputError(f'{study.name!r} does not have `recruiter = "prolific"`.')
    if listed and not study.recruiter_study:
        raise InputError("Create the draft on Prolific first.")
    return prolific.Client()


def create(study: Study, *, places: int, site_url: str, by: object) -> None:
    """A draft, which costs nothing. Audience filters can be added on Prolific's own pages."""
    client, config = _client(study, listed=False), study.config
    if study.recruiter_study:
        raise InputError("This study has a listing on Prolific already.")
    if study.opened_at is None:
        raise InputError("Open the study first, which fixes its reward.")
    _check_budget(study, places)
    label = f"wizardlab {study.code} {study.name}"
    with translation.override(config.language):
        description = consent.form_of(study).text.partition("\n\n")[0]
    fields = {
        "name": config.title or study.name,
        "internal_name": label,
        "description": description,
        "external_study_url": recruiters.link(study, site_url),
        "prolific_id_option": "url_parameters",
        "total_available_places": places,
        "estimated_completion_time": config.minutes,
        "reward": int(config.reward * 100),
        "filters": [],
        "completion_codes": [
            {
                "code": recruiters.full_code(study),
                "code_type": "COMPLETED",
                "actions": [{"action": "MANUALLY_REVIEW"}],
            },
            {
                "code": recruiters.code(study, "partial"),
                "code_type": "OTHER",
                "actions": [{"action": "REQUEST_RETURN", "return_reason": "Paid by bonus"}],
            },
        ],
    }
    earlier = next((one for one in client.studies() if one.get("internal_name") == label), None)
    study.recruiter_study = (earlier or client.create_study(fields))["id"]
    study.save(update_fields=["recruiter_study"])
    audit.record(by, study, f"Created a Prolific draft with {places} places")


def _check_budget(study: Study, places: int) -> None:
    config = study.config
    if config.budget is not None and places * config.reward > config.budget:
        raise InputError(f"{places} places cost more than the budget of {config.budget}.")


def publish(study: Study, *, by: object) -> None:
    client = _client(study)
    if study.state != Study.State.OPEN:
        raise InputError("Open the study before you publish it.")
    listing = client.study(study.recruiter_study)
    if listing.get("currency_code") not in (None, study.config.currency):
        raise InputError(f"The Prolific workspace pays in {listing['currency_code']}.")
    if listing["reward"] != study.config.reward * 100:
        raise InputError("The reward on Prolific differs from the study's. Set it back there.")
    if action := {"UNPUBLISHED": "PUBLISH", "PAUSED": "START"}.get(listing["status"]):
        audit.record(by, study, "Published on Prolific")
        client.transition_study(study.recruiter_study, action)


def pause(study: Study, *, by: object) -> None:
    client = _client(study)
    if client.study(study.recruiter_study)["status"] == "ACTIVE":
        client.transition_study(study.recruiter_study, "PAUSE")
        audit.record(by, study, "Paused on Prolific")


def set_places(study: Study, *, places: int, by: object) -> None:
    """The total, and not an increase, so that a double click adds nothing."""
    _check_budget(study, places)
    _client(study).set_places(study.recruiter_study, places)
    audit.record(by, study, f"Set the places on Prolific to {places}")

"""Personal invitations, and named groups of participants."""

import secrets
from collections.abc import Sequence

from django.db import transaction

from inference.errors import InputError
from wizard_app.crowd import recruiters
from wizard_app.crowd.models import Cohort, Participant
from wizard_app.studies.models import Study

Source = Participant.Source


@transaction.atomic
def enrol(study: Study, names: Sequence[str], group: str, *, invite: bool) -> list[Participant]:
    """Invite people under names of the researcher's choosing, or group recruiter ids."""
    source = Source.INVITE if invite else recruiters.source_of(study)
    if source == Source.BROWSER:
        raise InputError("This study's link carries no ids. Use invitations.")
    if len(group) > 80:
        raise InputError("A group's name has at most 80 characters.")
    people = []
    for name in names:
        if not recruiters.VALID_ID.fullmatch(name.replace(" ", "_") if invite else name):
            raise InputError(f"{name!r} may hold only letters, digits and . @ + - _")
        person, _ = study.participants.get_or_create(
            cohort=Cohort.REAL,
            source=source,
            recruiter_id=name,
            defaults={"invite": secrets.token_hex(12) if invite else None},
        )
        person.group = group or person.group
        person.save(update_fields=["group"])
        people.append(person)
    return people

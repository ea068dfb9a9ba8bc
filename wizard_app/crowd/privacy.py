"""Erasing a participant, and destroying a study's recruiter ids. The ledger stays whole."""

from django.db import transaction
from django.db.models import Q, QuerySet

from inference.errors import InputError
from wizard_app.chat.models import Dialogue, Event, Flag, Retrieval, Turn
from wizard_app.crowd.models import ACTIVE, Cohort, Participant, Payment, Visit
from wizard_app.jobs import running
from wizard_app.studies import audit
from wizard_app.studies.models import Study

ERASED = "[erased]"


def find(who: str) -> list[Participant]:
    """By a pseudonym, or by a recruiter's id in every study."""
    return list(Participant.objects.filter(Q(pseudonym=who) | Q(recruiter_id=who)))


def _forget_ids(people: QuerySet[Participant]) -> None:
    visits = Visit.objects.filter(participant__in=people)
    if visits.filter(step__in=ACTIVE).exists():
        raise InputError("Someone concerned is still in the study. Wait until they have finished.")
    settled = (Payment.State.PAID, Payment.State.WITHHELD)
    if Payment.objects.filter(visit__in=visits, visit__cohort=Cohort.REAL).exclude(
        state__in=settled
    ):
        raise InputError("Money is still owed, and cannot be paid without the id. Pay it first.")
    visits.update(submission="", browser="")
    people.update(recruiter_id=None, invite=None)


@transaction.atomic
def erase(person: Participant, *, by: object) -> None:
    """Their dialogues leave every later export. Their partners' own words stay stored."""
    same = Participant.objects.filter(pk=person.pk)
    _forget_ids(same)
    same.update(erased=True, group="")
    for visit in person.visits.all():
        visit.assignments.all().delete()
    person.visits.update(answers={}, may_release=False)
    theirs = Dialogue.objects.filter(pk__in=person.visits.values("seats__dialogue"))
    theirs.update(erased=True, pending={"broken_off": True})
    Turn.objects.filter(seat__visit__participant=person).update(text=ERASED, timings={}, extra={})
    # These repeat what was typed.
    Retrieval.objects.filter(dialogue__in=theirs).update(query="")
    Event.objects.filter(dialogue__in=theirs).update(data={})
    Flag.objects.filter(seat__dialogue__in=theirs).update(evidence="")
    for job in person.study.jobs.exclude(state__in=running.UNFINISHED):  # Finished exports.
        running.remove(job)
    audit.record(by, person.study, f"Erased {person}")


@transaction.atomic
def destroy_ids(study: Study, *, by: object) -> None:
    if study.state != Study.State.CLOSED:
        raise InputError("Close the study first.")
    _forget_ids(study.participants.all())
    Study.objects.filter(pk=study.pk).update(ids_destroyed=True)
    audit.record(by, study, "Destroyed the recruiter ids")

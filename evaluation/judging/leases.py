"""Handing out items. One that is not rated in time goes to someone else."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from evaluation.measures import OF_THE_WIZARD
from evaluation.models import Assignment, Item, Rating
from evaluation.plans import JudgingPlan
from evaluation.ratings import Plain
from wizard_app.crowd import path, visits
from wizard_app.crowd.models import Cohort, Outcome, Step, Visit
from wizard_app.database import after, transition
from wizard_app.evaluating import Measure
from wizard_app.refusals import Refused
from wizard_app.studies.models import Study

LEASE_SECONDS = 600
SIDES = (1, 0, 2)  # The first, a tie, the second.


def plan_of(study: Study) -> JudgingPlan:
    return JudgingPlan.model_validate(study.round.plan)


def _wanting(study: Study, cohort: str) -> QuerySet[Item]:
    """Items with room for another rater, the least rated first."""
    holds = Q(assignments__lease=None) | Q(assignments__lease__gt=timezone.now())
    taken = Count("assignments", filter=holds & Q(assignments__visit__cohort=cohort))
    items = study.items.filter(dialogue__erased=False).exclude(other__erased=True)
    wanted = plan_of(study).ratings_per_item
    return items.annotate(taken=taken).filter(taken__lt=wanted).order_by("taken", "pk")


def _next_item(visit: Visit) -> Item | None:
    person = visit.participant
    had = Assignment.objects.filter(visit__participant=person).exclude(item=None)
    if had.filter(lease=None).count() >= plan_of(visit.study).items_per_person:
        return None
    items = _wanting(visit.study, visit.cohort).exclude(pk__in=had.values("item"))
    if person.recruiter_id:  # Nobody rates a dialogue that they were in.
        same = {
            "participant__source": person.source,
            "participant__recruiter_id": person.recruiter_id,
        }
        own = Visit.objects.filter(**same).exclude(seats=None).values("seats__dialogue")
        items = items.exclude(dialogue__in=own).exclude(other__in=own)
    return items.first()


class Judging(Plain):
    def check_arrival(self, study: Study, cohort: str) -> None:
        if not _wanting(study, cohort).exists():
            raise Refused("full", _("There is nothing to rate now."))

    def wants_more(self, visit: Visit) -> bool:
        return _next_item(visit) is not None

    def measures(self, study: Study) -> Sequence[Measure]:
        plan = plan_of(study)
        asked = [
            replace(one, question=OF_THE_WIZARD[one.name]) if one.name in plan.measures else one
            for one in plan.asked
        ]
        return [replace(one, scale=SIDES) for one in asked] if plan.unit == "pair" else asked

    def finished(self, visit: Visit) -> None:
        visit.assignments.filter(lease__gt=timezone.now()).update(lease=timezone.now())


JUDGING = Judging()


@transition
def current(*, visit_id: UUID) -> Assignment | None:
    """The item that the visit holds, or a new one. With none to give, the visit winds up."""
    visit = visits.get(visit_id)
    Study.objects.select_for_update(no_key=True).only("pk").get(pk=visit.study_id)
    if visit.step != Step.JUDGING:
        return None
    if held := visit.assignments.exclude(lease=None).first():
        return held
    if not (item := _next_item(visit)) or (visit.results and not path.may_go_on(visit)):
        path.wind_up(visit, None if visit.results else Outcome.UNMATCHED)
        return None
    visits.move(visit, Step.JUDGING)
    swapped = item.other_id is not None and random.random() < 0.5
    return visit.assignments.create(item=item, swapped=swapped, lease=after(LEASE_SECONDS))


@transition
def submit(*, visit_id: UUID, posted: Mapping[str, object]) -> None:
    """A rating that comes after its lease has run out is kept and paid all the same."""
    visit = visits.get(visit_id)
    held = visit.assignments.exclude(lease=None).first()
    if visit.step != Step.JUDGING or not held or str(held.pk) != posted.get("assignment"):
        return
    if "stop" in posted:
        path.wind_up(visit)
        return
    assert held.item
    ratings = []
    for measure in JUDGING.measures(visit.study):
        scores = {str(score): score for score in measure.scale}
        if (score := scores.get(str(posted.get(f"score-{measure.name}")))) is None:
            raise Refused("scores", _("Please answer every question."))
        score = 3 - score if held.swapped and score else score
        ratings.append(
            Rating(assignment=held, turn=held.item.turn, measure=measure.name, score=score)
        )
    visits.change(visit, results=[*visit.results, Outcome.COMPLETED])
    Rating.objects.bulk_create(ratings)
    held.lease = None
    held.save(update_fields=["lease"])
    if visit.cohort == Cohort.REAL:  # Only then do they go with the dialogues' own exports.
        held.dialogues.add(*filter(None, [held.item.dialogue, held.item.other]))

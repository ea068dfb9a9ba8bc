"""Where a cohort stands in a round: which systems are still active, and when it is over."""

from evaluation.models import Rating, Standing, System
from evaluation.plans import LivePlan
from evaluation.statistics.stopping import Status, decide
from wizard_app.crowd.models import Cohort, Visit
from wizard_app.studies import audit, lifecycle
from wizard_app.studies.models import Study


def plan_of(study: Study) -> LivePlan:
    return LivePlan.model_validate(study.round.plan)


def of(study: Study, cohort: str, *, lock: bool = False) -> Standing:
    rows = Standing.objects.select_for_update() if lock else Standing.objects.all()
    if lock:
        return rows.get_or_create(study=study, cohort=cohort)[0]
    return rows.filter(study=study, cohort=cohort).first() or Standing(study=study, cohort=cohort)


def active(study: Study, standing: Standing) -> list[System]:
    systems = study.systems.select_related("wizard")
    return [system for place, system in enumerate(systems) if place not in standing.retired]


def status(study: Study, standing: Standing) -> Status:
    plan = plan_of(study)
    scores = {
        (rater, system): score
        for rater, system, score in Rating.objects.filter(
            measure=plan.primary_name,
            assignment__visit__study=study,
            assignment__visit__cohort=standing.cohort,
        ).values_list("assignment__visit__participant__pseudonym", "assignment__system", "score")
    }
    systems = list(study.systems.values_list("pk", flat=True))
    table = [[scores.get((rater, system)) for system in systems] for rater in standing.raters]
    return decide(plan.design, table)


def count(visit: Visit) -> None:
    """Add a rater who has finished, and take a look if one is due."""
    study = visit.study
    standing = of(study, visit.cohort, lock=True)
    if standing.over or not Rating.objects.filter(assignment__visit=visit).exists():
        return
    standing.raters.append(visit.participant.pseudonym)
    now = status(study, standing)
    standing.retired = [place for place in range(study.systems.count()) if place not in now.active]
    standing.over = now.over
    standing.save()
    if now.over and visit.cohort == Cohort.REAL:
        lifecycle.close_study(study)
        audit.record("(stopping rule)", study, f"Closed the round at look {now.look}")

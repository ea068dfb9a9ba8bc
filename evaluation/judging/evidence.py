"""Third parties' ratings, as the report takes them."""

from typing import Literal

from django.utils import translation

from evaluation import models
from evaluation.judging import leases
from evaluation.report.evidence import Evidence, Protocol
from evaluation.statistics.preferences import Comparison
from evaluation.statistics.ratings import Rating
from wizard_app.crowd.models import Cohort
from wizard_app.studies.models import Study

WINNERS: tuple[Literal["tie", "a", "b"], ...] = ("tie", "a", "b")


def of_judging(study: Study, cohort: str) -> Evidence:
    plan = leases.plan_of(study)
    ratings, comparisons = [], []
    rows = models.Rating.objects.filter(
        assignment__item__study=study, assignment__visit__cohort=cohort
    )
    for rater, key, turn, one, two, measure, score in rows.values_list(
        "assignment__visit__participant__pseudonym",
        "assignment__item__dialogue",
        "turn__number",
        "assignment__item__system",
        "assignment__item__other_system",
        "measure",
        "score",
    ):
        if two:
            comparisons.append(Comparison(rater, measure, one, two, WINNERS[score]))
        else:
            place = "" if turn is None else str(turn)
            ratings.append(Rating(str(key), one, rater, measure, score, place))
    with translation.override(study.config.language):
        questions = {one.name: str(one.question) for one in leases.JUDGING.measures(study)}
    how = f"Third parties rated stored dialogues, one {plan.unit} at a time, blind to the system."
    return Evidence(
        title=study.name,
        ratings=ratings,
        comparisons=comparisons,
        primary=plan.primary_name if ratings else None,
        running=study.state != Study.State.CLOSED,
        simulated=cohort == Cohort.SIMULATED,
        protocol=Protocol(questions=questions, sentences=[how]),
    )

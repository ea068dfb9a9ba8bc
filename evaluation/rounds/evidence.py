"""A round's rows, as the report takes them."""

import json
from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Count, Q, QuerySet
from django.utils import translation

from evaluation import models
from evaluation.report.evidence import Assigned, Evidence, Protocol
from evaluation.rounds import standing
from evaluation.statistics.analysis import Trial
from evaluation.statistics.ratings import Rating
from inference.text import f1, unigrams
from wizard_app.chat.models import Dialogue, Ending, Event, Flag, Seat, State, Turn
from wizard_app.crowd.models import Cohort, Role, Step
from wizard_app.studies.models import Study

TOPIC_SENTENCES = 10


def wiki_f1(replies: list[str], sentences: list[str]) -> float:
    """Unigram F1 of a dialogue's replies, pooled, against the start of the topic's article."""
    return f1(" ".join(replies), " ".join(sentences[:TOPIC_SENTENCES]))


def of_round(study: Study, cohort: str) -> Evidence:
    plan, config, now = standing.plan_of(study), study.config, standing.of(study, cohort)
    assignments = models.Assignment.objects.filter(system__study=study, visit__cohort=cohort)
    ratings = models.Rating.objects.filter(assignment__in=assignments).values_list(
        "assignment__dialogues",
        "assignment__system__name",
        "assignment__visit__participant__pseudonym",
        "measure",
        "score",
    )
    systems = list(study.systems.select_related("wizard"))
    with translation.override(config.language):
        questions = {measure.name: str(measure.question) for measure in plan.asked}
    unseen = study.topics.filter(unseen=True).count()
    pay = f"Raters earned {config.reward} {config.currency} a dialogue." if config.reward else ""
    return Evidence(
        title=study.name,
        ratings=[Rating(str(d), system, rater, m, score) for d, system, rater, m, score in ratings],
        primary=plan.primary_name,
        trial=Trial(plan.design, tuple(system.name for system in systems), tuple(now.raters)),
        running=study.state != Study.State.CLOSED and not now.over,
        simulated=cohort == Cohort.SIMULATED,
        protocol=Protocol(
            systems={system.name: _describe(system) for system in systems},
            questions=questions,
            corpus=str(study.corpus),
            seen_topics=study.topics.count() - unseen,
            unseen_topics=unseen,
            paced=config.pace_models,
            sentences=[
                f"A dialogue had at least {config.min_turns} turns each, of at most "
                f"{config.max_characters} characters.",
                pay or "Raters were unpaid.",
            ],
        ),
        assigned=list(_assigned(study, cohort, assignments, split=bool(unseen))),
    )


def _describe(system: models.System) -> str:
    if not (model := system.wizard):
        return "people"
    settings = f", {json.dumps(model.settings, ensure_ascii=False)}" if model.settings else ""
    return f"{model.kind}, revision {model.revision}{settings}"


def _assigned(
    study: Study, cohort: str, assignments: QuerySet[models.Assignment], *, split: bool
) -> Iterator[Assigned]:
    dialogues = Dialogue.objects.filter(study=study, cohort=cohort, state=State.ENDED)
    failures = Count("events", filter=Q(events__kind=Event.Kind.FAILURE))
    ended = dialogues.select_related("topic_passage").annotate(retries=failures).in_bulk()
    seats = Seat.objects.filter(dialogue__in=dialogues, role=Role.WIZARD)
    people = dict(seats.values_list("dialogue", "visit__participant__pseudonym"))
    replies, flags = defaultdict(list), defaultdict(list)
    for key, text in Turn.objects.filter(seat__in=seats).values_list("dialogue", "text"):
        replies[key].append(text)
    on_turns = Flag.objects.filter(seat__in=seats).exclude(turn=None)
    for key, kind in on_turns.values_list("seat__dialogue", "kind"):
        flags[key].append(kind)
    unseen = set(study.topics.filter(unseen=True).values_list("title", flat=True))

    for system, rater, step, key, guess in assignments.values_list(
        "system__name", "visit__participant__pseudonym", "visit__step", "dialogues", "guess"
    ):
        if key is None and step == Step.DONE:
            yield Assigned(system, rater)
        elif row := ended.get(key):
            article = row.topic_passage if replies[key] and not row.erased else None
            yield Assigned(
                system,
                rater,
                str(key),
                completed=row.ending == Ending.COMPLETED,
                wizard=people.get(key) or "",
                seen=row.topic not in unseen if split else None,
                retries=row.retries,
                flags=tuple(flags[key]),
                reply_words=tuple(len(unigrams(text)) for text in replies[key] if article),
                wiki_f1=wiki_f1(replies[key], article.sentences) if article else None,
                guess="person" if guess == "person" else "model" if guess else None,
            )

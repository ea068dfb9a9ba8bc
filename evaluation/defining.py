"""Creating, changing and opening a study of any kind, from its settings as one table."""

import copy
from collections.abc import Callable
from typing import Any

from django.db import transaction

from evaluation.judging import items
from evaluation.models import Round
from evaluation.plans import JudgingPlan, LivePlan
from evaluation.rounds import launching
from inference.errors import InputError
from inference.settings import check
from wizard_app.studies import config, corpora, lifecycle, wizards
from wizard_app.studies.config import HUMAN, StudyConfig
from wizard_app.studies.models import Study

Values = dict[str, Any]
Plan = LivePlan | JudgingPlan
Kind = Study.Kind
WIZARDS = "wizards"  # The default group of a round's people.


def _split(values: Values) -> tuple[Kind, StudyConfig, Plan | None]:
    if "systems" not in values and "rate" not in values:
        return Kind.STUDY, config.parse(values), None
    model: type[Plan] = LivePlan if "systems" in values else JudgingPlan
    # A misspelt setting goes to the side that has one like it, which names that one.
    own = {k: v for k, v in values.items() if config.nearest(k, model, StudyConfig) is model}
    rest = {key: value for key, value in values.items() if key not in own}
    plan = check(model, own)
    fixed: Values = {"wizard": HUMAN, "fallback_wizard": None}
    if isinstance(plan, LivePlan):
        fixed |= {"blind": True, "dialogues_per_person": len(plan.systems)}
        if plan.has_people:
            people = {"wizard_group": WIZARDS, "wizard_hourly": "0", "pace_models": True}
            rest = people | {"lobby_seconds": 900} | rest
    for name, value in fixed.items():
        if rest.setdefault(name, value) != value:
            raise InputError(f"A round sets `{name}` itself.")
    return Kind.ROUND if model is LivePlan else Kind.JUDGING, config.parse(rest), plan


def plan_of(study: Study) -> Plan | None:
    if study.kind == Kind.STUDY:
        return None
    return (LivePlan if study.kind == Kind.ROUND else JudgingPlan).model_validate(study.round.plan)


def values_of(study: Study) -> Values:
    values = study.config.model_dump(mode="json", exclude_defaults=True)
    if plan := plan_of(study):
        for name in ("blind", "dialogues_per_person"):
            values.pop(name, None)
        if isinstance(plan, LivePlan) and plan.has_people:  # Its defaults are not a study's.
            values |= study.config.model_dump(include={"pace_models", "lobby_seconds"})
        values |= plan.model_dump(mode="json", exclude_defaults=True)
    return copy.deepcopy(values)


def create(values: Values) -> Study:
    kind, settings, plan = _split(values)
    if plan is None:
        return lifecycle.create(settings)
    corpora.latest(settings.corpus)  # The sample may have to be built, which takes a moment.
    with transaction.atomic():
        study = lifecycle.create(settings, kind=kind)
        _keep(study, plan)
    return study


def update(study: Study, values: Values) -> list[str]:
    kind, settings, plan = _split(values)
    if kind != study.kind:
        raise InputError("A study cannot change its kind. Create another.")
    replanned = plan != plan_of(study)
    if replanned and study.opened_at:
        raise InputError("The plan was frozen at launch. Clone the round to change it.")
    with transaction.atomic():
        changed = lifecycle.update(study, settings)
        if plan and replanned:
            _keep(study, plan)
    return [*changed, *["the plan"] * replanned]


def _keep(study: Study, plan: Plan) -> None:
    source = lifecycle.named(plan.rate) if isinstance(plan, JudgingPlan) else None
    study.round = Round(study=study, plan=plan.model_dump(mode="json"), source=source)
    study.round.save()
    study.systems.all().delete()
    for system in plan.systems if isinstance(plan, LivePlan) else ():
        model = None if system.wizard == HUMAN else wizards.named(system.wizard)
        study.systems.create(name=system.name, wizard=model)


def open_study(study: Study, progress: Callable[[str], None] = lambda text: None) -> None:
    """For a round, the first opening is its launch."""
    plan = plan_of(study)
    if study.standings.filter(cohort="real", over=True).exists():
        raise InputError("This round has reached its stop. More raters would not be counted.")
    if study.opened_at is None and isinstance(plan, LivePlan):
        launching.freeze(study, progress)
    elif study.opened_at is None and isinstance(plan, JudgingPlan):
        items.draw(study, plan)
    lifecycle.open_study(study)

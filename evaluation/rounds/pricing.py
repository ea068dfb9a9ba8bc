"""What a round is likely to cost, before it is launched."""

from dataclasses import dataclass
from decimal import Decimal
from typing import get_args

from evaluation.plans import LivePlan
from evaluation.rounds.assigning import BUSY_SHARE
from evaluation.statistics.design import Claim
from evaluation.statistics.planning import expect, smallest_tolerance
from wizard_app.studies.config import StudyConfig


@dataclass(frozen=True)
class Cost:
    dialogues: float
    raters: float
    wizard_hours: float
    money: float


@dataclass(frozen=True)
class Price:
    claim: str
    likely: Cost
    most: Cost
    fixed_design: int  # Dialogues, with independent raters and the same promise.
    detectable: float | None  # The smallest tolerance that the budget covers at worst.


def _cost(plan: LivePlan, config: StudyConfig, dialogues: float, raters: float) -> Cost:
    with_people = dialogues / len(plan.systems) * plan.has_people
    hours = with_people * config.minutes / 60 / BUSY_SHARE
    money = dialogues * float(config.reward) + hours * float(config.wizard_hourly or 0)
    return Cost(dialogues, raters, hours, money)


def prices(plan: LivePlan, config: StudyConfig, budget: Decimal | None) -> list[Price]:
    """For both claims. In an unpaid round, the budget counts dialogues."""
    each = _cost(plan, config, 1, 0).money or 1
    found = []
    for claim in get_args(Claim):
        design = plan.design.model_copy(update={"claim": claim})
        forecast = expect(design)
        found.append(
            Price(
                claim,
                _cost(plan, config, forecast.dialogues, forecast.raters),
                _cost(plan, config, forecast.most_dialogues, forecast.most_raters),
                forecast.fixed_design_dialogues,
                smallest_tolerance(design, int(float(budget) / each)) if budget else None,
            )
        )
    return found

"""The settings that a round has beyond a study's."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from evaluation.measures import Measured
from evaluation.statistics.design import Claim, Design
from inference.settings import Section
from wizard_app.studies.config import HUMAN
from wizard_app.studies.sections import Name

DESIGNED = {"claim", "tolerance", "alpha", "sd", "rater_share", "looks"}


class Contender(Section):
    name: Name
    wizard: Name


class LivePlan(Measured):
    systems: list[Contender] = Field(min_length=2, max_length=12)
    claim: Claim = "ranking"
    tolerance: float = 0.25
    alpha: float = 0.05
    sd: float = 1.29
    rater_share: float = 0.3
    looks: int = 10

    @field_validator("systems", mode="before")
    @classmethod
    def _a_wizard_names_its_system(cls, systems: Any) -> Any:
        if not isinstance(systems, list):
            return systems
        return [{"name": one, "wizard": one} if isinstance(one, str) else one for one in systems]

    @property
    def has_people(self) -> bool:
        return any(system.wizard == HUMAN for system in self.systems)

    @property
    def design(self) -> Design:
        return Design(systems=len(self.systems), **self.model_dump(include=DESIGNED))

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if len({system.name for system in self.systems}) < len(self.systems):
            raise ValueError("Two systems have the same name.")
        if sum(system.wizard == HUMAN for system in self.systems) > 1:
            raise ValueError("Only one system can be people.")
        _ = self.design
        return self


class JudgingPlan(Measured):
    rate: Name  # The study whose dialogues are rated.
    unit: Literal["dialogue", "turn", "pair"] = "dialogue"
    items: int = Field(1000, ge=1, le=100_000)
    ratings_per_item: int = Field(3, ge=1, le=100)
    items_per_person: int = Field(10, ge=1, le=1000)

"""What raters are asked: the five standard measures, and a researcher's own."""

from typing import Self

from django.utils.translation import gettext_lazy as _
from pydantic import Field, model_validator

from inference.settings import Section
from wizard_app.evaluating import Measure
from wizard_app.studies.sections import Name, Text

STANDARD = (
    Measure(
        "engagement",
        _("How much did you enjoy talking with your partner?"),
        _("Not at all"),
        _("Very much"),
    ),
    Measure(
        "fluency",
        _("How natural and well worded were your partner's messages?"),
        _("Hard to understand"),
        _("Completely natural"),
    ),
    Measure(
        "coherence",
        _("How well did your partner's replies follow from what had been said?"),
        _("Unrelated"),
        _("Always to the point"),
    ),
    Measure(
        "informativeness",
        _("How much did you learn from your partner?"),
        _("Nothing"),
        _("A great deal"),
    ),
    Measure(
        "proactivity",
        _("How much did your partner move the conversation forward with new points?"),
        _("Only reacted"),
        _("Often took the lead"),
    ),
)


# The same measures, for someone who reads a conversation and was not in it.
OF_THE_WIZARD = {
    "engagement": _("How enjoyable would it be to talk with the Wizard?"),
    "fluency": _("How natural and well worded is what the Wizard says?"),
    "coherence": _("How well does the Wizard follow from what had been said?"),
    "informativeness": _("How much would you learn from the Wizard?"),
    "proactivity": _("How much does the Wizard move the conversation forward with new points?"),
}
BY_NAME = {measure.name: measure for measure in STANDARD}


class OwnMeasure(Section):
    name: Name
    question: Text = Field(min_length=1)
    low: Text = Field(min_length=1)
    high: Text = Field(min_length=1)


class Measured(Section):
    """The part of a plan that names its measures."""

    measures: list[Name] = list(BY_NAME)
    own_measures: list[OwnMeasure] = Field([], max_length=20)
    primary: Name | None = None  # Left out, it is the first.

    @property
    def asked(self) -> list[Measure]:
        own = [Measure(one.name, one.question, one.low, one.high) for one in self.own_measures]
        return [*(BY_NAME[name] for name in self.measures), *own]

    @property
    def primary_name(self) -> str:
        return self.primary or self.asked[0].name

    @model_validator(mode="after")
    def _measures_are_known(self) -> Self:
        if odd := [name for name in self.measures if name not in BY_NAME]:
            raise ValueError(f"{odd[0]!r} is no standard measure. Put it in `own_measures`.")
        names = [measure.name for measure in self.asked]
        if not names or len(set(names)) < len(names):
            raise ValueError("There must be a measure, and each needs a name of its own.")
        if self.primary_name not in names:
            raise ValueError(f"`primary` must be one of: {', '.join(names)}.")
        return self

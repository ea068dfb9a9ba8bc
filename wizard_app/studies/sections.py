"""The parts that settings are made of."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints
from pydantic import model_validator as validator

from inference.settings import Section

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80, pattern=r"^\P{Cc}*$")
]
Text = Annotated[str, StringConstraints(max_length=20_000, pattern=r"^[^\x00]*$")]
Seconds = Annotated[int, Field(ge=1, le=86_400)]
Money = Annotated[Decimal, Field(ge=0, le=10**9, decimal_places=2)]


class Pay(Section):
    """What each outcome but `completed` earns. Left out, it is a share of the reward."""

    partner_left: Money | None = None
    our_fault: Money | None = None
    unmatched: Money | None = None
    connection_lost: Money | None = None
    screened_out: Money | None = None
    left: Money | None = None


class Question(Section):
    name: Name
    text: Annotated[Text, Field(min_length=1)]
    stage: Literal["screening", "opening", "closing"] = "closing"
    role: Literal["both", "apprentice", "wizard"] = "both"
    kind: Literal["choice", "scale", "text"] = "text"
    required: bool = True
    options: list[Text] = Field([], max_length=50)
    points: int = Field(5, ge=2, le=11)
    low: Text = ""
    high: Text = ""
    accept: list[Text | int] = []  # The answers that pass screening. Empty, all do.

    @property
    def choices(self) -> list[str]:
        return [str(n + 1) for n in range(self.points)] if self.kind == "scale" else self.options

    def passes(self, answer: str) -> bool:
        accepted = {str(one).strip().casefold() for one in self.accept}
        return not accepted or answer.strip().casefold() in accepted

    @validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if (self.kind == "choice") != (len(self.options) > 1):
            raise ValueError('Two or more `options` go with `kind = "choice"`.')
        if self.accept and self.stage != "screening":
            raise ValueError('`accept` goes with `stage = "screening"`.')
        if self.choices and (odd := {str(one) for one in self.accept} - set(self.choices)):
            raise ValueError(f"`accept` has {odd.pop()!r}, which cannot be answered.")
        return self

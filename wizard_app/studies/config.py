"""A study's settings, as its TOML file gives them. The reference explains each."""

import difflib
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import AwareDatetime, Field
from pydantic import model_validator as validator

from inference.errors import InputError
from inference.files import read_lines, reading
from inference.settings import Section, check
from wizard_app.studies.sections import Money, Name, Pay, Question, Seconds, Text

HUMAN = "human"
SAMPLE = "sample"
WHOLE_UNITS = ("JPY", "KRW", "VND", "CLP", "ISK")

# Only these change once a study has opened, so that all its data comes from one protocol.
LIMITS = (
    *("quota", "budget", "dialogues_per_person"),
    *("apprentice_seconds", "wizard_seconds", "grace_seconds", "lobby_seconds"),
)
NOTICES = ("start_times", "exclude", "consent", "consent_items", "contact", "debrief")


class StudyConfig(Section):
    name: Name
    title: Annotated[Text, Field(max_length=200)] = ""
    language: Literal["en", "ja", "zh"] = "en"

    wizard: Name = HUMAN
    corpus: Name = SAMPLE
    retriever: Literal["default", "paper"] = "default"
    wizard_search: bool = False

    topics: list[Text] = Field([], max_length=20_000)
    unseen_topics: list[Text] = Field([], max_length=20_000)
    corpus_topics: int = Field(500, ge=1, le=20_000)
    topics_offered: int = Field(3, ge=1, le=10)

    min_turns: int = Field(5, ge=1, le=100)
    max_turns: int = Field(100, ge=1, le=100)
    min_characters: int = Field(1, ge=1, le=2000)
    max_characters: int = Field(400, ge=1, le=2000)
    apprentice_seconds: Seconds = 120
    wizard_seconds: Seconds = 180
    grace_seconds: Seconds = 90
    lobby_seconds: Seconds = 300

    consent: Text = ""
    consent_items: list[Text] = Field([], max_length=30)
    release: Literal["required", "optional", "none"] = "required"
    contact: Text = ""
    instructions: Text = ""
    practice: bool = True
    debrief: Text = ""
    questions: list[Question] = Field([], max_length=100)

    dialogues_per_person: int = Field(1, ge=1, le=1000)
    quota: int | None = Field(None, ge=1)
    wizard_group: Name | None = None
    fallback_wizard: Name | None = None
    on_dropout: Literal["end", "model"] = "end"
    start_times: list[AwareDatetime] = Field([], max_length=1000)
    invite_only: bool = False
    exclude: list[Name] = Field([], max_length=1000)
    blind: bool = False
    pace_models: bool = False

    recruiter: Literal["link", "prolific"] = "link"
    id_parameter: Name | None = None
    return_url: Annotated[str, Field(pattern=r"^https?://\S+$", max_length=2000)] | None = None
    completion_code: Name | None = None
    minutes: int = Field(12, ge=1, le=600)
    currency: str = Field("USD", pattern=r"^[A-Z]{3}$")
    reward: Money = Decimal(0)
    pay: Pay = Pay()
    wizard_hourly: Money | None = None
    budget: Money | None = None

    @property
    def smallest_coin(self) -> Decimal:
        return Decimal("1" if self.currency in WHOLE_UNITS else "0.01")

    @validator(mode="after")
    def _settings_agree(self) -> Self:
        prolific = self.recruiter == "prolific"
        names = [question.name for question in self.questions]
        for wrong, why in (
            (self.min_turns > self.max_turns, "`min_turns` is above `max_turns`."),
            (
                self.min_characters > self.max_characters,
                "`min_characters` is above `max_characters`.",
            ),
            (len(set(names)) < len(names), "Two questions have the same name."),
            (
                self.on_dropout == "model" and not self.fallback_wizard,
                '`on_dropout = "model"` needs a `fallback_wizard`.',
            ),
            (self.blind and self.fallback_wizard, "A blind study has no `fallback_wizard`."),
            (
                self.wizard != HUMAN and (self.wizard_group or self.fallback_wizard),
                '`wizard_group` and `fallback_wizard` go with `wizard = "human"`.',
            ),
            (
                self.wizard_hourly is not None and not self.wizard_group,
                "`wizard_hourly` needs a `wizard_group`.",
            ),
            (prolific and not self.reward, "A Prolific study needs a `reward`."),
            (prolific and self.currency not in ("GBP", "USD"), "Prolific pays in GBP or USD."),
            (
                prolific and (self.id_parameter or self.return_url),
                "Prolific has its own `id_parameter` and `return_url`.",
            ),
            (self.reward % self.smallest_coin, f"{self.currency} is paid in whole units."),
        ):
            if wrong:
                raise ValueError(why)
        return self


def parse(values: dict[str, Any]) -> StudyConfig:
    return check(StudyConfig, values)


def nearest(key: str, *kinds: type[Section]) -> type[Section]:
    """The kind that has this setting, or the one most like it."""
    owners = {name: kind for kind in kinds for name in kind.model_fields}
    return owners[difflib.get_close_matches(key.lower(), owners, 1, 0)[0]]


def as_toml(values: dict[str, Any]) -> str:
    return tomli_w.dumps(values, multiline_strings=True)


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"This is not valid TOML: {error}") from None
    except RecursionError:
        raise InputError("This TOML is nested too deeply.") from None


def read_values(path: Path) -> dict[str, Any]:
    """A settings file, in which a list of topics may be the name of a file."""
    with reading(path):
        values = parse_toml(path.read_text(encoding="utf-8-sig"))
    for key in ("topics", "unseen_topics"):
        if isinstance(values.get(key), str):
            values[key] = [line.strip() for _, line in read_lines(path.parent / values[key])]
    return values

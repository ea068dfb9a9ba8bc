"""What simulated participants say and answer. It passes the guards, and claims no more."""

import random
from typing import Any

from inference.text import keywords
from wizard_app.chat.guards import clean
from wizard_app.studies.config import StudyConfig
from wizardlab.simulator.browser import Page

QUESTIONS = (
    "I have always wondered about {topic}. What is it?",
    "Where does {topic} come from?",
    "What do people like about {topic}?",
    "That is new to me. What else is there to know?",
    "Is there anything similar to {topic}?",
    "Who is famous for it?",
)


def message(
    dialogue: dict[str, Any], config: StudyConfig, chance: random.Random
) -> tuple[str, dict[str, int] | None]:
    """A message with its pick. The turn's number makes it unlike any other in the dialogue."""
    text, pick = chance.choice(QUESTIONS).format(topic=dialogue["topic"]), None
    if dialogue["role"] == "wizard":
        text = "I am not sure about that, sorry."
        passages = [passage for group in dialogue["panel"] for passage in group["passages"]]
        if chance.random() < 0.9:
            place = chance.randrange(len(passages))
            sentences = passages[place]["sentences"]
            pick = {"passage": place, "sentence": chance.randrange(len(sentences))}
            words = sorted(keywords(sentences[pick["sentence"]]))
            text = "It has to do with " + " and ".join(chance.sample(words, min(4, len(words))))
    text = f"{len(dialogue['turns']) + 1}. {text}".ljust(config.min_characters, ".")
    return clean(text[: config.max_characters]), pick


def fill_in(page: Page, chance: random.Random, config: StudyConfig | None = None) -> dict[str, str]:
    """Tick every box, take one of each set of choices, and pass any screening."""
    options: dict[str, list[str]] = {}
    for control in page.controls():
        if name := control.get("name"):
            default = "on" if control.get("type") == "checkbox" else "A simulated answer."
            options.setdefault(name, []).append(control.get("value") or default)
    for place, question in enumerate(config.questions if config else ()):
        if question.accept and f"q{place}" in options:
            options[f"q{place}"] = list(map(str, question.accept))
    return {name: chance.choice(values) for name, values in options.items()}


def scores(page: Page, chance: random.Random) -> dict[str, int]:
    filled = fill_in(page, chance).items()
    return {name[6:]: int(value) for name, value in filled if name.startswith("score-")}

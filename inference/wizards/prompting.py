"""What a language model is told."""

import re
from typing import Annotated, Any

from pydantic import Field, field_validator

from inference.dialogue import Pick, Request
from inference.settings import Section
from inference.wizards import wording
from inference.wizards.settings import Language

Chat = list[dict[str, str]]

LONGEST_TEXT = 500  # Characters of one message or sentence.
NO_SENTENCE = "-"
_SLOT = re.compile(r"\{(\w+)\}")
_SLOTS = ("message", "sentence", "title", "topic")


class Example(Section):
    message: str
    sentence: str
    reply: str


class Prompt(Section):
    """A value serves every language, a table some of them. The rest get the built-in wording."""

    instructions: str | dict[Language, str] = {}
    layout: str | dict[Language, str] = {}
    examples: list[Example] | dict[Language, list[Example]] = {}
    history: Annotated[int, Field(ge=0, le=200)] = 4  # Turns shown before the last message.

    @field_validator("instructions", "layout")
    @classmethod
    def _slots_exist(cls, value: str | dict[str, str]) -> str | dict[str, str]:
        for text in value.values() if isinstance(value, dict) else [value]:
            if unknown := [name for name in _SLOT.findall(text) if name not in _SLOTS]:
                known = ", ".join(f"{{{name}}}" for name in _SLOTS)
                raise ValueError(f"There is no slot {{{unknown[0]}}}. There are: {known}.")
        return value

    def worded_for(self, request: Request) -> dict[str, Any]:
        """These settings in the request's language, with the built-in wording filled in."""
        language = language_of(request)
        built_in = [
            Example(message=m, sentence=s, reply=r) for m, s, r in wording.EXAMPLES[language]
        ]
        return {
            "instructions": _in(language, self.instructions, wording.INSTRUCTIONS[language]),
            "layout": _in(language, self.layout, wording.LAYOUTS[language]),
            "examples": [dict(example) for example in _in(language, self.examples, built_in)],
            "history": self.history,
        }

    def chat_for(self, request: Request, pick: Pick | None) -> Chat:
        if pick is None:
            return self.chat(request, "", "")
        passage = request.passages[pick.passage]
        return self.chat(request, passage.title, passage.sentences[pick.sentence])

    def chat(self, request: Request, title: str, sentence: str) -> Chat:
        worded = self.worded_for(request)
        instructions, layout = worded["instructions"], worded["layout"]
        slots = {"topic": clip(request.topic), "title": clip(title)}
        slots |= {"message": last_message(request), "sentence": clip(sentence) or NO_SENTENCE}
        texts = []
        for example in worded["examples"]:
            texts += [fill(layout, {"topic": "", "title": ""} | example), example["reply"]]
        earlier = [clip(turn) for turn in request.turns[-1 - self.history : -1]]
        if len(earlier) % 2:  # Many chat templates insist that the user speaks first.
            earlier.insert(0, _opener(request))
        texts += [*earlier, fill(layout, slots)]
        system = [{"role": "system", "content": fill(instructions, slots)}] if instructions else []
        return system + [
            {"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(texts)
        ]


def choosing_chat(request: Request, sentences: list[str]) -> Chat:
    """Asks for the number of a sentence, counting from 1."""
    turns = [*map(clip, request.turns[-5:-1]), last_message(request)]
    slots = {
        "sentences": "\n".join(f"{n}. {clip(text)}" for n, text in enumerate(sentences, 1)),
        "chat": "\n".join(f"- {turn}" for turn in turns),
    }
    return [{"role": "user", "content": fill(wording.CHOOSING[language_of(request)], slots)}]


def fill(template: str, slots: dict[str, str]) -> str:
    """One pass, so that braces in a person's message stay text."""
    return _SLOT.sub(lambda slot: slots[slot[1]], template)


def clip(text: str) -> str:
    """One line. A long text keeps its start and its end, where a question usually is."""
    line = " ".join(text.split())
    half = LONGEST_TEXT // 2
    return line if len(line) <= LONGEST_TEXT else f"{line[: half - 1]}…{line[-half:]}"


def language_of(request: Request) -> str:
    return request.language if request.language in wording.INSTRUCTIONS else "en"


def last_message(request: Request) -> str:
    return (clip(request.turns[-1]) if request.turns else "") or _opener(request)


def _opener(request: Request) -> str:
    about, hello = wording.OPENERS[language_of(request)]
    return fill(about, {"topic": clip(request.topic)}) if request.topic.strip() else hello


def _in[T](language: str, value: T | dict[Language, T], built_in: T) -> T:
    if isinstance(value, dict):
        return next((text for key, text in value.items() if key == language), built_in)
    return value

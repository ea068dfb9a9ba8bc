"""What the language-model kinds share: pick a sentence, prompt with it, tidy the answer."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from inference.dialogue import Pick, Reply, Request
from inference.text import width
from inference.wizards import picking
from inference.wizards.prompting import Chat, Prompt, choosing_chat, clip
from inference.wizards.settings import KindSettings

_REASONING = re.compile(
    # A chat template may have opened the block, so its end alone marks it.
    r"\A.*(?:</(?:think|thinking|thought|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>)"
    r"|(?:<(?:think|thinking|thought|reasoning)>|\[THINK\]|<\|channel\|>analysis).*\Z",
    re.DOTALL,
)
_WHOLE_SENTENCES = re.compile(r".*(?:[.!?][\"”)]?(?=\s|$)|[。！？])")
_NUMBER = re.compile(r"\d{1,6}")


class GroundedSettings(KindSettings):
    picker: Literal["meaning", "words", "model"] = "words"
    prompt: Prompt = Prompt()

    def packages(self) -> tuple[str, ...]:
        return ("torch", "transformers") if self.picker == "meaning" else ()


@dataclass(frozen=True)
class Task:
    chat: Chat
    sentence: str = ""  # What the answer should draw on.
    said: tuple[str, ...] = ()  # The Wizard's own earlier turns.
    heard: tuple[str, ...] = ()  # The Apprentice's turns, the latest first, and the topic.
    english: bool = True
    choosing: bool = False  # The answer is a sentence's number, not a reply.


@dataclass(frozen=True)
class Completion:
    text: str
    model: str
    tokens: dict[str, int] = field(default_factory=dict)
    cut_short: bool = False


class Grounded(ABC):
    def __init__(self, settings: GroundedSettings) -> None:
        self._settings = settings
        self._picker = picking.Picker(meaning=settings.picker == "meaning")

    @abstractmethod
    def complete(self, tasks: Sequence[Task]) -> list[Completion]: ...

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        picked = [self._pick(request) for request in requests]
        tasks = [self._task(r, pick) for r, (pick, _) in zip(requests, picked, strict=True)]
        replies = []
        for request, (pick, how), done in zip(requests, picked, self.complete(tasks), strict=True):
            settings = self._settings.model_dump(mode="json")
            settings["prompt"] = self._settings.prompt.worded_for(request)
            extra = {"model": done.model, "tokens": done.tokens, **how, "settings": settings}
            if done.cut_short:
                extra["cut_short"] = True
            replies.append(Reply.using(pick, tidy(done.text, cut_short=done.cut_short), extra))
        return replies

    def _pick(self, request: Request) -> tuple[Pick | None, dict[str, Any]]:
        options = picking.options(request)
        if len(options) < 2 or self._settings.picker != "model":
            return self._picker.pick(request), {"picked_by": self._picker.name}
        chat = choosing_chat(request, [picking.sentence_at(request, pick) for pick in options])
        (done,) = self.complete([Task(chat, choosing=True)])
        number = _NUMBER.search(tidy(done.text))
        how = {"picked_by": "model", "picking_tokens": done.tokens}
        if number and int(number[0]) <= len(options):
            return [None, *options][int(number[0])], how
        return self._picker.pick(request), how | {"picked_by": self._picker.name}

    def _task(self, request: Request, pick: Pick | None) -> Task:
        title = request.passages[pick.passage].title if pick else ""
        sentence = picking.sentence_at(request, pick) if pick else ""
        return Task(
            self._settings.prompt.chat_for(request, pick),
            sentence=clip(sentence),
            said=tuple(map(clip, request.turns[-2::-2])),
            heard=tuple(map(clip, (*request.turns[::-2], request.topic, title))),
            english=request.language == "en" and width(sentence) == len(sentence),
        )


def tidy(text: str, *, cut_short: bool = False) -> str:
    """One line, without reasoning, or a sentence that the token limit cut short."""
    line = " ".join(_REASONING.sub("", text).split()).strip("\ufffd ")
    whole = _WHOLE_SENTENCES.match(line) if cut_short else None
    return whole[0] if whole else line

"""A Wizard that needs no download: it picks by words and says the sentence."""

import re
from collections.abc import Sequence

from inference.dialogue import Pick, Reply, Request
from inference.wizards.picking import Picker, sentence_at
from inference.wizards.settings import KindSettings

_ASIDE = re.compile(r"\s*[(（\[][^()（）\[\]]*[)）\]]")
_CLAUSE_END = re.compile(r"[,;:]\s|[、，；]")
LONGEST = 240
NOTHING_TO_SAY = {
    "en": "I don't know much about that. What else would you like to talk about?",
    "ja": "それについてはよく知りません。ほかに話したいことはありますか？",
    "zh": "这方面我不太了解。你还想聊点什么？",
}


def shorten(sentence: str) -> str:
    """The sentence without its brackets, cut at a clause if it is too long for a chat."""
    text = _ASIDE.sub("", _ASIDE.sub("", sentence)).strip() or sentence.strip()
    if len(text) <= LONGEST:
        return text
    ends = [match.start() for match in _CLAUSE_END.finditer(text, LONGEST // 3, LONGEST)]
    return text[: ends[-1] if ends else LONGEST].rstrip() + "…"


def extract(request: Request, pick: Pick | None) -> str:
    if pick is None:
        return NOTHING_TO_SAY.get(request.language, NOTHING_TO_SAY["en"])
    return shorten(sentence_at(request, pick))


class Extractive:
    Settings = KindSettings

    def __init__(self) -> None:
        self._picker = Picker(meaning=False)

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        replies = []
        for request in requests:
            pick = self._picker.pick(request)
            replies.append(Reply.using(pick, extract(request, pick), {"picked_by": "words"}))
        return replies

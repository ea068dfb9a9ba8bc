"""Signs of bad work, each with its evidence. They only ever put work in front of a person."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from inference import privacy, text

Finding = tuple[str, str]  # A kind, and the evidence.

ENGLISH_ONLY = ("offensive",)
COPIED_SHARE = 0.9
SHORTEST_COPY = 50  # Letters.
PASTED_CHARACTERS = 20
SHORT_WIDTH = 15
FASTEST = 25  # Characters a second. Speech is about 15, so dictation stays under it.
GROUNDED_REPLIES = 2  # The original task's rule.

_OFFENSIVE = re.compile(
    r"\b(?:\w*fuck\w*|(?:bull)?shit(?:s|ty|head)?|bitch(?:es)?|cunts?|assholes?|arseholes?|"
    r"bastards?|dickheads?|wankers?|twats?|sluts?|whores?|fag(?:got)?s?|nigg(?:er|a)s?|"
    r"retard(?:s|ed)?|kikes?|spics?|kill yourself|kys|you(?:'re| are)? (?:an? )?"
    r"(?:idiot|moron|stupid|loser))\b",
    re.IGNORECASE,
)
_NAMES_ITSELF = re.compile(
    r"\b(?:as an? (?:ai|language model|assistant|chatbot)|i(?:['’]m| am) (?:just |only )?an? "
    r"(?:\w+ )?(?:ai|artificial intelligence|language model|assistant|chatbot|bot)|"
    r"(?:i(?:['’]m| am)|my name is) (?:chatgpt|gpt|claude|gemini|llama|qwen|mistral|smollm)|"
    r"my training data)|(?:私|わたし)は(?:AI|人工知能|言語モデル)|(?:AI|言語モデル)として|"
    r"(?:我是|作为)(?:一个|一名)?(?:AI|人工智能|语言模型)",
    re.IGNORECASE,
)


def switched_off(language: str) -> tuple[str, ...]:
    return () if language == "en" else ENGLISH_ONLY


def of_message(message: str, sentence: str, *, language: str, pasted: int) -> Iterator[Finding]:
    if "offensive" not in switched_off(language) and (found := _OFFENSIVE.search(message)):
        yield "offensive", found[0]
    if kinds := privacy.contacts(message):
        yield "contact", ", ".join(kinds)
    if pasted >= PASTED_CHARACTERS:
        yield "pasted", f"{pasted} characters were pasted."
    if (said := text.letters(message)) and len(said) >= SHORTEST_COPY and sentence:
        matcher = SequenceMatcher(None, said, text.letters(sentence), autojunk=False)
        if (run := matcher.find_longest_match().size) >= COPIED_SHARE * len(said):
            yield "copying", f"{run / len(said):.0%} is one run of the sentence: {sentence}"


def of_model(message: str, name: str) -> Iterator[Finding]:
    own = re.search(rf"\b(?:I['’]m|I am|my name is) {re.escape(name)}\b", message, re.IGNORECASE)
    if found := own or _NAMES_ITSELF.search(message):
        yield "names_itself", found[0]


@dataclass(frozen=True)
class Message:
    text: str
    seconds: float  # Since their previous one, by the server's clock. They may write ahead.
    grounded: bool  # It shares enough words with a picked sentence.


def of_speaker(messages: Sequence[Message], *, wizard: bool) -> Iterator[Finding]:
    grounded = sum(message.grounded for message in messages)
    if wizard and len(messages) >= 2 * GROUNDED_REPLIES and grounded < GROUNDED_REPLIES:
        yield "unrelated", f"{grounded} of {len(messages)} replies use a picked sentence."
    short = [message.text for message in messages if text.width(message.text) < SHORT_WIDTH]
    if len(short) >= 2 and 2 * len(short) >= len(messages):
        yield "short", " | ".join(short)
    counts = Counter(text.letters(message.text) for message in messages)
    if again := next((one for one in messages if counts[text.letters(one.text)] > 1), None):
        yield "repeated", again.text
    for one in messages:
        if len(one.text) >= 2 * FASTEST and len(one.text) > FASTEST * one.seconds:
            yield "fast", f"{len(one.text)} characters in {one.seconds:.1f} seconds."
            break


def of_ratings(scores: Mapping[str, int]) -> Iterator[Finding]:
    if len(scores) >= 4 and len(set(scores.values())) == 1:
        yield "straight_line", f"All {len(scores)} scores are {max(scores.values())}."

"""Comparing a message with a sentence, in languages with and without spaces."""

import unicodedata
from collections import Counter

import regex

STOP_WORDS = frozenset(
    """a about above actually after again all also am an and any are aren as at be because been
    before being below between both but by can could couldn did didn do does doesn doing don down
    during each else even ever few for from further get got had hadn has hasn have haven having he
    hello her here hers herself hi him himself his how i if in into is isn it its itself just know
    ll lot many me more most much my myself no nor not now of off oh ok okay on once only or other
    our ours out over own re really same she should so some such sure tell than that the their
    theirs them themselves then there these they think this those through to too under until up us
    ve very was wasn we well were weren what when where which while who whom why will with won
    would wouldn wow yeah yes you your yours yourself""".split()  # noqa: SIM905
)

CJK = r"\p{Han}\p{Hiragana}\p{Katakana}"  # Scripts in which a character may stand for a word.
_UNSPACED = r"\p{Han}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Hiragana matches nothing: it mostly spells grammar, as stop words do.
_RUN = regex.compile(
    rf"([{_UNSPACED}]+)|([\p{{Katakana}}ー]+|[^\W_{_UNSPACED}\p{{Hiragana}}\p{{Katakana}}ー]+)"
)
_CHARACTERS = r"\u3040-\u30ff\u3400-\u9fff"
_UNIGRAM = regex.compile(rf"[{_CHARACTERS}]|[^\W_{_CHARACTERS}]+")
_NOT_LETTERS = regex.compile(r"[\W_\p{Cf}]+")
_SHORTEST_COPY = 24  # Anything shorter, such as "It is red", people say by themselves.


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def keywords(text: str) -> set[str]:
    """The content words. Where words are not spaced apart, pairs of characters stand in."""
    found: set[str] = set()
    for run, word in _RUN.findall(_fold(text)):
        if run:
            found.update(run[i : i + 2] for i in range(max(1, len(run) - 1)))
        elif len(word) > 1 and word not in STOP_WORDS:
            plural = len(word) > 3 and word.endswith("s") and not word.endswith("ss")
            found.add(word[:-1] if plural else word)
    return found


def stems(text: str) -> set[str]:
    """Content words cut to four letters, as the original task compared them."""
    return {word[:4] for word in keywords(text)}


def letters(text: str) -> str:
    """The text without case, spaces or punctuation."""
    return _NOT_LETTERS.sub("", _fold(text))


def width(text: str) -> int:
    """A length that is comparable between scripts: an East Asian character counts twice."""
    return len(text) + sum(unicodedata.east_asian_width(c) == "W" for c in text)


def copied(message: str, sentences: list[str]) -> str | None:
    """The first of `sentences` that stands whole in `message`."""
    said = letters(message)
    for sentence in sentences:
        whole = letters(sentence)
        if whole in said and width(whole) >= _SHORTEST_COPY:
            return sentence
    return None


def unigrams(text: str) -> list[str]:
    """Words as the original task's F1 counts them. In Japanese and Chinese, characters."""
    return [word for word in _UNIGRAM.findall(text.lower()) if word not in ("a", "an", "the")]


def f1(one: str, other: str) -> float:
    ours, theirs = Counter(unigrams(one)), Counter(unigrams(other))
    return 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())

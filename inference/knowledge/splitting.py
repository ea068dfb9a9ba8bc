"""Cutting a document into sentences, and its sentences into passages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from sentencex import segment

PASSAGE_CHARS = 600
TOPIC_CHARS = 1200  # The original task shows twice as much of the topic's article.
SEARCHED_CHARS = 2000  # An opening is also found by the text just after what is shown.
SHORTEST = 150
LONGEST_SENTENCE = 900
_HEADING_CHARS = 40
_WINDOW = 4000

_WIKIPEDIA = re.compile(r"https?://(\w{2,3})\.wikipedia\.org/")
_WIDE_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_ABBREVIATION = re.compile(r"(?:^|\W)\w{1,2}\. ?$")
_ENDED = re.compile(r"[.!?。！？।][\"”’)」]?$")

# The longest start of a run-on text that fits a passage and ends at a space or a comma.
_PIECE = re.compile(rf".{{1,{PASSAGE_CHARS}}}[\s、，,；;]|.{{1,{PASSAGE_CHARS}}}")


class Sentence(NamedTuple):
    text: str
    paragraph: int
    start: int


def language_of(url: str) -> str:
    """Whose abbreviations to know. Only a link to Wikipedia tells."""
    found = _WIKIPEDIA.match(url)
    # The Japanese rules add nothing to the English ones, and miss sentences in Latin letters.
    return found[1] if found and found[1] != "ja" else "en"


def split_sentences(text: str, language: str = "en") -> Iterator[Sentence]:
    """Every character but white space, in order. Each line with text is a paragraph."""
    paragraphs = (line for line in text.splitlines() if line.strip())
    for number, paragraph in enumerate(paragraphs):
        start = 0
        for found in _segments(paragraph, language):
            for piece in _PIECE.findall(found) if len(found) > LONGEST_SENTENCE else (found,):
                if sentence := piece.strip():
                    start = paragraph.index(sentence, start)
                    yield Sentence(sentence, number, start)
                    start += len(sentence)


def _segments(paragraph: str, language: str) -> list[str]:
    segments: list[str] = []
    for found in _cut(paragraph, language):
        if segments and _continues(segments[-1], found):
            segments[-1] += found
        else:
            segments.append(found)
    return segments


def _cut(paragraph: str, language: str) -> Iterator[str]:
    """The library's sentences, a window at a time: on some texts its time grows as the square."""
    start = 0
    while len(paragraph) - start > _WINDOW:
        window = paragraph[start : start + _WINDOW]
        found = _segment(language, window)
        # The last may be unfinished, and is looked at again.
        whole = found[:-1] or [_PIECE.findall(window)[0]]
        yield from whole
        start += sum(map(len, whole))
    yield from _segment(language, paragraph[start:])


def _segment(language: str, text: str) -> list[str]:
    if text.isascii():
        return list(segment(language, text))
    # The library's rules for some languages crash on a space of more than one byte.
    ends = accumulate(map(len, segment(language, _WIDE_SPACE.sub(" ", text))), initial=0)
    return [text[start:end] for start, end in pairwise(ends)]


def _continues(before: str, after: str) -> bool:
    """Cuts that the library makes wrongly: "т. е." and 「はい。」と言った."""
    if after[:1].islower():
        return bool(_ABBREVIATION.search(before[-8:]))
    return before.endswith(("」", "』")) and after.startswith(("と", "って", "など", "の", "を"))


def split_passages(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """Runs of sentences, each as near to `PASSAGE_CHARS` as can be. A short end joins the last."""
    full: list[Sentence] = []
    run: list[Sentence] = []
    length = 0
    for sentence in sentences:
        # A heading goes with what follows it.
        weight = PASSAGE_CHARS // 4 if _is_heading(sentence) else 0
        if length >= SHORTEST and length + weight + len(sentence.text) // 2 > PASSAGE_CHARS:
            if full:
                yield full
            full, run, length = run, [], 0
        run.append(sentence)
        length += len(sentence.text) + 1
    if length < SHORTEST:
        full, run = full + run, []
    yield from filter(None, (full, run))


def opening(sentences: Iterable[Sentence], *, to_heading: bool = False) -> list[Sentence]:
    """The first sentences, as far as an opening is searched."""
    kept: list[Sentence] = []
    length = 0
    for sentence in sentences:
        ended = to_heading and length > _HEADING_CHARS and _ENDED.search(kept[-1].text)
        if ended and _is_heading(sentence):
            break
        kept.append(sentence)
        length += len(sentence.text)
        if length > SEARCHED_CHARS:
            break
    return kept


def _is_heading(sentence: Sentence) -> bool:
    text = sentence.text
    return not sentence.start and len(text) < _HEADING_CHARS and text[-1].isalnum()


def count_within(sentences: Sequence[str], chars: int) -> int:
    """How many sentences it takes to pass `chars`, the original task's rule for what to show."""
    for count, sentence in enumerate(sentences, 1):
        chars -= len(sentence)
        if chars < 0:
            return count
    return len(sentences)

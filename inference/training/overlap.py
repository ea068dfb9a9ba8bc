"""Measures of a set of texts beside people's: BLEU, ROUGE-L and Distinct."""

from collections.abc import Sequence
from itertools import zip_longest
from statistics import fmean

import regex
lazy from sacrebleu import BLEU

from inference.text import CJK

_UNSPACED = regex.compile(rf"[{CJK}]")
# As the E2E scorer's: hyphens and numbers stay whole, and punctuation goes.
_WORD = regex.compile(
    rf"[{CJK}]|\p{{Sc}}|n't|'s\b"
    rf"|(?:(?!n't)[^\W{CJK}]|(?<=\w)-(?=\w)|(?<=\d)[.,](?=\d))+"
)
RECALL_WEIGHT = 1.2**2


def bleu(texts: Sequence[str], references: Sequence[Sequence[str]], order: int = 4) -> float:
    """Corpus BLEU in lower case, from 0 to 100. Japanese and Chinese count by characters."""

    def spaced(text: str | None) -> str | None:
        return text and _UNSPACED.sub(r" \g<0> ", text)

    columns = [list(map(spaced, column)) for column in zip_longest(*references)]
    metric = BLEU(lowercase=True, max_ngram_order=order, force=True)
    return float(metric.corpus_score(list(map(spaced, texts)), columns).score)  # type: ignore[arg-type]


def rouge_l(texts: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """From 0 to 100. Precision and recall each take the reference that is best for them."""
    scores = []
    for text, group in zip(texts, references, strict=True):
        ours, *theirs = (_WORD.findall(one.lower()) for one in (text, *group))
        shared = [_common(ours, words) for words in theirs]
        precision = max(shared) / max(1, len(ours))
        recall = max(n / max(1, len(words)) for n, words in zip(shared, theirs, strict=True))
        both = (1 + RECALL_WEIGHT) * precision * recall
        scores.append(both and both / (recall + RECALL_WEIGHT * precision))
    return 100 * fmean(scores)


def _common(one: list[str], other: list[str]) -> int:
    """The length of the longest common subsequence."""
    row = [0] * (len(other) + 1)
    for word in one:
        above = row.copy()
        for n, theirs in enumerate(other):
            row[n + 1] = above[n] + 1 if word == theirs else max(row[n], above[n + 1])
    return row[-1]


def distinct(texts: Sequence[str], order: int) -> float:
    """Different n-grams as a share of all n-grams, over all the texts together."""
    rows = [_WORD.findall(text.lower()) for text in texts]
    grams = [tuple(row[n : n + order]) for row in rows for n in range(len(row) - order + 1)]
    return len(set(grams)) / max(1, len(grams))

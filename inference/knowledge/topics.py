"""Choosing the articles of a corpus that make good topics for a chat."""

import functools
import re
from typing import Any

import numpy as np

from inference.files import read_jsonl
from inference.knowledge import SAMPLE
from inference.knowledge.fulltext import Fulltext, fame
from inference.knowledge.names import spelling_of
from inference.knowledge.store import Row, Store, title_key
from inference.text import STOP_WORDS

_PAGE = 500
# Dates, single letters, lists and a wiki's own pages.
_NO_SUBJECT = re.compile(
    r"[\d\W]*[\x00-\u052f]?$|\d+(s|st|nd|rd|th)?( century| BC)?$|Lists? of |\w+:\S"
    r"|(January|February|March|April|May|June|July|August|September|October|November|December)"
    r"( \d+)?$"
)
_AMBIGUOUS = re.compile(r"\b(may|can|might) (also )?(refer|mean|be)\b[^.]*:|disambiguation")
# Nobody should be handed these to chat about unless a researcher chose them.
_DISTRESSING = re.compile(
    r"\b(sex\w*|porn\w*|rape|incest|genital\w*|suicide|murder\w*|kill\w*|death|dies|genocide"
    r"|holocaust|nazi\w*|hitler|terroris\w*|torture|slave\w*|abortion|abuse|racis\w*|cancer"
    r"|disease|war|crime|weapon|drug)s?\b",
    re.IGNORECASE,
)


def best(store: Store, index: Fulltext, k: int) -> list[str]:
    """Everyday subjects, then full articles that others dwell on. Unsuitable ones come last."""
    facts = index.facts
    # "Born" is mentioned more than "Jazz", but seldom twice in one passage.
    dwelt_on = facts["repeats"] / (facts["mentions"] + 20)
    scores = (0.05 + fame(facts["repeats"], index.size)) * np.sqrt(0.02 + dwelt_on)
    scores *= np.log1p(facts["length"]) ** 2
    plain = facts["title_length"] == facts["name_length"]
    # Counts cannot tell "Pizza" from "County". The sample's subjects were chosen for chatting.
    everyday = np.isin(facts["spelling"], _everyday()) & plain
    order = np.lexsort((-scores * np.where(plain, 1, 0.25), ~everyday))
    order = order[facts["part"][order] == 0]
    good: list[str] = []
    poor: list[str] = []
    names: set[int] = set()
    for start in range(0, len(order), _PAGE):
        for row in store.rows(order[start : start + _PAGE].tolist()):
            name = int(facts["name"][row.number])
            (good if name not in names and _suitable(row) else poor).append(row.title)
            names.add(name)
        if len(good) >= k:
            break
    return [*good, *poor][:k]


@functools.cache
def _everyday() -> list[int]:
    rows = (row for path in SAMPLE.glob("*.jsonl") for row in read_jsonl(path, dict[str, Any]))
    return [spelling_of(row["title"]) for row in rows]


def _suitable(row: Row) -> bool:
    start = f"{row.title} {row.text.splitlines()[0]}"
    return not (
        title_key(row.title) in STOP_WORDS
        or _NO_SUBJECT.match(row.title)
        or _AMBIGUOUS.search(start)
        or _DISTRESSING.search(row.title)
        or _DISTRESSING.search(start)
        and spelling_of(row.title) not in _everyday()
    )

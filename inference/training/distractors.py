"""Panels for turns that come with the picked sentence alone."""

import json
import random
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from inference.dialogue import Passage, Pick
from inference.knowledge.build import build
from inference.knowledge.index import Index
from inference.knowledge.retrievers import search_back
from inference.text import f1
from inference.training import Example
from inference.wizards.picking import options

PER_MESSAGE = 7
SAME_SENTENCE = 0.8  # F1. Another revision of the picked sentence is no distractor.

Search = Callable[[Example], list[Passage]]


def picked(example: Example) -> Passage | None:
    """The picked sentence, as a passage of its own."""
    if example.pick is None:
        return None
    passage = example.request.passages[example.pick.passage]
    return replace(passage, sentences=(passage.sentences[example.pick.sentence],))


def fill(
    examples: Sequence[Example],
    source: Sequence[Example],
    index: Index | None,
    progress: Callable[[str], None],
) -> list[Example]:
    """Our retriever draws from the corpus, or else from all the sentences picked in `source`."""
    bare = [len(options(one.request)) < 2 for one in examples]
    sentences = list(dict.fromkeys(filter(None, map(picked, source))))
    if not any(bare) or not sentences:
        return list(examples)
    # A dialogue's other picks were on its real panels, and are the hardest to tell apart.
    nearby: dict[str, list[Passage]] = defaultdict(list)
    for one in source:
        nearby[one.dialogue] += filter(None, [picked(one)])
    titled = any(sentence.title for sentence in sentences)
    filled = []
    with _searching(index, sentences) as search:
        for number, (one, wanted) in enumerate(zip(examples, bare, strict=True)):
            progress(f"Drawing distractors: {number:,} of {len(examples):,}")
            if wanted:
                found = [*nearby[one.dialogue], *search(one)]
                one = _among(one, [p if titled else replace(p, title="") for p in found])
            filled.append(one)
    return filled


def _among(example: Example, found: list[Passage]) -> Example:
    """Every sentence stands alone, in a random place, so the panel's shape tells nothing."""
    gold = picked(example)
    panel = [
        passage
        for passage in dict.fromkeys(found)
        if not gold or f1(passage.sentences[0], gold.sentences[0]) < SAME_SENTENCE
    ]
    panel += filter(None, [gold])
    random.Random(repr(example.request.turns)).shuffle(panel)
    request = replace(example.request, passages=tuple(panel))
    pick = Pick(panel.index(gold), 0) if gold else None
    return replace(example, request=request, pick=pick, drawn=True)


@contextmanager
def _searching(index: Index | None, sentences: list[Passage]) -> Iterator[Search]:
    def hits(where: Index, one: Example) -> Iterator[Passage]:
        turns, topic = one.request.turns, one.request.topic
        for found in search_back(where, turns, topic=topic, retriever="default", k=PER_MESSAGE):
            yield from found

    if index:
        yield lambda one: [Passage(p.title, (s,)) for p in hits(index, one) for s in p.sentences]
        return
    with tempfile.TemporaryDirectory() as name:
        rows = ({"title": f"#{n}", "text": p.sentences[0]} for n, p in enumerate(sentences))
        Path(name, "picked.jsonl").write_text("\n".join(map(json.dumps, rows)))
        build([Path(name, "picked.jsonl")], Path(name, "corpus"), openings=True)
        own = Index(Path(name, "corpus"))
        yield lambda one: [sentences[int(p.title[1:])] for p in hits(own, one)]

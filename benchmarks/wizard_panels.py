"""Panels with a known pick: the few real ones, and thousands rebuilt around real picks."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.wizard_data import Row, data, rows
from inference.dialogue import Passage, Request
from inference.knowledge.index import Index
from inference.knowledge.retrievers import search
from inference.text import f1, stems

SAME_SENTENCE = 0.6  # F1 between two revisions of one sentence.
DRAWN_FROM = 0.35  # F1 between a reply and its sentence, where only the article is known.
PER_TOPIC = 40
FULL_PASSAGE = 450  # Characters. A stub among the distractors would be too easy to rule out.


@dataclass(frozen=True)
class Case:
    request: Request
    sentence: str


def real_panels() -> Iterator[Case]:
    for row in rows("selection-dev"):
        passages = [Passage(p["title"], tuple(p["sentences"])) for p in row["passages"]]
        yield Case(Request(row["topic"], tuple(row["turns"]), tuple(passages)), row["sentence"])
    for dialogue in json.loads((data() / "wow" / "original-format.json").read_bytes()):
        topic, turns = dialogue["chosen_topic"], dialogue["dialog"]
        for number, turn in enumerate(turns):
            shown = {topic: dialogue["chosen_topic_passage"]}
            for earlier in turns[:number][:-3:-1]:
                for passage in earlier["retrieved_passages"]:
                    shown |= {title: text for title, text in passage.items() if title not in shown}
            picked = next(iter(turn.get("checked_sentence", {}).values()), None)
            if any(picked in sentences for sentences in shown.values()):
                said = tuple(earlier["text"] for earlier in turns[:number])
                passages = [Passage(title, tuple(text)) for title, text in shown.items()]
                yield Case(Request(topic, said, tuple(passages)), str(picked))


def rebuilt_panels(index: Index) -> Iterator[Case]:
    """Each pick is traced to its article, and stands there in the corpus's own wording."""
    topics = set((data() / "wikipedia" / "topics.txt").read_text().splitlines())
    dialogues = defaultdict(list)
    for name in ("grounded-train", "grounded-dev"):
        for row in rows(name):
            dialogues[name, row["dialogue"]].append(row)
    for row in sorted(rows("kilt-dev"), key=lambda row: row["id"]):
        (output,) = row["output"]
        turn = {"turns": row["input"].split("\n"), "reply": output["answer"]}
        dialogues["kilt", row["id"].split("_")[0]].append(turn | output["provenance"][0])
    made: Counter[tuple[str, bool]] = Counter()
    for turns in dialogues.values():
        traced = [(row, found) for row in turns if (found := _trace(index, row))]
        # The files name no topics: take a listed one that was picked from, or named at the start.
        votes = Counter(passage.title for _, (passage, _) in traced if passage.title in topics)
        opening = turns[0]["turns"][:1]
        for passage in search(index, opening, k=7):
            if passage.title in topics and stems(passage.title) <= stems(opening[0]):
                votes[passage.title] += 1
        if not votes or not (article := index.article(votes.most_common(1)[0][0])):
            continue
        for row, (source, sentence) in traced:
            made[sort := (article.title, source.title == article.title)] += 1
            if made[sort] > PER_TOPIC:
                continue
            panel = _panel(index, article, source, row["turns"])
            if any(sentence in passage.sentences for passage in panel):
                yield Case(Request(article.title, tuple(row["turns"]), panel), sentence)


def _trace(index: Index, row: Row) -> tuple[Passage, str] | None:
    if "title" in row:
        text, titles, least = row["reply"], [row["title"]], DRAWN_FROM
    else:
        text, least = row["sentence"], SAME_SENTENCE
        titles = [found.title for found in search(index, [text], k=4)] if text else []
    articles = filter(None, map(index.article, titles))
    matches = [(f1(s, text), article, s) for article in articles for s in article.sentences]
    best = max(matches, key=lambda match: match[0], default=None)
    return best[1:] if best and best[0] >= least else None


def _panel(
    index: Index, article: Passage, source: Passage, turns: list[str]
) -> tuple[Passage, ...]:
    """The topic's article, then the picked passage shuffled among those for the last two turns."""
    others = {}
    for message in turns[-2:]:
        found = search(index, [message], retriever="paper", k=30)
        others |= {p.title: p for p in [p for p in found if _length(p) >= FULL_PASSAGE][:7]}
    if row := index.store.find(source.title):
        others[source.title] = row.passage()  # Cut like the others, so its length tells nothing.
    others.pop(article.title, None)
    return article, *random.Random(turns[-1]).sample(list(others.values()), len(others))


def _length(passage: Passage) -> int:
    return sum(map(len, passage.sentences))

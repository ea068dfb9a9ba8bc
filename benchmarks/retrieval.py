"""How often each retriever finds the article that a human Wizard used.

python -m benchmarks.retrieval CORPUS_FOLDER
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.retrieval_examples import label, read_dialogues
from inference.dialogue import passages_of
from inference.files import read_jsonl
from inference.knowledge.index import Index
from inference.knowledge.panel import build_panel
from inference.knowledge.retrievers import search


@dataclass(frozen=True)
class Case:
    turns: list[str]
    title: str
    before: str | None = None  # The article of the dialogue's previous Wizard turn.


def read_cases(data: Path, index: Index) -> list[Case]:
    """The turns of KILT's development set whose article is in the corpus."""
    dialogues = defaultdict(list)
    for row in read_jsonl(data / "wow" / "kilt-dev.jsonl.gz", dict[str, Any]):
        title = row["output"][0]["provenance"][0]["title"]
        dialogues[row["id"].rpartition("_")[0]].append((row["input"].split("\n"), title))
    cases = []
    for turns in dialogues.values():
        before = None
        for history, title in sorted(turns, key=lambda turn: len(turn[0])):
            if (found := index.store.find(title)) and found.title == title:
                cases.append(Case(history, title, before))
            before = title
    return cases


def abrupt_changes(cases: list[Case]) -> list[Case]:
    """A long dialogue, then another's first message: a change with nothing in common."""
    starts = [case for case in cases if len(case.turns) == 1]
    long = [case for case in cases if len(case.turns) >= 7]
    return [
        Case([*other.turns[:-1], start.turns[0]], start.title)
        for start, other in zip(starts, reversed(long), strict=False)
        if other.title != start.title
    ]


def recall(cases: list[Case], titles: Callable[[list[str]], list[str]]) -> list[float]:
    """Recall at 1, 7 and 15, and recall at 7 with every article counted once."""
    found = [(case.title, titles(case.turns)) for case in cases]
    by_article = defaultdict(list)
    for title, best in found:
        by_article[title].append(title in best[:7])
    at = [mean(title in best[:k] for title, best in found) for k in (1, 7, 15)]
    return [*at, mean(map(mean, by_article.values()))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    index = Index(parser.parse_args().corpus)
    data = Path(os.environ["WIZARDLAB_DATA"])
    cases = read_cases(data, index)
    trained_on = {example.title for example in label(index, read_dialogues(data))}
    groups = {
        "all turns": cases,
        "article not in training": [case for case in cases if case.title not in trained_on],
        "first turns": [case for case in cases if len(case.turns) == 1],
        "article changed": [case for case in cases if case.before not in (None, case.title)],
        "abrupt change": abrupt_changes(cases),
    }

    def searching(retriever: str, joined: bool = False) -> Callable[[list[str]], list[str]]:
        return lambda turns: [
            passage.title
            for passage in search(
                index, ["\n".join(turns)] if joined else turns, retriever=retriever, k=15
            )
        ]

    def panel(retriever: str) -> Callable[[list[str]], list[str]]:
        return lambda turns: [
            passage.title
            for passage in passages_of(build_panel(index, "", turns, retriever=retriever))
        ]

    for name, group in groups.items():
        print(f"{name} ({len(group)}): recall@1, @7, @15, @7 by article")
        for method, titles in {
            "paper": searching("paper"),
            "paper, whole history": searching("paper", joined=True),
            "paper, panel": panel("paper"),
            "default": searching("default"),
            "default, panel": panel("default"),
        }.items():
            print(f"  {method:22}", *(f"{value:.3f}" for value in recall(group, titles)))


if __name__ == "__main__":
    main()

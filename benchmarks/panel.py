"""The time that a whole panel takes on real conversations, beside bm25s on the same ones.

python -m benchmarks.panel CORPUS_FOLDER [default] [paper] [bm25s]
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.retrieval import read_cases
from inference.knowledge.index import Index
from inference.knowledge.panel import PANEL_SIZE, build_panel
from inference.knowledge.retrievers import RETRIEVERS, prepare

Method = Callable[[str, list[str]], object]


def with_bm25s(index: Index) -> Method:
    """The original's panel on bm25s's defaults: a search for each of the last two messages."""
    import bm25s

    texts = [f"{row.title} {row.text}" for rows in index.store.batches() for row in rows]
    model = bm25s.BM25()
    model.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)

    def panel(topic: str, turns: list[str]) -> object:
        queries = bm25s.tokenize([topic, *turns][-2:], return_ids=False, show_progress=False)
        return model.retrieve(queries, k=PANEL_SIZE, show_progress=False)

    return panel


def with_ours(index: Index, retriever: str) -> Method:
    prepare(index, retriever)
    return partial(build_panel, index, retriever=retriever)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("methods", nargs="*", default=[*RETRIEVERS, "bm25s"])
    arguments = parser.parse_args()
    index = Index(arguments.corpus)
    cases = read_cases(Path(os.environ["WIZARDLAB_DATA"]), index)
    methods = {
        name: with_bm25s(index) if name == "bm25s" else with_ours(index, name)
        for name in arguments.methods
    }
    chats = [(case.title, case.turns) for case in cases]
    chats += [(title, []) for title in sorted({case.title for case in cases})]
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in methods}
    # The methods take turns, so that whatever else the machine is doing slows them alike.
    for topic, turns in chats:
        for name, method in methods.items():
            wall, processor = time.perf_counter(), time.process_time()
            method(topic, turns)
            times[name].append((time.perf_counter() - wall, time.process_time() - processor))
    print(f"{len(chats):,} panels from {len(index):,} passages, in ms")
    for name, taken in times.items():
        figures = 1000 * np.percentile(taken, [50, 99], axis=0).T.ravel()
        print(
            "{:8} p50 {:.1f}, p99 {:.1f}; processor p50 {:.1f}, p99 {:.1f}".format(name, *figures)
        )


if __name__ == "__main__":
    main()

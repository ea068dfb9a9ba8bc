"""Walks from the mentioned entities: along the graph, and through the training dialogues."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from inference.training import Origin
from inference.wizards.crgis.graph import Graph

FILE = "dialogue_entities.json"
FADING = 0.5  # What each later mention leaves of an entity's weight.
SECOND_HOP = 0.5
SHORTLIST = 300
FEATURES = 18


class Walker:
    def __init__(
        self, graph: Graph, origin: Origin, turns: Sequence[tuple[str, list[int], list[int]]]
    ) -> None:
        """`turns` has each training turn's dialogue, mentions and goals."""
        self.graph = graph
        self.dialogues = {name: row for row, name in enumerate({name: 0 for name, *_ in turns})}
        self.stored = origin.read(FILE) if origin.folder else self._gathered(turns)
        self.named, self.goals = (self._rows(self.stored[key]) for key in ("named", "goals"))
        self.popularity = self.goals.sum(0)
        # Each row is where a step from that entity may end.
        self.step = sparse.diags_array(1 / graph.degrees.clip(1).astype(np.float32)) @ graph.links
        self.step = sparse.csr_array(self.step)

    def _gathered(
        self, turns: Sequence[tuple[str, list[int], list[int]]]
    ) -> dict[str, list[list[int]]]:
        named: list[set[int]] = [set() for _ in self.dialogues]
        goals: list[set[int]] = [set() for _ in self.dialogues]
        for name, mentioned, wanted in turns:
            named[self.dialogues[name]].update(mentioned, wanted)
            goals[self.dialogues[name]].update(set(wanted) - set(mentioned))
        return {"named": list(map(sorted, named)), "goals": list(map(sorted, goals))}

    def _rows(self, rows: Sequence[Sequence[int]], fading: float = 1) -> sparse.csr_array:
        """(rows, entities). An entity counts once, at its latest mention."""
        latest = [list(dict.fromkeys(reversed(row))) for row in rows]
        weights = np.array([fading**n for row in latest for n in range(len(row))], np.float32)
        columns = np.array([entity for row in latest for entity in row], np.int64)
        ends = np.cumsum([0, *map(len, latest)])
        return sparse.csr_array((weights, columns, ends), (len(rows), len(self.graph)))

    def walk(self, mentioned: Sequence[Sequence[int]]) -> np.ndarray:
        """(turns, entities): one step and two, weighted by recency and popularity."""
        one = self._rows(mentioned, FADING) @ self.step
        reached = (one + SECOND_HOP * one @ self.step).toarray() + 1e-7
        scores: np.ndarray = reached * (1 + self.popularity)
        return scores

    def features(
        self,
        mentioned: Sequence[Sequence[int]],
        linked: Sequence[Sequence[int]],
        latest: Sequence[Sequence[int]],
        own: Sequence[str] = (),
    ) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest entities (turns, shortlist), and what is known of each (..., FEATURES).

        `linked` are the entities in all the text, and `latest` those in the last message.
        A training turn names its `own` dialogue, which must not count.
        """
        others = np.ones((len(mentioned), self.named.shape[0]), np.float32)
        for row, name in enumerate(own):
            if name in self.dialogues:
                others[row, self.dialogues[name]] = 0
        popular, familiar = others @ self.goals, others @ self.named
        seeds = [
            self._rows(mentioned, FADING),
            self._rows([row[-1:] for row in mentioned]),
            self._rows(linked, FADING),
            self._rows(latest),
        ]
        ones = [seed @ self.step for seed in seeds]
        hops = [hop.toarray() for hop in (*ones, *(one @ self.step for one in ones))]
        shared = [
            ((seed.toarray() / (1 + familiar)) @ self.named.T * others) @ self.goals
            for seed in (seeds[0], seeds[3])
        ]
        rough = (sum(hops) + shared[0] + 1e-4) * (1 + popular)
        count = min(SHORTLIST, len(self.graph))
        best = np.sort(np.argpartition(-rough, count - 1)[:, :count])

        def at(table: np.ndarray) -> np.ndarray:
            return np.take_along_axis(table, best, 1)

        columns = [np.log1p(1e3 * at(table)) for table in (*hops, *shared)]
        columns += [np.log1p(at(table)) for table in (popular, familiar)]
        columns += [at(seed.toarray()) for seed in (seeds[0], *seeds[2:])]
        columns += [np.log1p(self.graph.degrees[best])]
        columns += [at((seeds[0].sign() @ self.graph.links).toarray())]
        columns += [np.broadcast_to(np.log1p(np.diff(seeds[0].indptr))[:, None], best.shape)]
        return best, np.stack(columns, 2, dtype=np.float32)

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(self.stored))

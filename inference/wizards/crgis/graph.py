"""A knowledge graph, from a file of triples."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from inference.errors import InputError
from inference.files import read_table
from inference.training import Origin

FILE = "graph.json"
COLUMNS = ("head", "relation", "tail")
MOST_ENTITIES, MOST_RELATIONS = 200_000, 24
_OTHER_HEADERS = ({"subject", "predicate", "object"}, {"source", "relation", "target"})

Triple = tuple[str, str, str]


@dataclass(frozen=True, slots=True)
class Hop:
    start: int
    relation: int  # Twice its number, and one more if it is followed from tail to head.
    end: int


def read_triples(path: Path) -> list[Triple]:
    triples: dict[Triple, None] = {}
    entities: set[str] = set()
    for line, cells in read_table(path, COLUMNS, headless=True):
        head, relation, tail = (" ".join(cells[name].split()) for name in COLUMNS)
        relation = relation.lower()
        if not (head and relation and tail):
            raise InputError(f"{path}, line {line}: a triple needs a head, a relation and a tail.")
        if relation.startswith("~"):  # OpenDialKG also lists each triple backwards.
            head, relation, tail = tail, relation[1:], head
        if triples or {head.lower(), relation, tail.lower()} not in _OTHER_HEADERS:
            triples[head, relation, tail] = None
            entities.update((head, tail))
        if len(entities) > MOST_ENTITIES:
            raise InputError(f"{path} has over {MOST_ENTITIES:,} entities. Use a part of it.")
    if not triples:
        raise InputError(f"{path} holds no triple.")
    return list(triples)


class Graph:
    def __init__(self, origin: Origin) -> None:
        if origin.folder:
            self.stored = origin.read(FILE)
        else:
            assert origin.graph
            self.stored = _numbered(read_triples(origin.graph), origin)
        self.names: list[str] = self.stored["entities"]
        self.relations: list[str] = self.stored["relations"]
        self.numbers = {name.casefold(): number for number, name in enumerate(self.names)}
        self.numbers |= {name: number for number, name in enumerate(self.names)}
        heads, relations, tails = np.array(self.stored["triples"]).T
        # Each edge, in both directions.
        self.starts, self.ends = np.r_[heads, tails], np.r_[tails, heads]
        self.along = np.r_[2 * relations, 2 * relations + 1]
        # A model tells the commonest relations apart, and takes the rest as one.
        self.kinds = self.kind_of(self.along)
        self.kind_count = 2 * min(len(self.relations), MOST_RELATIONS)
        size = (len(self), len(self))
        self.links = sparse.csr_array((np.ones(len(self.ends)), (self.starts, self.ends)), size)
        self.links = self.links.sign().astype(np.float32)
        self.degrees = np.diff(self.links.indptr)
        pairs = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        self._relation = dict(reversed([*zip(pairs, self.along.tolist(), strict=True)]))

    def __len__(self) -> int:
        return len(self.names)

    @staticmethod
    def kind_of(along: np.ndarray | int) -> np.ndarray:
        return np.asarray(np.minimum(along // 2, MOST_RELATIONS - 1) * 2 + along % 2)

    def known(self, names: Sequence[str]) -> list[int]:
        found = (self.numbers.get(n, self.numbers.get(n.strip().casefold())) for n in names)
        return [number for number in found if number is not None]

    def neighbours(self, entity: int) -> np.ndarray:
        return self.links.indices[self.links.indptr[entity] : self.links.indptr[entity + 1]]

    def path(self, mentioned: Sequence[int], goal: int) -> list[Hop]:
        """One hop from the latest entity that has one, or else two through the least of hubs."""
        sources = [entity for entity in dict.fromkeys(reversed(mentioned)) if entity != goal]
        ways = [[source, goal] for source in sources if (source, goal) in self._relation]
        if not ways:
            near = self.neighbours(goal)
            ways = [
                [source, int(via), goal]
                for source in sources
                for via in np.intersect1d(self.neighbours(source), near, assume_unique=True)
            ]
            ways.sort(key=lambda way: self.degrees[way[1]])
        way = ways[0] if ways else []
        return [Hop(a, self._relation[a, b], b) for a, b in zip(way, way[1:], strict=False)]

    def triple(self, hop: Hop) -> Triple:
        """As the file has it, whichever way it was followed."""
        head, tail = (hop.end, hop.start) if hop.relation % 2 else (hop.start, hop.end)
        return self.names[head], self.relations[hop.relation // 2], self.names[tail]

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(self.stored))


def _numbered(triples: list[Triple], origin: Origin) -> dict[str, object]:
    """An entity that only the dialogues have gets a place too, with no edges."""
    names = dict.fromkeys(name for head, _, tail in triples for name in (head, tail))
    folded = {name.casefold() for name in names}
    for one in origin.examples:
        given = (name.strip() for name in (*one.request.entities, *(one.goals or ())))
        names |= dict.fromkeys(name for name in given if name and name.casefold() not in folded)
    entities = {name: number for number, name in enumerate(sorted(names))}
    counts = Counter(relation for _, relation, _ in sorted(triples))
    relations = {name: number for number, (name, _) in enumerate(counts.most_common())}
    numbered = sorted((entities[h], relations[r], entities[t]) for h, r, t in triples)
    return {"entities": list(entities), "relations": list(relations), "triples": numbered}

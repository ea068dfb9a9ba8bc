"""Fit and test the disentangler on the annotated #ubuntu logs.

python -m benchmarks.disentangling            # both methods on the dev logs
python -m benchmarks.disentangling --fit      # rewrites linker.npz
python -m benchmarks.disentangling --hold 30  # fits without 30 training logs, and tests on them
"""

import argparse
import random
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from benchmarks.wizard_data import data
from inference.disentangling import features, linking, log, paper

EPOCHS, RATE, BATCH = 8, 4e-3, 128
EMBEDDING, HIDDEN, DEEPER = 12, 96, 32
CONVERSATION_WEIGHT = 1.0  # Of the loss that takes any message of the right conversation.


@dataclass
class Labelled:
    log: log.Log
    links: dict[int, set[int]]  # By the later line.
    conversation: Any  # A number for each line.

    def whole(self, conversations: Iterable[Iterable[int]]) -> set[frozenset[int]]:
        """Those of two or more lines, within the labelled part."""
        cut = (frozenset(lines) & self.links.keys() for lines in conversations)
        return {frozenset(lines) for lines in cut if len(lines) > 1}


def labelled(part: str) -> list[Labelled]:
    found = []
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(data() / f"ubuntu/irc/{part}.tar.gz") as archive:
            archive.extractall(folder, filter="data")
        for path in sorted(Path(folder).rglob("*.raw.txt")):
            read, links = log.read(path), defaultdict(set)
            pairs = np.loadtxt(str(path).replace("raw", "annotation"), int, usecols=(0, 1))
            for pair in pairs.tolist():
                links[max(pair)].add(min(pair))
            graph = coo_array((np.ones(len(pairs)), pairs.T), (read.lines + 1,) * 2)
            found.append(Labelled(read, dict(links), connected_components(graph, False)[1]))
    return found


def exact_match(logs: list[Labelled], method: Callable[[Any], Iterable[list[int]]]) -> float:
    """F of conversations that match people's line for line."""
    hits = total = 0
    for one in logs:
        messages, theirs = one.log.messages, defaultdict(list)
        for line in one.links:
            theirs[one.conversation[line]].append(line)
        ours = one.whole([messages[at].line for at in found] for found in method(messages))
        hits += len(ours & one.whole(theirs.values()))
        total += len(ours) + len(one.whole(theirs.values()))
    return 200 * hits / total


def batches(one: Labelled) -> Iterable[tuple[Any, ...]]:
    import torch

    facts, lines = features.facts_of(one.log.messages), [m.line for m in one.log.messages]
    wanted = [at for at, line in enumerate(lines) if line in one.links]
    for start in range(wanted[0], wanted[-1] + 1, BATCH):
        stop = min(start + BATCH, wanted[-1] + 1)
        places, pairs = features.pairs_of(facts, start, stop)
        shown = np.array(lines)[np.maximum(places, 0)]
        linked = np.array([np.isin(row, list(one.links.get(row[0], ()))) for row in shown])
        together = one.conversation[shown] == one.conversation[shown[:, :1]]
        together[:, 0] = ~together[:, 1:].any(1)
        first = max(0, start - features.WINDOW)
        words = facts.words[first:stop]
        parts = (facts.own[first:stop], words.indices, words.indptr[:-1], words.data)
        parts += (np.maximum(places, 0) - first, places >= 0, pairs.astype(np.float16, "C"))
        yield tuple(map(torch.as_tensor, (*parts, linked, together)))


def fit(logs: list[Labelled]) -> linking.Weights:
    import torch
    from torch import nn

    torch.manual_seed(0)
    random.seed(0)
    every = [batch for one in logs for batch in batches(one)]
    described = every[0][0].shape[1] + EMBEDDING
    words = nn.EmbeddingBag(features.BUCKETS, EMBEDDING, mode="sum")
    nn.init.normal_(words.weight, std=0.01)
    asking, asked = nn.Linear(described, HIDDEN), nn.Linear(described, HIDDEN, bias=False)
    pair, deeper = nn.Linear(every[0][6].shape[2], HIDDEN, bias=False), nn.Linear(HIDDEN, DEEPER)
    out = nn.Linear(DEEPER, 1, bias=False)
    layers = nn.ModuleList([asking, asked, pair, deeper, out])
    groups = [{"params": layers.parameters()}, {"params": words.parameters(), "weight_decay": 1.0}]
    optimizer = torch.optim.AdamW(groups, RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, EPOCHS * len(every))
    for _ in range(EPOCHS):
        random.shuffle(every)
        for own, buckets, starts, counts, places, real, pairs, linked, together in every:
            bag = nn.functional.dropout(words(buckets, starts, counts), 0.3)
            messages = torch.cat([own, bag], 1)
            hidden = pair(pairs.float()) + asking(messages)[places[:, :1]]
            hidden = hidden + nn.functional.embedding(places, asked(messages))
            scores = (
                out(deeper(hidden.relu()).relu())[..., 0].masked_fill(~real, -1e4).log_softmax(1)
            )
            known = linked.any(1)
            link, conversation = (
                -scores.masked_fill(~right, -1e4).logsumexp(1)[known].sum() / BATCH
                for right in (linked, together)
            )
            optimizer.zero_grad()
            (link + CONVERSATION_WEIGHT * conversation).backward()
            optimizer.step()
            schedule.step()
    named = {"words": words.weight, "bias": asking.bias, "deeper bias": deeper.bias}
    named |= {"asking": asking.weight.T, "asked": asked.weight.T, "pair": pair.weight.T}
    named |= {"deeper": deeper.weight.T, "out": out.weight[0]}
    return {name: weight.detach().contiguous().numpy() for name, weight in named.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--hold", type=int, default=0)
    given = parser.parse_args()
    if given.fit or given.hold:
        logs = labelled("train")
        random.Random(0).shuffle(logs)
        weights = fit(logs[given.hold :])
        if given.hold:
            found = exact_match(
                logs[: given.hold], lambda m: linking.conversations(m, weights=weights)
            )
            return print(f"Held-out logs: exact-match F {found:.1f}")
        np.savez_compressed(
            linking.WEIGHTS, **{k: v.astype(np.float16) for k, v in weights.items()}
        )
    for name, method in (("default", linking), ("paper", paper)):
        print(f"{name}: exact-match F {exact_match(labelled('dev'), method.conversations):.1f}")
    return None


if __name__ == "__main__":
    main()

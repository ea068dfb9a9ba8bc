"""Fit the picker's two networks on rebuilt panels, and test them on topics that they never saw.

python -m benchmarks.wizard_fit_picker CORPUS_FOLDER

The folder is built from leads.jsonl.xz if it is new.
"""

import json
import sys
import zlib
from pathlib import Path

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from benchmarks.wizard_data import data
from benchmarks.wizard_panels import Case, real_panels, rebuilt_panels
from inference.knowledge.build import build
from inference.knowledge.index import Index
from inference.wizards import picking
from inference.wizards.picking import Network, features
from inference.wizards.picking.features import Table
from inference.wizards.picking.meaning import Meaning

HIDDEN, EPOCHS, BATCH, DECAY = 16, 20, 64, 1.5
FOLDS = 4
# Topics' articles are easier to trace than others, which real panels give about 40% of the picks.
OTHER_SHARE = 0.4


def rightness(case: Case) -> Table:
    picks = picking.options(case.request)
    return np.array([picking.sentence_at(case.request, p) == case.sentence for p in picks], float)


def weights_of(cases: list[Case]) -> Table:
    other = np.array([case.sentence not in case.request.passages[0].sentences for case in cases])
    return np.where(other, OTHER_SHARE / other.mean(), (1 - OTHER_SHARE) / (1 - other.mean()))


def fit(tables: list[Table], rights: list[Table], weights: Table) -> Network:
    torch.manual_seed(0)
    kept = [i for i, right in enumerate(rights) if right.any()]
    stacked = np.vstack(tables)
    mean, spread = stacked.mean(0), stacked.std(0) + 1e-6
    x = pad_sequence([torch.tensor((tables[i] - mean) / spread).float() for i in kept], True)
    y = pad_sequence([torch.tensor(rights[i]) for i in kept], True, -1)  # (panels, sentences)
    weight = torch.tensor(weights[kept])
    hidden, out = torch.nn.Linear(x.shape[2], HIDDEN), torch.nn.Linear(HIDDEN, 1)
    direct = torch.nn.Linear(x.shape[2], 1)
    layers = torch.nn.ModuleList([hidden, out, direct])
    optimizer = torch.optim.AdamW(layers.parameters(), 5e-3, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.05, EPOCHS)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(kept)).split(BATCH):
            scores = (out(hidden(x[batch]).tanh()) + direct(x[batch]))[..., 0]
            chances = scores.masked_fill(y[batch] < 0, -torch.inf).softmax(1)
            losses = -(chances * (y[batch] > 0)).sum(1).log()
            optimizer.zero_grad()
            (losses * weight[batch]).mean().backward()
            optimizer.step()
        schedule.step()
    first = hidden.weight.detach().numpy() / spread
    return {
        "hidden": first.T,
        "bias": hidden.bias.detach().numpy() - first @ mean,
        "out": out.weight.detach().numpy()[0].astype(float),
        "direct": direct.weight.detach().numpy()[0] / spread,
    }


def fit_both(
    cases: list[Case], tables: list[Table], seen: list[int], meaning: Meaning
) -> tuple[dict[str, Network], Table]:
    """The networks fitted on the `seen` cases, and whether each is right on each case."""
    tables, rights, weights = list(tables), [rightness(c) for c in cases], weights_of(cases)
    networks: dict[str, Network] = {}
    hits = []
    for name in ("words", "meaning"):
        for i, case in enumerate(cases if name == "meaning" else []):
            best = picking.shortlist(networks["words"], tables[i])
            picks = picking.options(case.request)
            nearness = meaning.describe(case.request, [picks[row] for row in best])
            tables[i], rights[i] = np.hstack([tables[i][best], nearness]), rights[i][best]
        network = fit([tables[i] for i in seen], [rights[i] for i in seen], weights[seen])
        networks[name] = network
        scored = zip(tables, rights, strict=True)
        hits.append([right[picking.score(network, table).argmax()] for table, right in scored])
    return networks, np.array(hits)


def main(folder: Path) -> None:
    if not folder.exists():
        build([data() / "wikipedia" / "leads.jsonl.xz"], folder, openings=True)
    tested = {case.request.topic for case in real_panels()}
    cases = [case for case in rebuilt_panels(Index(folder)) if case.request.topic not in tested]
    tables = [features.describe(case.request, picking.options(case.request)) for case in cases]
    meaning = Meaning(remembered=10**6)
    folds = np.array([zlib.crc32(case.request.topic.encode()) % FOLDS for case in cases])
    hits = np.zeros((2, len(cases)))
    for fold in range(FOLDS):
        _, right = fit_both(cases, tables, np.flatnonzero(folds != fold).tolist(), meaning)
        hits[:, folds == fold] = right[:, folds == fold]
    words, both = np.average(hits, 1, weights_of(cases))
    print(f"{len(cases)} panels, topics held out: words {words:.1%}, meaning {both:.1%}")
    networks, _ = fit_both(cases, tables, list(range(len(cases))), meaning)
    rounded = {k: {n: v.round(4).tolist() for n, v in net.items()} for k, net in networks.items()}
    picking.WEIGHTS.write_text(json.dumps(rounded) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Train the default retriever's ranker. Needs torch, and a corpus of leads.jsonl.xz's openings.

python -m benchmarks.retrieval_train CORPUS_FOLDER [--validate]
"""

import argparse
import json
import os
import random
import tempfile
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from benchmarks import retrieval_examples as examples
from benchmarks.retrieval_examples import Example
from inference.knowledge.arrays import Array
from inference.knowledge.build import build
from inference.knowledge.index import Index
from inference.knowledge.retrievers.conversation import Conversation
from inference.knowledge.retrievers.default import RANKER
from inference.knowledge.retrievers.features import describe

NETWORKS, UNITS, EPOCHS, BATCH, FOLDS = 4, 24, 12, 64, 4
KIND_WEIGHTS = {"real": 1.0, "study": 0.4, "change": 0.4, "lookup": 0.4}


@dataclass(frozen=True)
class Case:
    example: Example
    features: dict[str, Array]
    answer: int | None  # Its place among the candidates.
    full_size: bool


def make_cases(
    index: Index, real: list[Example], chatty: dict[str, float], share: float, rng: random.Random
) -> list[Case]:
    count = int(len(real) * share)
    cases = []
    for example in (
        *rng.sample(real, count),
        *examples.in_studies(real, count // 3, rng),
        *examples.changes_of_subject(real, count // 2, rng),
        *examples.lookups(index, real, count // 2, rng),
        *examples.by_surname(index, count // 6, rng),
    ):
        chat = Conversation(index.fulltext, example.turns, chatty)
        candidates = chat.candidates(0)
        row = index.store.find(example.title)
        if row and len(candidates):
            answer = next(map(int, np.flatnonzero(candidates == row.number)), None)
            cases.append(Case(example, describe(chat, candidates), answer, share == 1))
    return cases


def smaller(index: Index, titles: list[str], others: int, rng: random.Random, at: Path) -> Index:
    """A corpus of these articles and some others, since users' corpora are seldom so large."""
    rows = [*filter(None, map(index.store.find, titles))]
    rows += index.store.rows(rng.sample(range(len(index)), others))
    lines = {json.dumps({"title": row.title, "text": row.text}) for row in rows}
    at.with_suffix(".jsonl").write_text("\n".join(sorted(lines)))
    build([at.with_suffix(".jsonl")], at, openings=True)
    return Index(at)


def stack(cases: list[Case]) -> tuple[torch.Tensor, torch.Tensor]:
    """Cases, candidates, features; and which candidates are real and not padding."""
    tables = [torch.tensor(np.column_stack(list(c.features.values()))).float() for c in cases]
    inputs = torch.nn.utils.rnn.pad_sequence(tables, batch_first=True)
    return inputs, torch.arange(inputs.shape[1]) < torch.tensor([[len(t)] for t in tables])


def fit(cases: list[Case]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Several small networks, trained apart and joined into one wider layer."""
    cases = [case for case in cases if case.answer is not None]
    inputs, present = stack(cases)
    mean, spread = inputs[present].mean(0), inputs[present].std(0) + 0.05
    inputs = (inputs - mean) / spread
    answers = torch.tensor([case.answer for case in cases])
    # An article that many dialogues are about must not decide the weights.
    uses = Counter(case.example.title for case in cases if case.example.kind == "real")
    weights = torch.tensor(
        [KIND_WEIGHTS[c.example.kind] / max(1, uses[c.example.title] / 10) ** 0.5 for c in cases]
    )
    torch.manual_seed(0)
    hidden = torch.nn.Linear(inputs.shape[2], NETWORKS * UNITS)
    output = torch.nn.Parameter(torch.randn(NETWORKS * UNITS) * 0.2)
    optimiser = torch.optim.AdamW([*hidden.parameters(), output], weight_decay=0.3)
    steps = EPOCHS * (len(cases) // BATCH + 1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.006, total_steps=steps)
    for _ in range(EPOCHS):
        for batch in torch.split(torch.randperm(len(cases)), BATCH):
            noisy = inputs[batch] + 0.2 * torch.randn_like(inputs[batch])
            scores = (hidden(noisy).relu() * output).unflatten(2, (NETWORKS, UNITS)).sum(3)
            scores = scores.masked_fill(~present[batch, :, None], -1e9).log_softmax(1)
            right = scores[torch.arange(len(batch)), answers[batch]].mean(1)
            optimiser.zero_grad()
            torch.autograd.backward(-(right * weights[batch]).mean())
            optimiser.step()
            schedule.step()
    matrix = (hidden.weight / spread).T.detach()
    return matrix, hidden.bias.detach() - mean @ matrix, output.detach() / NETWORKS


def validate(cases: list[Case]) -> None:
    """Print recall on articles that the network was not trained on."""
    places: dict[str, list[float]] = {}
    folds = [zlib.crc32(case.example.title.encode()) % FOLDS for case in cases]
    for fold in range(FOLDS):
        hidden, bias, output = fit([c for c, f in zip(cases, folds, strict=True) if f != fold])
        for case in (c for c, f in zip(cases, folds, strict=True) if f == fold and c.full_size):
            scores = (stack([case])[0][0] @ hidden + bias).relu() @ output
            place = np.inf if case.answer is None else int((scores > scores[case.answer]).sum())
            places.setdefault(case.example.kind, []).append(place)
    for kind, found in places.items():
        recall = [f"recall@{k} {np.mean(np.array(found) < k):.3f}" for k in (1, 7, 1000)]
        print(kind, len(found), *recall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--validate", action="store_true", help="cross-validate; write nothing")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    rng = random.Random(0)
    index = Index(arguments.corpus)
    dialogues = examples.read_dialogues(Path(os.environ["WIZARDLAB_DATA"]))
    chatty = examples.chatty_stems(dialogues)
    real = list(examples.label(index, dialogues))
    titles = sorted({example.title for example in real})
    print(f"{len(real)} turns about {len(titles)} articles")
    cases = make_cases(index, real, chatty, 1, rng)
    with tempfile.TemporaryDirectory() as folder:
        for kept, others in ((rng.sample(titles, 200), 50), (titles, 10_000)):
            small = smaller(index, kept, others, rng, Path(folder) / str(others))
            cases += make_cases(small, [e for e in real if e.title in kept], chatty, 0.5, rng)
    if arguments.validate:
        validate(cases)
        return
    arrays = [array.double().round(decimals=4).tolist() for array in fit(cases)]
    ranker = {"chatty": chatty, "features": list(cases[0].features)}
    ranker |= dict(zip(("hidden", "bias", "output"), arrays, strict=True))
    RANKER.write_text(json.dumps(ranker, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()

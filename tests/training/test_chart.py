"""The templates' dynamic program and its batched emissions, against the slow, plain way."""

import random
from itertools import pairwise, product

import pytest
import torch

from inference.training import Origin, examples
from inference.wizards.templates import chart
from inference.wizards.templates.neural import Templates
from inference.wizards.templates.settings import TemplatesSettings
from inference.wizards.templates.units import CLOSE, VALUE
from tests.training import made


def paths(length, longest, states):
    if not length:
        yield ()
    for size, state in product(range(1, min(longest, length) + 1), range(states)):
        yield from (((size, state), *rest) for rest in paths(length - size, longest, states))


def score(path, first, moves, segments):
    total, place = first[path[0][1]] + sum(moves[a][b] for (_, a), (_, b) in pairwise(path)), 0
    for size, state in path:
        total, place = total + segments[place][size - 1][state], place + size
    return total


@pytest.mark.parametrize("seed", range(12))
def test_the_sum_and_the_best_path_are_those_of_brute_force(seed):
    chance = random.Random(seed)
    torch.manual_seed(seed)
    states, longest, lengths = chance.randint(2, 3), chance.randint(1, 4), [1, 3, 6, 5]
    first = torch.randn(4, states).log_softmax(1)
    moves = (torch.randn(4, states, states) + chart.NEVER * torch.eye(states)).log_softmax(2)
    segments = 3 * torch.randn(4, 6, longest, states)
    segments[:, :, 1:][torch.rand(4, 6, longest - 1) < 0.3] = chart.NEVER  # The constraints.
    batch = first, moves, segments, torch.tensor(lengths)

    totals, best = chart.total(*batch), chart.viterbi(*batch)

    for n, length in enumerate(lengths):
        own = [table[n].tolist() for table in batch[:3]]
        scores = {path: score(path, *own) for path in paths(length, longest, states)}
        assert abs(totals[n] - torch.tensor([*scores.values()]).logsumexp(0)) < 1e-4
        assert tuple(best[n]) == max(scores, key=scores.get)


def small(tmp_path, **settings):
    turns = examples.read(made.descriptions(tmp_path / "records.csv"))
    random.seed(0)
    model = Templates(TemplatesSettings(states=5, width=8, **settings), Origin(turns))
    model.network.eval()
    return model, turns[:7:2]


@pytest.mark.parametrize("autoregressive", [True, False])
@torch.no_grad()
def test_a_batched_emission_is_that_of_its_segment_alone(tmp_path, autoregressive):
    model, batch = small(tmp_path, longest=3, autoregressive=autoregressive)
    network, (records, texts) = model.network, model._encode(batch)
    read, starts, scores = network.lattice(records, texts)
    allowed = 0
    for row, size, state in product(range(len(scores)), (1, 2, 3), (0, 4)):
        record, own = starts.record[row : row + 1], torch.tensor([[state]])
        units = texts[record].units[starts.place[row] :][:size]
        alone = any(model.units.alone[unit] for unit in units)
        if len(units) < size or (alone and size > 1):
            assert scores[row, size - 1, state] < chart.NEVER / 2
            continue
        cell, plain = tuple(part[record[:, None], own] for part in read.opening), 0
        for step, unit in enumerate(units if alone or size == 3 else [*units, CLOSE]):
            choices = network.choices(read, record, cell[0] + starts.before[row, step], own)[0, 0]
            copies = choices[model.units.written :][starts.copies[row]]
            plain += copies.logsumexp(0) if unit == VALUE else choices[unit]
            cell = network.advance(cell, torch.tensor([unit]), own)
        assert abs(scores[row, size - 1, state] - plain) < 1e-4
        allowed += 1
    assert allowed > 2 * len(scores)


@pytest.mark.parametrize("copies", [1, 2])
def test_the_sampled_gradient_tends_to_the_exact_one(tmp_path, copies):
    def gradient(samples):
        model, batch = small(tmp_path, samples=samples, copies=copies)
        (loss := model.loss(batch)).backward()
        return loss.item(), torch.cat([w.grad.flatten() for w in model.network.parameters()])

    (exact_loss, exact), (loss, sampled) = gradient(0), gradient(500)
    assert loss == pytest.approx(exact_loss)
    assert (sampled - exact).norm() < 0.05 * exact.norm()

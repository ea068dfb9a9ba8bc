"""Writing from templates: a beam search, segment by segment, for many templates at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from inference.wizards.templates.chart import NEVER
from inference.wizards.templates.network import Network, Read
from inference.wizards.templates.shelf import Template
from inference.wizards.templates.units import CLOSE, END, UNKNOWN, VALUE
from inference.wizards.vocabulary import padded


@dataclass(frozen=True)
class Draft:
    record: int
    template: Template
    segments: list[list[int]]  # Words, and past them the record's fields.
    score: float  # Mean log-probability of a transition, plus that of a unit.


@torch.inference_mode()
def write(network: Network, read: Read, jobs: Sequence[tuple[int, Template]]) -> list[Draft]:
    """For each record's number and template, the texts that the beam ends with."""
    beams, words, device = network.settings.beams, len(network.alone), read.first.device
    count = read.names.shape[1]
    templates, lengths = padded([list(template) for _, template in jobs], read.first)
    records = torch.tensor([record for record, _ in jobs], device=device)
    real = torch.arange(templates.shape[1], device=device) < lengths.to(device)[:, None]
    moves = read.moves[records[:, None], templates[:, :-1], templates[:, 1:]] * real[:, 1:]
    transitions = (read.first[records, templates[:, 0]] + moves.sum(1)) / real.sum(1)

    # From here on, a row for each beam of each job.
    records, templates, real = (x.repeat_interleave(beams, 0) for x in (records, templates, real))
    alone = torch.cat([network.alone, network.alone.new_ones(count)])
    firsts = torch.arange(0, len(records), beams, device=device)[:, None]
    scores = torch.full((len(records),), NEVER, device=device).index_fill(0, firsts[:, 0], 0)
    chosen = records.new_zeros(len(records), 0)
    memory = read.names.new_zeros(2, len(records), read.names.shape[2])
    memory = _hear(network, memory, torch.zeros_like(memory[0])[:, None])
    for states, going in zip((templates % network.settings.states).T, real.T, strict=True):
        cell = torch.stack([part[records, states] for part in read.opening])
        for step in range(network.settings.longest):
            rows = going.nonzero()[:, 0]
            options = scores.new_full((len(records), words + count), NEVER)
            options[:, CLOSE] = 0  # A closed segment waits for the others.
            hidden = (cell[0] + memory[0])[rows, None]
            options[rows] = network.choices(read, records[rows], hidden, states[rows, None])[:, 0]
            options[:, [UNKNOWN, END, VALUE]] = NEVER
            options[rows[:, None], alone.nonzero()[:, 0] if step else CLOSE] = NEVER
            best = (scores[:, None] + options).view(len(jobs), -1).topk(beams)
            scores, unit = best.values.flatten(), best.indices.flatten() % len(alone)
            parents = (firsts + best.indices // len(alone)).flatten()
            chosen = torch.cat([chosen[parents], unit[:, None]], 1)
            cell, memory = cell[:, parents], memory[:, parents]

            rows, word = (unit != CLOSE).nonzero()[:, 0], unit.where(unit < words, VALUE)
            copies = unit[rows, None, None] == words + torch.arange(count, device=device)
            heard = network.inputs(read, records[rows], word[rows, None], copies)
            memory[:, rows] = _hear(network, memory[:, rows], heard)
            going = (unit != CLOSE) & ~alone[unit]
            if not len(rows := going.nonzero()[:, 0]):
                break
            last = cell[0, rows, None], cell[1, rows, None]
            cell[:, rows] = torch.stack(network.advance(last, word[rows], states[rows, None]))[
                :, :, 0
            ]
        chosen = torch.cat([chosen, torch.full_like(chosen[:, :1], -1)], 1)
    totals = transitions.repeat_interleave(beams) + scores / (chosen > CLOSE).sum(1)
    return [
        Draft(*jobs[row // beams], _segments(units), score)
        for row, (units, score) in enumerate(zip(chosen.tolist(), totals.tolist(), strict=True))
        if score > NEVER / 1e4
    ]


def _hear(network: Network, memory: Tensor, inputs: Tensor) -> Tensor:
    """The autoregressive LSTM's state, (2, rows, width), after one more unit."""
    if not network.reader or not len(inputs):
        return memory
    return torch.cat(network.reader(inputs, (memory[:1].contiguous(), memory[1:].contiguous()))[1])


def _segments(units: list[int]) -> list[list[int]]:
    segments: list[list[int]] = [[]]
    for unit in units:
        if unit < 0:
            segments.append([])
        elif unit != CLOSE:
            segments[-1].append(unit)
    return [segment for segment in segments if segment]

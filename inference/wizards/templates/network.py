"""The neural hidden semi-Markov decoder: transitions, and an LSTM that writes each segment."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, linear, one_hot, pad

from inference.wizards.templates import chart
from inference.wizards.templates.chart import NEVER
from inference.wizards.templates.settings import TemplatesSettings
from inference.wizards.templates.units import CLOSE, END, UNKNOWN, VALUE, Records, Text, Units
from inference.wizards.vocabulary import padded

Cell = tuple[Tensor, Tensor]  # An LSTM's hidden state and memory.
FORGOTTEN = 0.1  # Share of values that training hides, so that it can copy ones it never saw.
RANK = 32
CACHED_ROWS = 3000  # Starts times states in a pass, so that its logits stay in a CPU's cache.


@dataclass(frozen=True)
class Read:
    """A batch of records, encoded."""

    names: Tensor  # (records, fields, width)
    fields: Tensor  # (records, fields, width): each name with its value.
    absent: Tensor  # (records, fields): NEVER for padding, else 0.
    uncopied: Tensor  # The same, and for flags too.
    first: Tensor  # (records, states * copies)
    moves: Tensor  # (records, states * copies, states * copies)
    opening: Cell  # (records, states, width): the LSTM before a segment's first unit.


@dataclass(frozen=True)
class Starts:
    """Every unit of a batch as the start of a segment, those with the longest ones first."""

    record: Tensor  # (starts)
    place: Tensor  # (starts)
    reach: Tensor  # (starts): words that a segment from here may hold. 0 if it stands alone.
    units: Tensor  # (starts, longest)
    copies: Tensor  # (starts, fields): those whose value this is.
    before: Tensor  # (starts, longest, width): what the text before each unit adds.

    def part(self, rows: slice) -> Starts:
        return Starts(*(column[rows] for column in vars(self).values()))


class Network(nn.Module):
    def __init__(self, units: Units, settings: TemplatesSettings) -> None:
        super().__init__()
        width, states = settings.width, settings.states
        self.settings, split = settings, states * settings.copies
        self.alone: Tensor
        self.register_buffer("alone", torch.tensor(units.alone), persistent=False)
        self.word = nn.Embedding(len(units.words), width)
        self.name = nn.Embedding(1 + len(units.names), width, padding_idx=0)
        self.first = nn.Linear(width, split)
        self.moves = nn.Parameter(torch.zeros(split, split))
        self.own_moves = nn.Sequential(
            nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 2 * split * RANK)
        )
        self.start = nn.Linear(width, 2 * width)
        self.from_state = nn.Embedding(states, 4 * width)
        self.from_word = nn.Linear(width, 4 * width)
        self.from_hidden = nn.Linear(width, 4 * width, bias=False)
        self.gain = nn.Parameter(1 + 0.3 * torch.randn(states, 4 * width))
        self.shift = nn.Parameter(0.3 * torch.randn(states, 4 * width))
        self.out = nn.Linear(2 * width, units.written)
        self.reader = nn.LSTM(width, width, batch_first=True) if settings.autoregressive else None
        for table in (self.word, self.name, self.from_state):
            table.weight.data *= 0.3

    def read(self, records: Records) -> Read:
        words, real = records.words, records.words > 0
        if self.training:
            hidden = (
                torch.rand_like(records.names, dtype=torch.float) < FORGOTTEN
            ) & ~records.flags
            words = words.masked_fill(hidden[..., None], UNKNOWN)
        values = (self.word(words) * real[..., None]).sum(2) / real.sum(2, True).clamp(min=1)
        names, absent = self.name(records.names), NEVER * (records.names == 0)
        fields, present = (names + values).relu(), names.sum(1).relu()
        left, right = self.own_moves(present).unflatten(1, (2, -1, RANK)).unbind(1)
        itself = torch.eye(len(self.moves), dtype=torch.bool, device=left.device)
        moves = (self.moves + left @ right.mT / RANK).masked_fill(itself, NEVER)
        hidden, memory = self.start((fields + absent[..., None]).amax(1))[:, None].chunk(2, 2)
        every = torch.arange(self.settings.states, device=left.device)[None]
        opening = self.advance((hidden.tanh(), memory), every.new_full((1,), CLOSE), every)
        first, uncopied = self.first(present).log_softmax(1), absent + NEVER * records.flags
        return Read(names, fields, absent, uncopied, first, moves.log_softmax(2), opening)

    def advance(self, cell: Cell, words: Tensor, states: Tensor) -> Cell:
        """A step of the LSTM for (rows, states). A word's and a state's parts are made once."""
        gates = self.from_hidden(cell[0]) + self.from_word(self.word(words))[:, None]
        width = cell[0].shape[2]
        gates, new = (gates + self.from_state(states)).split([3 * width, width], 2)
        keep, take, show = gates.sigmoid().chunk(3, 2)
        memory = keep * cell[1] + take * _tanh(new)
        return show * _tanh(memory), memory

    def choices(self, read: Read, records: Tensor, hidden: Tensor, states: Tensor) -> Tensor:
        """(rows, states, words + fields): one softmax over writing a word and copying a value."""
        width, fields = hidden.shape[2], read.fields[records]
        hidden = dropout(hidden, self.settings.dropout, self.training and torch.is_grad_enabled())
        gain, shift = (table[states].split(2 * width, 2) for table in (self.gain, self.shift))
        queries = _tanh(torch.addcmul(shift[0], gain[0], hidden.repeat(1, 1, 2)))
        scores = queries.view(len(hidden), -1, width) @ fields.mT
        look, copy = scores.unflatten(1, (-1, 2)).unbind(2)
        context = (look + read.absent[records, None]).softmax(2) @ fields
        both = _tanh(torch.addcmul(shift[1], gain[1], torch.cat([hidden, context], 2)))
        room = fields.shape[1]  # For the copies, which saves joining two large tensors.
        logits = linear(both, pad(self.out.weight, (0, 0, 0, room)), pad(self.out.bias, (0, room)))
        logits[..., -room:] = copy + read.uncopied[records, None]
        return logits.log_softmax(2)

    def inputs(self, read: Read, records: Tensor, units: Tensor, copies: Tensor) -> Tensor:
        """What the autoregressive LSTM reads of units (rows, length): a value as its field."""
        names = copies.float() @ read.names[records] / copies.sum(2, True).clamp(min=1)
        words: Tensor = self.word(units)
        return words + names

    def starts(self, read: Read, texts: Sequence[Text]) -> Starts:
        longest, device = self.settings.longest, self.moves.device
        units, lengths = padded([text.units for text in texts], self.moves)
        bits, _ = padded([text.copies for text in texts], self.moves)
        copies = (bits[..., None] >> torch.arange(read.names.shape[1], device=device) & 1).bool()
        before = read.names.new_zeros(*units.shape, self.settings.width)
        if self.reader:
            seen = self.inputs(read, torch.arange(len(texts), device=device), units, copies)
            before = self.reader(pad(seen, (0, 0, 1, -1)))[0]
        record, place = (torch.arange(units.shape[1]) < lengths[:, None]).to(device).nonzero().T
        ahead = (place[:, None] + torch.arange(longest, device=device)).clamp(max=len(units[0]) - 1)
        reach = (~self.alone[units[record[:, None], ahead]]).cumprod(1).sum(1)
        reach, order = reach.sort(descending=True, stable=True)
        record, place, ahead = record[order], place[order], ahead[order]
        where = record[:, None], ahead
        return Starts(record, place, reach, units[where], copies[record, place], before[where])

    def emit(self, read: Read, starts: Starts, states: Tensor) -> Tensor:
        """(starts, longest, states): each segment's log-probability under `states`.

        Those are (1, states), or each start's own. Segments with one start share their steps,
        and those that the constraints forbid are never computed.
        """
        longest, cell = (
            self.settings.longest,
            tuple(part[starts.record[:, None], states] for part in read.opening),
        )
        scores = cell[0].new_full((len(starts.record), longest, states.shape[1]), NEVER)
        so_far = cell[0].new_zeros(())
        for step in range(longest):
            if not (rows := int((starts.reach >= step).sum())):
                break
            own, unit = states[:rows], starts.units[:rows, step]
            if step:
                last = starts.units[:rows, step - 1]
                cell = self.advance((cell[0][:rows], cell[1][:rows]), last, own)
            hidden = cell[0] + starts.before[:rows, step, None]
            choices = self.choices(read, starts.record[:rows], hidden, own)
            wanted = torch.stack([unit, torch.full_like(unit, CLOSE)], 1)[:, None]
            word, close = choices.gather(2, wanted.expand(-1, hidden.shape[1], -1)).unbind(2)
            if step:
                scores[:rows, step - 1] = so_far[:rows] + close
                so_far = so_far[:rows] + word
            else:
                copied = choices[..., len(self.alone) :] + NEVER * ~starts.copies[:, None]
                so_far = word.where(unit[:, None] != VALUE, copied.logsumexp(2))
                scores[:, 0] = so_far  # Right for those that stand alone.
        # A segment of the full length needs no closing.
        full = int((starts.reach == longest).sum())
        scores[:full, -1] = so_far[:full]
        return scores

    def table(self, read: Read, starts: Starts, lengths: Tensor, scores: Tensor) -> Tensor:
        """The scores of `emit` as the chart takes them, with the uniform chance of a length."""
        left = (lengths[starts.record] - starts.place).clamp(max=self.settings.longest)
        table = scores.new_zeros(len(lengths), int(lengths.max()), *scores.shape[1:])
        table[starts.record, starts.place] = scores - left.log()[:, None, None]
        return table.repeat(1, 1, 1, self.settings.copies)

    def lattice(self, records: Records, texts: Sequence[Text]) -> tuple[Read, Starts, Tensor]:
        """With every segment's score under every state, which takes no gradient if sampled."""
        read, device = self.read(records), self.moves.device
        starts = self.starts(read, texts)
        every = torch.arange(self.settings.states, device=device)[None]
        size = CACHED_ROWS // self.settings.states if device.type == "cpu" else len(starts.record)
        with torch.set_grad_enabled(torch.is_grad_enabled() and not self.settings.samples):
            parts = [starts.part(slice(n, n + size)) for n in range(0, len(starts.record), size)]
            return read, starts, torch.cat([self.emit(read, part, every) for part in parts])

    def seeded_surprise(self, records: Records, texts: Sequence[Text]) -> Tensor:
        """As `surprise`, but a segment's first unit decides its state.

        Each field and each of the commonest words has a state, and other words share the rest.
        Left to find their own work, two states take turns at all of it.
        """
        read, count = self.read(records), self.settings.states
        starts, fields = self.starts(read, texts), min(len(self.name.weight) - 1, count // 2)
        own, unit = fields + (count - fields) * 3 // 4, starts.units[:, 0]
        rank = fields + unit.where(unit != UNKNOWN, VALUE) - END
        word = rank.where(rank < own, own + rank % (count - own))
        field = (records.names[starts.record, starts.copies.int().argmax(1)] - 1) % fields
        states = field.where(unit == VALUE, word)[:, None]
        scores = self.emit(read, starts, states) + NEVER * (1 - one_hot(states, count))
        lengths = starts.record.bincount()
        table = self.table(read, starts, lengths, scores)
        return -chart.total(read.first, read.moves, table, lengths).sum()

    def surprise(self, records: Records, texts: Sequence[Text]) -> Tensor:
        """The texts' exact negative log-likelihood, summed.

        Its gradient is each segment's own, weighted by the segment's posterior. Nearly all of
        those weights are close to nothing, so a few states drawn by them give it without bias.
        """
        read, starts, scores = self.lattice(records, texts)
        lengths = starts.record.bincount()
        sampled = self.settings.samples and torch.is_grad_enabled()
        table = self.table(read, starts, lengths, scores.requires_grad_() if sampled else scores)
        likelihood = chart.total(read.first, read.moves, table, lengths).sum()
        if sampled:
            (posterior,) = torch.autograd.grad(likelihood, scores, retain_graph=True)
            chance = posterior.sum(1) + 1e-12
            chance = chance / chance.sum(1, keepdim=True)  # (starts, states)
            states = chance.multinomial(self.settings.samples, replacement=True)
            weights = (posterior / chance[:, None]).take_along_dim(states[:, None], 2)
            expected = (weights * self.emit(read, starts, states)).sum() / self.settings.samples
            likelihood = likelihood + (expected - expected.detach())
        return -likelihood

    @torch.no_grad()
    def segment(self, records: Records, texts: Sequence[Text]) -> list[list[tuple[int, int]]]:
        """Each text's likeliest segments, as their lengths and states."""
        read, starts, scores = self.lattice(records, texts)
        lengths = starts.record.bincount()
        table = self.table(read, starts, lengths, scores)
        return chart.viterbi(read.first, read.moves, table, lengths)


def _tanh(values: Tensor) -> Tensor:
    """On a CPU this takes half the time of torch's own."""
    return (2 * values).sigmoid_().mul(2).sub_(1)

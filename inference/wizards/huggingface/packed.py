"""Generation with no padding, for the Llama family.

Each step lays the new tokens of all turns end to end in one row, so the linear layers, which take
most of the time, see no padding and no finished turn. Only attention sorts them back by turn.
A turn also feeds in a guess at its next tokens, and keeps those that it would have chosen anyway.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from inference.wizards.huggingface.loading import pack_linears
from inference.wizards.huggingface.writer import Writer

FAMILIES = ("llama", "mistral", "qwen2", "qwen3")
CHUNK = 256  # Prompt tokens of one turn in one step, which bounds attention's memory.
LONGEST_GUESS = 8
GUESS_BUDGET = 40  # Guessed tokens in one step. Few are nearly free; many cost their full price.


def suits(config: Any) -> bool:
    return config.model_type in FAMILIES and not getattr(config, "sliding_window", None)


@dataclass(frozen=True)
class Step:
    cache: Tensor  # (layers, 2, turns, key heads, positions, head width)
    turn: Tensor  # (tokens,) Whose each token is,
    slot: Tensor  # (tokens,) its place among that turn's new tokens,
    position: Tensor  # (tokens,) and its place in that turn's text.
    mask: Tensor  # (turns, 1, slots * heads per key head, positions)


def attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, *_: Any, step: Step, **options: Any
) -> tuple[Tensor, None]:
    keys, values = step.cache[module.layer_idx]
    keys[step.turn, :, step.position] = key[0].transpose(0, 1)
    values[step.turn, :, step.position] = value[0].transpose(0, 1)
    turns, key_heads, _positions, width = keys.shape
    group = query.shape[1] // key_heads
    # Heads that share a key head go in as extra queries, which saves copying the cache for each.
    queries = query.new_zeros(turns, key_heads, step.mask.shape[2] // group, group, width)
    queries[step.turn, :, step.slot] = query[0].transpose(0, 1).unflatten(1, (key_heads, group))
    mixed = torch.nn.functional.scaled_dot_product_attention(
        queries.flatten(2, 3), keys, values, step.mask, scale=options["scaling"]
    )
    return mixed.unflatten(2, (-1, group))[step.turn, :, step.slot].flatten(1, 2)[None], None


AttentionInterface.register("wizardlab_packed", attend)


class PackedGenerator:
    def __init__(self, model: Any) -> None:
        self.model, self.device, self.dtype = model, model.device, model.dtype
        config = model.config
        self.layers, self.key_heads = config.num_hidden_layers, config.num_key_value_heads
        self.group = config.num_attention_heads // self.key_heads
        self.width = model.model.layers[0].self_attn.head_dim
        model.set_attn_implementation("wizardlab_packed")
        pack_linears(model)
        # An earlier prompt and its cache. The next ones mostly begin with the same tokens.
        self.known: list[int] = []
        self.known_cache = self._new_cache(1, 0)[:, :, 0]

    def generate(self, writers: Sequence[Writer]) -> None:
        active = list(writers)
        cache = self._new_cache(len(active), max(len(w.prompt) + w.room for w in active))
        cached = [common_start(self.known, writer.prompt[:-1]) for writer in active]
        for turn, count in enumerate(cached):
            cache[:, :, turn, :, :count] = self.known_cache[:, :, :, :count]
        while active:
            self._advance(active, cached, cache)
            for turn in reversed([turn for turn, writer in enumerate(active) if writer.done]):
                if len(active) == 1:
                    self.known = active[0].prompt
                    self.known_cache = cache[:, :, 0, :, : len(self.known)].clone()
                # The last turn takes the finished one's place, so the live ones stay together.
                last = len(active) - 1
                if turn != last:
                    cache[:, :, turn, :, : cached[last]] = cache[:, :, last, :, : cached[last]]
                    active[turn], cached[turn] = active[last], cached[last]
                del active[last], cached[last]

    def _advance(self, writers: list[Writer], cached: list[int], cache: Tensor) -> None:
        """One pass of the model, which gives at least one token to each turn past its prompt."""
        most = min(LONGEST_GUESS, GUESS_BUDGET // len(writers))
        feeds, guesses = [], {}
        for turn, writer in enumerate(writers):
            unread = (writer.prompt + writer.tokens)[cached[turn] :]
            if len(unread) <= CHUNK:
                guesses[turn] = writer.guess(most, bold=most == LONGEST_GUESS)
            feeds.append(unread[:CHUNK] + guesses.get(turn, []))
        ends = list(accumulate(map(len, feeds)))
        wanted = [i for t, g in guesses.items() for i in range(ends[t] - len(g) - 1, ends[t])]
        logits = self._forward(feeds, cached, cache, wanted or [0])
        for turn, feed in enumerate(feeds):
            cached[turn] += len(feed)
        for turn, guess in guesses.items():
            scores, logits = logits[: len(guess) + 1], logits[len(guess) + 1 :]
            writer = writers[turn]
            for row, guessed in zip(scores, [*guess, None], strict=True):
                if writer.add(row) != guessed or writer.done:
                    break
            # What a wrong guess or a revision left in the cache is overwritten.
            cached[turn] = len(writer.prompt) + len(writer.tokens) - 1

    def _forward(
        self, feeds: list[list[int]], cached: list[int], cache: Tensor, wanted: list[int]
    ) -> Tensor:
        places = [
            (token, turn, slot, cached[turn] + slot)
            for turn, feed in enumerate(feeds)
            for slot, token in enumerate(feed)
        ]
        tokens, turn, slot, position = torch.tensor(places, device=self.device).T.contiguous()
        length = max(place[3] for place in places) + 1
        latest = torch.tensor(cached)[:, None] + torch.arange(max(map(len, feeds)))
        hidden = torch.arange(length) > latest.repeat_interleave(self.group, 1)[:, None, :, None]
        mask = torch.where(hidden, -torch.inf, 0).to(self.device, self.dtype)
        logits: Tensor = self.model(
            input_ids=tokens[None],
            position_ids=position[None],
            use_cache=False,
            logits_to_keep=torch.tensor(wanted, device=self.device),
            step=Step(cache[:, :, : len(feeds), :, :length], turn, slot, position, mask),
        ).logits
        return logits[0].cpu()

    def _new_cache(self, turns: int, positions: int) -> Tensor:
        shape = (self.layers, 2, turns, self.key_heads, positions, self.width)
        return torch.zeros(shape, device=self.device, dtype=self.dtype)


def common_start(one: Sequence[int], other: Sequence[int]) -> int:
    differing = (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))

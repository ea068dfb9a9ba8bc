"""CR-GIS's generator: Star-Transformers over tokens and over utterances, and a decoder."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, pad

from inference.wizards.crgis.recommender import Interest
from inference.wizards.crgis.settings import CrgisSettings
from inference.wizards.vocabulary import PADDING, padded

TOKENS, UTTERANCES, HEADS, LAYERS, DROPOUT = 50, 5, 2, 2, 0.1


class StarLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(DROPOUT)
        self.query, self.pair = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.out = nn.Linear(width, width)
        self.relay = nn.MultiheadAttention(width, HEADS, batch_first=True)

    def forward(
        self, nodes: Tensor, relay: Tensor, inputs: Tensor, real: Tensor, aligned: Aligned | None
    ) -> tuple[Tensor, Tensor]:
        """A node attends over its two neighbours, itself, its input and the relay."""
        normed = self.norm(nodes) * real[..., None]  # (rows, length, width)
        ring, on = pad(self.pair(normed), (0, 0, 1, 1)), pad(real, (1, 1))
        pairs = [ring[:, :-2], ring[:, 1:-1], ring[:, 2:], self.pair(inputs)]
        pairs.append(self.pair(relay).expand_as(pairs[0]))
        always = torch.ones_like(real)
        seen = torch.stack(pairs, 2)  # (rows, length, 5, 2 * width)
        shown = torch.stack([on[:, :-2], always, on[:, 2:], always, always], 2)
        if aligned:
            entities = self.pair(aligned[0])[:, None].expand(-1, nodes.shape[1], -1, -1)
            seen, shown = torch.cat([seen, entities], 2), torch.cat([shown, aligned[1]], 2)
        keys, values = seen.unflatten(3, (2, HEADS, -1)).unbind(3)
        queries = self.query(normed).unflatten(2, (1, HEADS, -1))
        logits = (queries * keys).sum(4) / keys.shape[4] ** 0.5
        weights = logits.masked_fill(~shown[..., None], -torch.inf).softmax(2)
        heard = (weights[..., None] * values).sum(2).flatten(2)
        nodes = leaky_relu(self.out(self.dropout(heard)))

        # The relay attends over itself and every node.
        whole = torch.cat([relay, *([aligned[2][:, None]] if aligned else []), nodes], 1)
        ignored = pad(~real, (whole.shape[1] - real.shape[1], 0))
        return nodes, leaky_relu(self.relay(relay, whole, whole, ignored, need_weights=False)[0])


# The mentions' states (turns, mentions, width), which utterance has which, and the star.
Aligned = tuple[Tensor, Tensor, Tensor]


class Encoder(nn.Module):
    """A Star-Transformer that joins each node with the relay. Without HiStar, a plain one."""

    def __init__(self, width: int, length: int, star: bool) -> None:
        super().__init__()
        self.star, self.positions = star, nn.Parameter(0.1 * torch.randn(length, width))
        self.layers = nn.ModuleList(
            StarLayer(width) if star else _plain(width) for _ in range(LAYERS)
        )
        self.join = nn.Sequential(nn.Linear(2 * width, width), nn.LayerNorm(width))

    def forward(self, inputs: Tensor, real: Tensor, aligned: Aligned | None = None) -> Tensor:
        nodes = inputs = inputs + self.positions[: inputs.shape[1]]
        relay = (inputs * real[..., None]).sum(1, keepdim=True) / real.sum(1)[:, None, None]
        for layer in self.layers:
            if self.star:
                nodes, relay = layer(nodes, relay, inputs, real, aligned)
            else:
                nodes = layer(nodes, src_key_padding_mask=~real)
        joined: Tensor = self.join(torch.cat([nodes, relay.expand_as(nodes)], 2))
        return joined


def _plain(width: int) -> nn.Module:
    return nn.TransformerEncoderLayer(width, HEADS, width, DROPOUT, batch_first=True)


class DecoderLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.own, self.other = (nn.MultiheadAttention(width, HEADS, batch_first=True) for _ in "12")
        self.feed = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, states: Tensor, memory: Tensor, real: Tensor, user: Tensor) -> Tensor:
        later = torch.ones(*[states.shape[1]] * 2, dtype=torch.bool, device=states.device).triu(1)
        heard = self.own(states, states, states, attn_mask=later, need_weights=False)[0]
        states = self.norms[0](states + self.dropout(heard) + user[:, None])
        heard = self.other(states, memory, memory, ~real, need_weights=False)[0]
        states = self.norms[1](states + self.dropout(heard))
        out: Tensor = self.norms[2](states + self.dropout(self.feed(states)))
        return out


Memory = tuple[Tensor, Tensor, Tensor]  # A vector for each utterance, their mask, and the user.


class Generator(nn.Module):
    def __init__(self, words: int, settings: CrgisSettings) -> None:
        super().__init__()
        width, star = settings.width, settings.without != "HiStar"
        self.aligns, self.scale = settings.without != "Align", width**0.5
        self.embedding = nn.Embedding(words, width)  # The output layer shares it.
        self.embedding.weight.data /= self.scale
        self.tokens, self.summary = Encoder(width, 1 + TOKENS, star), _plain(width)
        self.utterances = Encoder(width, UTTERANCES, star)
        self.from_entity = nn.Linear(settings.entity_width, width)
        self.from_user = nn.Linear(settings.entity_width, width)
        self.positions = nn.Parameter(0.1 * torch.randn(2 + TOKENS, width))
        self.layers = nn.ModuleList(DecoderLayer(width) for _ in range(LAYERS))

    def encode(self, turns: Sequence[list[list[int]]], where: Tensor, interest: Interest) -> Memory:
        """Each utterance starts with its class token. `where` is (turns, utterances, mentions)."""
        rows = [row for utterances in turns for row in utterances]
        order = torch.tensor([len(row) for row in rows]).argsort(stable=True)
        vectors = []
        for some in order.chunk(3):  # Those of like length together, to spare padding.
            tokens, _ = padded([rows[n] for n in some], self.positions)
            states = self.tokens(self.embedding(tokens) * self.scale, tokens != PADDING)
            vectors.append(self.summary(states, src_key_padding_mask=tokens == PADDING)[:, 0])
        counts = [len(utterances) for utterances in turns]
        inputs = nn.utils.rnn.pad_sequence(torch.cat(vectors)[order.argsort()].split(counts), True)
        real = (torch.arange(max(counts)) < torch.tensor(counts)[:, None]).to(inputs.device)
        aligned = self.from_entity(interest.nodes), where, self.from_entity(interest.star)
        memory = self.utterances(inputs, real, aligned if self.aligns else None)
        return memory, real, self.from_user(interest.user)

    def decode(self, tokens: Tensor, memory: Memory) -> Tensor:
        """The first token may tell the kind of path, so every position gets it."""
        words = self.embedding(tokens) * self.scale
        states: Tensor = words + words[:, :1] + self.positions[: tokens.shape[1]]
        for layer in self.layers:
            states = layer(states, *memory)
        return states

    def logits(self, states: Tensor) -> Tensor:
        return states @ self.embedding.weight.T

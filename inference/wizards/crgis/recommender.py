"""CR-GIS's recommender: an R-GCN, a star graph over the mentions, and a sequence encoder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, logsigmoid, one_hot

from inference.wizards.crgis.graph import Graph
from inference.wizards.crgis.recommending import MOST_MENTIONS
from inference.wizards.crgis.settings import CrgisSettings
from inference.wizards.vocabulary import padded


class RGCN(nn.Module):
    """One layer on one-hot inputs: an entity's own vector, plus each relation's mean message."""

    def __init__(self, graph: Graph, settings: CrgisSettings) -> None:
        super().__init__()
        count, width, bases = len(graph), settings.entity_width, settings.bases
        self.own = nn.Parameter(0.02 * torch.randn(count, width))
        self.bases = nn.Parameter(0.02 * torch.randn(count * bases, width))
        self.mix = nn.Parameter(torch.randn(graph.kind_count, bases) / bases**0.5)
        # An entity sends one message along all its edges of a relation, so that is made once.
        sent, message = np.unique(
            graph.starts * graph.kind_count + graph.kinds, return_inverse=True
        )
        heard = graph.ends * graph.kind_count + graph.kinds
        order = graph.ends.argsort(kind="stable")
        layout = {
            "senders": sent[:, None] // graph.kind_count * bases + np.arange(bases),
            "kinds": sent % graph.kind_count,
            "messages": message[order],
            "shares": (1 / np.bincount(heard)[heard][order]).astype(np.float32),
            "offsets": np.searchsorted(graph.ends[order], np.arange(count)),
        }
        for name, values in layout.items():
            self.register_buffer(name, torch.from_numpy(values), persistent=False)

    def forward(self) -> Tensor:
        """(entities, width)"""
        senders, kinds, messages, shares, offsets = self.buffers()
        sent = embedding_bag(senders, self.bases, mode="sum", per_sample_weights=self.mix[kinds])
        heard = embedding_bag(messages, sent, offsets, mode="sum", per_sample_weights=shares)
        return self.own + heard


@dataclass(frozen=True)
class Interest:
    """What a batch's mentions say of each person."""

    nodes: Tensor  # (turns, mentions, width), in the order of mention.
    star: Tensor  # (turns, width)
    user: Tensor  # (turns, width)


class Recommender(nn.Module):
    def __init__(self, graph: Graph, settings: CrgisSettings) -> None:
        super().__init__()
        width, self.settings = settings.entity_width, settings
        self.rgcn = RGCN(graph, settings)
        self.nobody = nn.Parameter(torch.zeros(width))  # Stands in where nothing was mentioned.
        self.incoming, self.outgoing = nn.Linear(width, width), nn.Linear(width, width)
        self.gru = nn.GRUCell(2 * width, width)
        self.positions = nn.Parameter(0.02 * torch.randn(MOST_MENTIONS, width))
        self.norm = nn.Sequential(nn.LayerNorm(width), nn.Dropout(0.5))
        self.encoder = nn.TransformerEncoderLayer(width, 2, width, batch_first=True)
        self.bias = nn.Parameter(torch.zeros(len(graph)))
        self.to_goal = nn.Linear(width, width)

    def interest(self, entities: Tensor, mentioned: Sequence[list[int]]) -> Interest:
        distinct = [list(dict.fromkeys(row)) or [-1] for row in mentioned]
        places = [
            [own.index(e) for e in row or [-1]]
            for own, row in zip(distinct, mentioned, strict=True)
        ]
        (ids, counts), (order, lengths) = padded(distinct, entities), padded(places, entities)
        real, said = (
            (torch.arange(int(n.max())) < n[:, None]).to(entities.device) for n in (counts, lengths)
        )
        nodes = entities[ids].where(ids[..., None] >= 0, self.nobody)  # (turns, distinct, width)
        star = (nodes * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        if self.settings.without != "ImpEnc":
            steps = one_hot(order, ids.shape[1]).float() * said[..., None]
            nodes, star = self._star_graph(
                nodes, star, (steps[:, :-1].mT @ steps[:, 1:]).sign(), real
            )
        nodes = nodes.take_along_dim(order[..., None], 1)
        if self.settings.without == "SeqEnc":
            return Interest(nodes, star, star)
        sequence = torch.cat(
            [self.norm(nodes + self.positions[: order.shape[1]]), star[:, None]], 1
        )
        ignored = torch.cat([~said, ~said[:, :1]], 1)
        return Interest(nodes, star, self.encoder(sequence, src_key_padding_mask=ignored)[:, 0])

    def _star_graph(
        self, nodes: Tensor, star: Tensor, edges: Tensor, real: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`edges` (turns, from, to) join consecutive mentions."""
        inward, outward = (a / a.sum(2, keepdim=True).clamp(min=1) for a in (edges.mT, edges))
        for _ in range(self.settings.rounds):
            heard = torch.cat([inward @ self.incoming(nodes), outward @ self.outgoing(nodes)], 2)
            gated = self.gru(heard.flatten(0, 1), nodes.flatten(0, 1)).view_as(nodes)
            share = (gated @ star[..., None] / star.shape[1] ** 0.5).sigmoid()
            nodes = (1 - share) * gated + share * star[:, None]
            weights = (nodes @ star[..., None]).masked_fill(~real[..., None], -torch.inf).softmax(1)
            star = (weights * nodes).sum(1)
        return nodes, star

    def logits(self, entities: Tensor, interest: Interest) -> Tensor:
        return interest.user @ entities.T + self.bias

    def goal_loss(self, entities: Tensor, stars: Tensor, goals: Tensor) -> Tensor:
        """Summed over goals: each star should be nearer its goal than another entity."""
        others = (goals + torch.randint_like(goals, 1, max(2, len(entities)))) % len(entities)
        near, far = ((self.to_goal(stars) * entities[e]).sum(1).sigmoid() for e in (goals, others))
        return -logsigmoid(near - far).sum()

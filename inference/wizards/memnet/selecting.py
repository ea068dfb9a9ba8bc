"""Knowledge attention, which all three memory networks share.

The context and each sentence are encoded apart, so a sentence's place cannot affect its score.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from cachetools import LRUCache
from pydantic import Field, model_validator
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from inference.dialogue import Pick, Request
from inference.text import keywords
from inference.training import Example, Training
from inference.wizards.memnet.parts import SCRATCH, Part
from inference.wizards.picking import options, sentence_at
from inference.wizards.picking.features import already_said
from inference.wizards.prompting import clip

NO_SENTENCE = "no passages used"  # An ordinary candidate.
SHARPNESS = 20  # What a cosine is multiplied by, to make a logit.
TOGETHER = 32  # Texts of about one length in a pass.
# The paper's settings, where they differ from those that suit pretrained weights.
FROM_SCRATCH = {"rate": 5e-4, "dropout": 0.2, "clip": 0.1, "warm_up": 100, "epochs": 10}


class MemnetSettings(Training):
    base: str
    dropout: float = Field(0, ge=0, lt=1)
    context_tokens: int = Field(128, ge=8, le=384)
    sentence_tokens: int = Field(32, ge=8, le=96)
    sentences: int = Field(6, ge=2)  # Of a panel, in training. The picked one is among them.
    repeats: bool = False  # It may pick a sentence that the Wizard has already said.
    # A few thousand turns teach an encoder little about new topics. 0 is the paper's pick.
    shared_words: float = Field(1, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _scratch_has_its_own_defaults(cls, values: Any) -> Any:
        return FROM_SCRATCH | values if values.get("base") == SCRATCH else values


def context_of(part: Part, requests: Sequence[Request], most: int) -> list[list[int]]:
    """The topic, and then as many of the latest tokens as fit."""
    turns = part.tokens([" ".join(request.turns[-12:]) for request in requests], most, end=True)
    topics = part.tokens([request.topic for request in requests], most // 4)
    return [
        topic + said[len(topic) - most :] if request.topic else said
        for request, topic, said in zip(requests, topics, turns, strict=True)
    ]


def knowledge_of(request: Request, pick: Pick | None) -> str:
    if pick is None:
        return NO_SENTENCE
    title, sentence = request.passages[pick.passage].title, sentence_at(request, pick)
    return f"{title}: {sentence}" if title else sentence


def pool(part: Part, states: Tensor, mask: Tensor) -> Tensor:
    """One vector a row, whose dot products are logits."""
    summed = (states.float() * mask[..., None]).sum(1)  # (rows, width)
    if part.pretrained:  # Its states have no agreed scale.
        return normalize(summed) * math.sqrt(SHARPNESS)
    return summed / (mask.sum(1, keepdim=True) * states.shape[2]).sqrt()


def embed(part: Part, texts: Sequence[str], most: int) -> Tensor:
    """(texts, width)"""
    rows = part.tokens(texts, most)
    order = torch.tensor([len(row) for row in rows]).argsort(stable=True)
    parts = [pool(part, *part.encode([rows[i] for i in some])) for some in order.split(TOGETHER)]
    return torch.cat(parts)[order.argsort()]


def dot(rows: Tensor, others: Tensor) -> Tensor:
    """(rows, others), in full precision."""
    with torch.autocast(rows.device.type, enabled=False):
        return rows.float() @ others.float().T


class Remembered:
    """Each text's vector is made once."""

    def __init__(self, make: Callable[[Sequence[str]], Tensor]) -> None:
        self.make, self.kept = make, LRUCache[str, Tensor](30_000)

    def of(self, texts: Sequence[str]) -> Tensor:
        known = {text: self.kept[text] for text in texts if text in self.kept}
        if new := [text for text in texts if text not in known]:
            known |= zip(new, self.make(new), strict=True)
            self.kept.update(known)
        return torch.stack([known[text] for text in texts])


def _shared_words(request: Request, texts: Sequence[str]) -> list[float]:
    """Each text's cosine with the topic and the last message, as sets of content words."""
    asked = keywords(clip(" ".join((request.topic, *request.turns[-1:]))))
    owns = (keywords(clip(text)) for text in texts)
    return [len(own & asked) / math.sqrt(max(1, len(own) * len(asked))) for own in owns]


@dataclass
class Attention:
    """A training batch over its panels' distinct sentences."""

    loss: Tensor
    gold: Tensor  # (turns, width): the picked sentence.
    attended: Tensor  # (turns, width): the panel's sentences, weighted by attention.


class Selector:
    def __init__(self, part: Part, settings: MemnetSettings) -> None:
        self.part, self.settings = part, settings
        # A dialogue shows its topic's article again on every turn.
        self.vectors = Remembered(lambda texts: embed(part, texts, settings.sentence_tokens))

    def contexts(self, requests: Sequence[Request]) -> tuple[Tensor, Tensor]:
        return self.part.encode(context_of(self.part, requests, self.settings.context_tokens))

    def train(self, batch: Sequence[Example], contexts: Tensor) -> Attention:
        """Other turns' sentences are free negatives, so they join the loss but not the panel."""
        places: dict[str, int] = {}
        panels = []
        for one in batch:
            gold = knowledge_of(one.request, one.pick)
            others = sorted({knowledge_of(one.request, p) for p in options(one.request)} - {gold})
            drawn = random.sample(others, min(len(others), self.settings.sentences - 1))
            panels.append([places.setdefault(t, len(places)) for t in (gold, *drawn, NO_SENTENCE)])
        sentences = embed(self.part, list(places), self.settings.sentence_tokens)
        logits = dot(contexts, sentences)  # (turns, sentences)
        shown = torch.zeros_like(logits, dtype=torch.bool)
        for row, panel in enumerate(panels):
            shown[row, panel] = True
        golds = torch.tensor([panel[0] for panel in panels], device=logits.device)
        weights = logits.masked_fill(~shown, -torch.inf).softmax(1)
        return Attention(cross_entropy(logits, golds), sentences[golds], weights @ sentences)

    def attend(self, request: Request, context: Tensor) -> tuple[Pick | None, Tensor]:
        """The best sentence, and the panel's sentences weighted by attention, (width)."""
        picks: list[Pick | None] = list(options(request))
        if len(picks) > 1 and not self.settings.repeats:
            picks = [p for p in picks if p and not already_said(request, p)] + [None]
        elif len(picks) != 1:  # A panel of one sentence means "use this one".
            picks.append(None)
        by_text = {knowledge_of(request, pick): pick for pick in reversed(picks)}
        texts = sorted(by_text)  # Even a tie does not depend on the panel's order.
        sentences = self.vectors.of(texts)
        logits = dot(context[None], sentences)[0]
        shared = logits.new_tensor(_shared_words(request, texts))
        best = (logits + SHARPNESS * self.settings.shared_words * shared).argmax()
        return by_text[texts[int(best)]], logits.softmax(0) @ sentences

    def pick(self, requests: Sequence[Request], contexts: Tensor) -> list[Pick | None]:
        return [self.attend(*pair)[0] for pair in zip(requests, contexts, strict=True)]

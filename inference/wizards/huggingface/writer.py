"""Choosing one turn's tokens. Nothing here knows of the batch, so nothing depends on it."""

import zlib
from collections import defaultdict
from typing import Any

import torch
from transformers import RepetitionPenaltyLogitsProcessor, TopPLogitsWarper

from inference.wizards.grounded import Task, tidy
from inference.wizards.huggingface import Decoding
from inference.wizards.huggingface.faults import Faults, Span

REVISED = -1  # In place of a token.


class Writer:
    def __init__(
        self, task: Task, prompt: list[int], decoding: Decoding, tokenizer: Any, ends: set[int]
    ) -> None:
        self.prompt, self.decoding, self.tokenizer, self.ends = prompt, decoding, tokenizer, ends
        self.room = decoding.max_new_tokens
        self.tokens: list[int] = []
        self.text = ""
        self.ended = False
        self.source: list[int] = tokenizer.encode(f" {task.sentence}", add_special_tokens=False)
        self.random = torch.Generator().manual_seed(zlib.crc32(f"{decoding.seed}{prompt}".encode()))
        self.faults = Faults(task) if decoding.revisions and task.english else None
        self.revisions = 0
        self._steps: list[tuple[int, float]] = []  # Each token's last character, and its lead.
        self._banned: dict[tuple[int, ...], list[int]] = defaultdict(list)  # By what came before.

    @property
    def done(self) -> bool:
        return self.ended or len(self.tokens) == self.room

    def add(self, logits: torch.Tensor) -> int:
        """Choose the next token, given the model's score for each. It may take some back."""
        scores = self._scores(logits.to(torch.float32, copy=True))
        token = int(scores.argmax())
        self.tokens.append(token)
        self.ended = token in self.ends
        if not self.ended:
            self.text = self.tokenizer.decode(self.tokens, skip_special_tokens=True)
        # A model that was not trained to chat goes on to write the next speaker's line.
        reply, newline, _ = self.text.rpartition("\n")
        if newline and tidy(reply):
            self.text, self.ended = reply, True
        if self.faults and self.revisions < self.decoding.revisions:
            best = float(scores[token])
            scores[token] = -torch.inf
            self._steps.append((len(self.text), best - float(scores.max())))
            if fault := self.faults.find(self.text, whole=self.ended):
                self._revise(fault)
                return REVISED
        return token

    def _revise(self, fault: Span) -> None:
        """Go back to where, within the fault, the model came nearest to writing something else."""
        ends = [0, *(end for end, _ in self._steps)]
        inside = [
            i for i in range(len(self.tokens)) if ends[i + 1] > fault[0] and ends[i] < fault[1]
        ]
        at = min(inside, key=lambda i: self._steps[i][1], default=len(self.tokens) - 1)
        self._banned[tuple(self.tokens[:at])].append(self.tokens[at])
        del self.tokens[at:], self._steps[at:]
        self.text, self.ended = self.text[: ends[at]], False
        self.revisions += 1

    def guess(self, most: int, *, bold: bool) -> list[int]:
        """The tokens that follow in the sentence, if the reply seems to be quoting it."""
        for length in (3, 2, 1) if bold else (3, 2):
            tail = self.tokens[-length:]
            for end in range(length, len(self.source)):
                if self.source[end - length : end] == tail:
                    return self.source[end : end + min(most, self.room - len(self.tokens) - 1)]
        return []

    def _scores(self, logits: Any) -> Any:
        """Scores whose highest is the token to take."""
        decoding, scores = self.decoding, logits[None]
        if banned := self._banned.get(tuple(self.tokens)):
            scores[0, banned] = -torch.inf
        so_far: Any = torch.tensor([self.tokens], dtype=torch.long)
        if decoding.repetition_penalty > 1:
            scores = RepetitionPenaltyLogitsProcessor(decoding.repetition_penalty)(so_far, scores)
        if decoding.temperature:
            scores = scores / decoding.temperature
            if decoding.top_p < 1:
                scores = TopPLogitsWarper(decoding.top_p)(so_far, scores)
            # With Gumbel noise, the highest score is a sample.
            scores = scores - torch.empty_like(scores).exponential_(generator=self.random).log()
        return scores[0]

"""The original task's automatic measures, for any Wizard."""

import math
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from inference.dialogue import Reply, Request
from inference.errors import InputError
from inference.knowledge.index import Index
from inference.text import copied, f1, letters
from inference.training import (
    Example,
    describing,
    distractors,
    examples,
    folders,
    recommending,
    splits,
)
from inference.wizards import Spec, WizardError, definitions, load
from inference.wizards.batches import BATCH, Batcher
from inference.wizards.picking import options, sentence_at

CANDIDATES = 100
RECALLS = ((1, 2), (1, 10), (2, 10), (5, 10))
Figures = dict[str, Any]
Progress = Callable[[str], None]


def evaluate(
    spec: Spec,
    data: Path,
    *,
    limit: int | None = None,
    corpus: Index | None = None,
    model_turns: bool = False,
    progress: Progress = lambda text: None,
) -> Figures:
    """Figures by split. Turns that the Wizard was trained on are left out, and counted."""
    progress(f"Reading {data}")
    every = examples.read(data, model_turns=model_turns)
    place = spec.settings.get("folder") or spec.settings.get("model")
    known = folders.trained_on(Path(place)) if isinstance(place, str) else set()
    fresh = [one for one in every if splits.fingerprint(one) not in known]
    if not fresh:
        raise InputError(f"This Wizard was trained on every turn of {data}. Give it other turns.")
    progress("Loading the model")
    judge = Judge(Batcher(load(spec)), progress)
    figures: Figures = {"trained_on_and_left_out": len(every) - len(fresh), "splits": {}}
    for name, group in splits.for_testing(fresh).items():
        asked = describing.one_each(group) if describing.are_records(group) else group
        chosen = random.Random(0).sample(asked, min(limit or len(asked), len(asked)))
        figures["splits"][name] = judge.of(chosen, group, corpus)
    return figures


def of_folder(
    folder: Path,
    turns: Sequence[Example],
    source: Sequence[Example],
    progress: Progress,
    deadline: float,
) -> Figures:
    judge = Judge(Batcher(load(definitions.in_folder(folder))), progress, deadline)
    return judge.of(turns, source)


@dataclass
class Tally:
    """What one way of asking has given so far."""

    scores: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    surprise: float = 0
    tokens: int = 0

    def figures(self) -> Figures:
        means = {name: round(fmean(values), 4) for name, values in self.scores.items()}
        if self.tokens:
            means["perplexity"] = round(math.exp(self.surprise / self.tokens), 2)
        return means


@dataclass
class Judge:
    batcher: Batcher
    progress: Progress
    deadline: float = math.inf

    def of(
        self, turns: Sequence[Example], source: Sequence[Example], corpus: Index | None = None
    ) -> Figures:
        """False replies, distractors and a record's other descriptions come from `source`."""
        if describing.are_records(turns):
            asked = describing.one_each(turns)
            texts = [reply.text for batch in self._batches(asked) for reply in self._answer(batch)]
            return describing.figures(asked[: len(texts)], texts, source)
        turns = distractors.fill(turns, source, corpus, self.progress)
        ranks = getattr(self.batcher.wizard, "ranks", False)
        pool = list(dict.fromkeys(one.reply for one in source if one.reply)) if ranks else []
        grounded, predicted, gold = any(one.pick for one in source), Tally(), Tally()
        answered: list[tuple[Example, Reply]] = []
        annotated = getattr(self.batcher.wizard, "annotated", lambda one: one)
        for batch in self._batches(turns):
            for one, reply in zip(batch, self._ask(batch, pool, predicted), strict=True):
                answered.append((annotated(one), reply))
                if grounded and len(options(one.request)) > 1:
                    _score_pick(one, reply, predicted.scores)
            if grounded:
                self._ask([_with_gold(one) for one in batch if one.reply], pool, gold)
        counts = {"turns": len(answered), "drawn_panels": sum(one.drawn for one, _ in answered)}
        ways = {"predicted": predicted.figures(), "gold": gold.figures()}
        ways["recommending"] = recommending.figures(answered)
        return counts | {name: found for name, found in ways.items() if found}

    def _batches(self, turns: Sequence[Example]) -> Iterator[Sequence[Example]]:
        for done in range(0, len(turns), BATCH):
            if done and time.monotonic() > self.deadline:
                return
            self.progress(f"Evaluating: {done:,} of {len(turns):,}")
            yield turns[done : done + BATCH]

    def _answer(self, batch: Sequence[Example]) -> list[Reply]:
        answers = self.batcher.answer([one.request for one in batch])
        if failure := next((one for one in answers if isinstance(one, WizardError)), None):
            raise InputError(f"The Wizard failed. {failure}")
        return [one for one in answers if isinstance(one, Reply)]

    def _ask(self, batch: Sequence[Example], pool: list[str], tally: Tally) -> list[Reply]:
        """F1 is of the Wizard's own reply. Only the ranking has the true one to choose."""
        replies = self._answer(batch)
        answered = [(e, reply) for e, reply in zip(batch, replies, strict=True) if e.reply]
        for one, reply in answered:
            _score_reply(one, reply, tally.scores)
        ranked = [_with_candidates(one, pool) for one, _ in answered if len(pool) > 1]
        for one, reply in zip(ranked, self._answer(ranked), strict=True):
            _score_ranking(one, reply, tally.scores)
        surprise = getattr(self.batcher.wizard, "surprise", None)
        if surprise and answered:
            # The sentence is the one that it has just picked, so it need not pick again.
            requests = [_with_gold(replace(e, pick=reply.pick)).request for e, reply in answered]
            summed, tokens = surprise(requests, [one.reply for one, _ in answered])
            tally.surprise, tally.tokens = tally.surprise + summed, tally.tokens + tokens
        return replies


def _with_candidates(example: Example, pool: list[str]) -> Example:
    """The true reply among false ones, in a random place, so that a tie falls by chance."""
    chance = random.Random(splits.fingerprint(example))
    false = example.false
    if len(false) < 2:
        drawn = chance.sample(pool, min(CANDIDATES, len(pool)))
        false = tuple(text for text in drawn if text != example.reply)[: CANDIDATES - 1]
    candidates = tuple(chance.sample([example.reply, *false], 1 + len(false)))
    return replace(example, false=false, request=replace(example.request, candidates=candidates))


def _score_ranking(example: Example, reply: Reply, scores: dict[str, list[float]]) -> None:
    """A smaller test takes the first few false replies."""
    order = [example.request.candidates[place] for place in reply.ranking]
    above = set(order[: order.index(example.reply)])
    scores["reply_r1"].append(not above)
    scores["reply_chance"].append(1 / len(order))
    for k, among in RECALLS:
        if among <= len(order):
            beaten = sum(text in above for text in example.false[: among - 1])
            scores[f"r{k}_of_{among}"].append(beaten < k)


def _with_gold(example: Example) -> Example:
    passage = distractors.picked(example)
    request = replace(example.request, passages=(passage,) if passage else ())
    return replace(example, request=request, pick=options(request)[0] if passage else None)


def _sentence(request: Request, owner: Example | Reply) -> str:
    return sentence_at(request, owner.pick) if owner.pick else ""


def _score_pick(example: Example, reply: Reply, scores: dict[str, list[float]]) -> None:
    request = example.request
    wanted, got = _sentence(request, example), _sentence(request, reply)
    scores["knowledge_r1"].append(letters(got) == letters(wanted))
    scores["knowledge_chance"].append(1 / (len(options(request)) + 1))


def _score_reply(example: Example, reply: Reply, scores: dict[str, list[float]]) -> None:
    request = example.request
    scores["f1"].append(f1(reply.text, example.reply))
    if sentence := _sentence(request, reply):
        scores["sentence_f1"].append(f1(reply.text, sentence))
        scores["copies"].append(bool(copied(reply.text, [sentence])))

"""The one training loop. A run that is stopped and resumed ends as if it had never stopped."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from inference.errors import InputError
from inference.training import Example, Model, Stage
from inference.wizards.huggingface.loading import choose_hardware

SORTED_BATCHES = 16  # Turns of like length share a batch, drawn from this many batches' worth.
SAVE_SECONDS = 120
COOLING = 0.25  # In this last share of a time limit, the rate falls to nothing.


@dataclass
class State:
    stage: int = 0
    step: int = 0
    misses: int = 0
    seconds: float = 0
    history: list[dict[str, Any]] = field(default_factory=list)  # Each validation.


@dataclass
class Loop:
    model: Model[Any]
    train: Sequence[Example]
    valid: Sequence[Example]
    resume: Path
    keep: Callable[[State], None]  # Called whenever the weights are the best so far.
    progress: Callable[[str], None]
    deadline: float = math.inf  # On the monotonic clock.

    def run(self) -> bool:
        """False if time ran out first. Either way the model is left with its best weights."""
        self.device, self.dtype = choose_hardware(
            "auto", "auto" if self.model.halves else "float32"
        )
        network = self.model.network.to(self.device)
        self.weights = {n: p for n, p in network.named_parameters() if p.requires_grad}
        self.saved = torch.load(self.resume, self.device) if self.resume.exists() else {}
        self.state = State(**self.saved.get("state", {}))
        self._take(self.saved.get("weights", {}))
        stages, whole = self.model.stages(), True
        for number in range(self.state.stage, len(stages)):
            now, shares = time.monotonic(), [stage.share for stage in stages[number:]]
            whole = self._stage(
                stages[number], now + (self.deadline - now) * shares[0] / sum(shares)
            )
            self._take(self.best)
            self.state.stage, self.state.step, self.state.misses = number + 1, 0, 0
        if whole:
            self.resume.unlink(missing_ok=True)
        return whole

    def _stage(self, stage: Stage, until: float) -> bool:
        settings, state, began = self.model.settings, self.state, time.monotonic()
        self.optimizer = torch.optim.AdamW(
            self.weights.values(), betas=(0.9, 0.98), weight_decay=0, fused=True
        )
        self.check_seconds, self.ticked = 0.0, began
        if saved := self.saved:
            self.optimizer.load_state_dict(saved["optimizer"])
            self.best, self.saved = saved["best"], {}
        else:
            self._validate(stage)
        per_epoch = math.ceil(len(self.train) / settings.batch)
        total = per_epoch * (stage.epochs or settings.epochs)
        every = math.ceil(per_epoch / settings.checks)
        batches: list[Sequence[Example]] = []
        while state.step < total and state.misses < settings.patience:
            epoch, place = divmod(state.step, per_epoch)
            if not batches or not place:
                batches = self._batches(epoch)
            left = until - self.check_seconds - time.monotonic()
            cooling = (
                min(1, max(0.01, left / (COOLING * (until - began)))) if until < math.inf else 1
            )
            warming = (state.step + 1) / (settings.warm_up + 1)
            rate = stage.rate * min(warming, 1 - state.step / total, cooling)
            loss = self._step(stage, batches[place], rate)
            self.progress(f"{stage.name}: step {state.step:,} of {total:,}, loss {loss:.3f}")
            if state.step % every == 0 or state.step == total or left <= 0:
                self._validate(stage)
            elif time.monotonic() - self.ticked > SAVE_SECONDS:
                self._save()
            if left <= 0:
                return bool(state.step == total)
        return True

    def _batches(self, epoch: int) -> list[Sequence[Example]]:
        size, chance = (
            self.model.settings.batch,
            random.Random(f"{self.model.settings.seed} {epoch}"),
        )
        order = chance.sample(self.train, len(self.train))
        batches: list[Sequence[Example]] = []
        for start in range(0, len(order), size * SORTED_BATCHES):
            some = sorted(order[start : start + size * SORTED_BATCHES], key=_length)
            batches += [some[first : first + size] for first in range(0, len(some), size)]
        return chance.sample(batches, len(batches))

    def _step(self, stage: Stage, batch: Sequence[Example], rate: float) -> float:
        self._seed(f"{self.state.stage} {self.state.step}")
        self.model.network.train()
        with self._precision():
            loss = stage.loss(batch)
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(self.weights.values(), self.model.settings.clip)
        if not norm.isfinite():
            raise InputError("Training has diverged. Lower `rate`. The best weights are kept.")
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.state.step += 1
        return float(loss.detach())

    def _validate(self, stage: Stage) -> None:
        began, state, size = time.monotonic(), self.state, self.model.settings.batch
        self.progress(f"{stage.name}: validating")
        self._seed("validation")
        self.model.network.eval()
        batches = [self.valid[first : first + size] for first in range(0, len(self.valid), size)]
        with torch.no_grad(), self._precision():
            summed = sum(len(b) * float(stage.loss(b)) for b in batches)
        loss = summed / len(self.valid)
        earlier = [one["loss"] for one in state.history if one["stage"] == stage.name]
        state.history.append({"stage": stage.name, "step": state.step, "loss": loss})
        state.misses = 0 if loss < min(earlier, default=math.inf) else state.misses + 1
        if not state.misses:
            self.best = {name: weight.detach().clone() for name, weight in self.weights.items()}
            self._tick()
            self.keep(state)
        self._save()
        self.check_seconds = time.monotonic() - began

    def _save(self) -> None:
        self._tick()
        saved = {"state": asdict(self.state), "weights": self.weights, "best": self.best}
        draft = self.resume.with_suffix(".draft")
        torch.save(saved | {"optimizer": self.optimizer.state_dict()}, draft)
        draft.replace(self.resume)

    def _tick(self) -> None:
        now = time.monotonic()
        self.state.seconds, self.ticked = self.state.seconds + now - self.ticked, now

    @torch.no_grad()
    def _take(self, weights: dict[str, Any]) -> None:
        for name, weight in weights.items():
            self.weights[name].copy_(weight)

    def _seed(self, moment: str) -> None:
        """Chance depends on the moment alone, so a checkpoint need not hold its state."""
        random.seed(f"{self.model.settings.seed} {moment}")
        torch.manual_seed(random.getrandbits(60))

    def _precision(self) -> Any:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)


def _length(example: Example) -> int:
    return sum(map(len, example.request.turns))

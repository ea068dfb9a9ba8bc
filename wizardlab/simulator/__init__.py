"""Simulated participants, who use the same pages and sockets as browsers do."""

import asyncio
import random
from collections import Counter
from typing import Any
from uuid import UUID

import numpy as np
from django.db import connection
from tqdm import tqdm
from uvicorn.loops.auto import auto_loop_factory

from wizard_app.chat.models import Dialogue, Ending, Turn
from wizard_app.crowd.identity import simulation_token
from wizard_app.studies.config import HUMAN
from wizard_app.studies.models import Study
from wizardlab.simulator.participant import Participant, TurnedAway
from wizardlab.simulator.plan import Plan, Tally

__all__ = ["Plan", "run", "simulate"]


def simulate(study: Study, url: str, **options: Any) -> dict[str, Any]:
    config = study.config
    plan = Plan(
        link=lambda group: f"{url}s/{simulation_token(study.name, group)}/",
        config=config,
        shifts=config.wizard_hourly is not None,
        paired=config.wizard == HUMAN and study.kind == Study.Kind.STUDY,
        **options,
    )
    connection.close()  # The database may be restarted meanwhile.
    tally = run(plan)
    # Only now, so that what a crash late in the run has lost is counted too.
    stored: Counter[tuple[str, str, str]] = Counter()
    ids, completed = list(tally.dialogues), 0
    for start in range(0, len(ids), 500):
        some = list(map(UUID, ids[start : start + 500]))
        turns = Turn.objects.filter(dialogue__in=some, seat__visit__isnull=False)
        rows = turns.values_list("dialogue", "seat__role", "text")
        stored.update((str(dialogue), role, text) for dialogue, role, text in rows)
        completed += Dialogue.objects.filter(pk__in=some, ending=Ending.COMPLETED).count()
    return {
        "arrivals": tally.arrivals,
        "completed": completed,
        "lost": (tally.acknowledged - stored).total(),
        "duplicated": sum(count - 1 for count in stored.values()),
        "message_ms": _percentiles(tally.message_seconds),
        "panel_ms": _percentiles(tally.panel_seconds),
    }


def run(plan: Plan) -> Tally:
    try:
        with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
            return runner.run(_run(plan))
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


async def _run(plan: Plan) -> Tally:
    tally, chance = Tally(plan.dialogues), random.Random(plan.seed)
    wizards = plan.config.wizard_group or ""
    groups = ["", wizards] if plan.paired and not plan.shifts else [""]
    most = plan.dialogues * len(groups)
    dropouts = set(chance.sample(range(most), round(plan.dropout * most)))
    numbers = iter(range(most))

    def person(group: str, drops_out: bool) -> Participant:
        made = Participant(plan, tally, random.Random(chance.random()), group)
        if drops_out:
            made.leaves_after = chance.randrange(max(1, plan.config.min_turns - 1))
        return made

    async def lane(number: int) -> None:
        await asyncio.sleep(number * len(groups) / plan.arrivals)
        while tally.take_dialogue():
            people = [person(group, next(numbers) in dropouts) for group in groups]
            try:
                await asyncio.gather(*(one.take_part() for one in people))
            except TurnedAway:
                if not tally.arrivals:
                    raise
                return
            bar.update(plan.dialogues - tally.to_start - bar.n)

    lanes = min(plan.concurrent, plan.dialogues)
    with tqdm(total=plan.dialogues, desc="Simulating", delay=1, mininterval=1, leave=False) as bar:
        async with asyncio.TaskGroup() as tasks:
            on_duty = [person(wizards, False) for _ in range((lanes + 1) // 2 * plan.shifts)]
            for wizard in on_duty:
                tasks.create_task(wizard.take_part())
            await asyncio.wait([tasks.create_task(lane(n)) for n in range(lanes)])
            for wizard in on_duty:
                await wizard.end_shift()
    return tally


def _percentiles(seconds: list[float]) -> dict[str, float | None]:
    return {
        f"p{rank}": round(float(np.percentile(seconds, rank)) * 1000, 1) if seconds else None
        for rank in (50, 99)
    }

"""Drawing what third parties will rate from a study's stored dialogues."""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from evaluation.models import Assignment, Item
from evaluation.plans import JudgingPlan
from inference.errors import InputError
from wizard_app.chat.models import Ending, Seat, Turn
from wizard_app.crowd.models import Cohort, Role
from wizard_app.studies.config import HUMAN
from wizard_app.studies.models import Study


def _rated_seats(source: Study) -> dict[UUID, tuple[int, str, str]]:
    """For each dialogue that strangers may read: the seat to rate, its system and the topic."""
    unfit = Q(verdict=Seat.Verdict.REJECTED) | Q(stand_in=True) | Q(visit__may_release=False)
    unfit |= Q(extra__may_release=False)  # Imported.
    whole = Q(ending=Ending.COMPLETED) | Q(import_hash__isnull=False)
    dialogues = source.dialogues.filter(whole, cohort=Cohort.REAL, erased=False).exclude(
        pk__in=Seat.objects.filter(unfit, dialogue__study=source).values("dialogue")
    )
    in_round = Assignment.objects.filter(system__study=source)
    systems = dict(in_round.values_list("dialogues", "system__name"))
    systems |= dict(dialogues.exclude(import_hash=None).values_list("pk", "extra__system"))
    seats = Seat.objects.filter(dialogue__in=dialogues).exclude(role=Role.APPRENTICE)
    return {
        key: (pk, str(systems.get(key) or model or (kind == "model" and name) or HUMAN), topic)
        for key, pk, model, kind, name, topic in seats.values_list(
            "dialogue", "pk", "wizard__name", "extra__kind", "name", "dialogue__topic"
        )
    }


@transaction.atomic
def draw(study: Study, plan: JudgingPlan) -> None:
    assert study.round.source
    seats, chance = _rated_seats(study.round.source), random.Random(study.name)
    keys = chance.sample(list(seats), min(len(seats), 2 * plan.items))
    drawn: Iterator[Item]
    if plan.unit == "pair":
        drawn = _pairs(keys, seats)
    elif plan.unit == "turn":
        wanted = {seats[key][0] for key in keys}
        turns = Turn.objects.filter(dialogue__study=study.round.source)
        found = [row for row in turns.values_list("pk", "dialogue", "seat") if row[2] in wanted]
        chance.shuffle(found)
        drawn = (Item(dialogue_id=key, turn_id=pk, system=seats[key][1]) for pk, key, _ in found)
    else:
        drawn = (Item(dialogue_id=key, system=seats[key][1]) for key in keys)
    if not (items := list(itertools.islice(drawn, plan.items))):
        two = " from two systems" if plan.unit == "pair" else ""
        raise InputError(f"{plan.rate!r} has no complete dialogues{two} with consent to release.")
    for item in items:
        item.study = study
    study.items.all().delete()
    Item.objects.bulk_create(items)


def _pairs(keys: list[UUID], seats: dict[UUID, tuple[int, str, str]]) -> Iterator[Item]:
    """Every two systems in turn. A dialogue meets each other system once, on its topic if any."""
    by_system = defaultdict(list)
    for key in keys:
        by_system[seats[key][1]].append(key)

    def between(one: str, two: str) -> Iterator[Item]:
        free = list(by_system[two])
        for key in by_system[one][: len(free)]:
            other = next((k for k in free if seats[k][2] == seats[key][2]), free[-1])
            free.remove(other)
            yield Item(dialogue_id=key, system=one, other_id=other, other_system=two)

    duels = itertools.starmap(between, itertools.combinations(sorted(by_system), 2))
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*duels)))

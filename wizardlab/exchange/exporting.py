"""A study's dialogues on their way out: chosen, masked, logged and written."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from uuid import UUID

from django.db.models import Q
from pydantic import BaseModel, Field

from inference import formats
from inference.dialogue import Dialogue, Participant
from inference.formats.export import Export, Knowledge, Part
from wizard_app.studies import audit
from wizard_app.studies.models import Study
from wizardlab.exchange import describing, masking, reading
from wizardlab.exchange.selecting import Selection, refused_release

HOLD_OUT = 0.1
FEWEST_TOPICS = 20  # With fewer, one topic held out could be most of the data.

Progress = Callable[[int, int], object]  # How many dialogues are done, and of how many.


class Order(BaseModel, frozen=True):
    """Everything that a researcher chooses about an export."""

    format: str
    selection: Selection = Selection()
    unmasked: bool = False
    split: Part | None = None
    seed: int = 0
    hold_out: float | None = Field(None, ge=0, le=1)
    knowledge: Knowledge = "picked"
    licence: str = ""
    attribution: str = ""
    overwrite: bool = False


def log(by: object, study: Study, what: str, selection: Selection, *, unmasked: bool) -> None:
    # The text searched for may itself be someone's address.
    chosen = selection.model_dump(mode="json", exclude_defaults=True, exclude={"unmasked"})
    words = [k if v is True or k == "search" else f"{k} {v}" for k, v in chosen.items()]
    words += ["unmasked"] * unmasked
    audit.record(by, study, what + f" ({', '.join(words)})" * bool(words))


def shared(ids: list[UUID], selection: Selection, *, unmasked: bool) -> list[Dialogue]:
    """A few dialogues, as an export would have them."""
    batch = list(reading.Reader(shared=True, released=selection.released).read(ids))
    return batch if unmasked else list(masking.dialogues(batch))


def participants(study: Study, selection: Selection, *, unmasked: bool) -> Iterator[Participant]:
    people = selection.participants(study)
    while batch := list(itertools.islice(people, reading.BATCH)):
        yield from batch if unmasked else masking.participants(batch)


def export(study: Study, order: Order, out: Path, *, by: object, progress: Progress) -> list[str]:
    """Returns what to tell the researcher."""
    selection, chosen = order.selection, order.selection.of(study)
    unseen, hold_out = _unseen(study, order.hold_out)
    options = Export(
        seed=order.seed,
        unseen=unseen,
        hold_out=hold_out,
        part=order.split,
        knowledge=order.knowledge,
        overwrite=order.overwrite,
        about=describing.about(study, order.licence, order.attribution, hold_out),
        participants=lambda: participants(study, selection, unmasked=order.unmasked),
    )
    options.left_out.update(selection.left_out(study))
    if not selection.released and (refused := refused_release(chosen)):
        options.notes.append(
            f"Not for publication: {_some(refused)} lack consent to release. "
            "The filter `released` leaves them out."
        )

    def dialogues() -> Iterator[Dialogue]:
        needs = "panels" if order.knowledge == "panel" else formats.FORMATS[order.format].needs
        reader = reading.Reader(needs=needs, shared=True, released=selection.released)
        total, done, masked = chosen.count(), 0, 0
        for ids in reading.batches(chosen):
            batch = list(reader.read(ids))
            safe = batch if order.unmasked else list(masking.dialogues(batch))
            masked += sum(one is not two for one, two in zip(batch, safe, strict=True))
            yield from safe
            progress(done := done + len(ids), total)
        if order.unmasked:
            options.notes.append("Contact details and recruiter ids in the text are not masked.")
        elif masked:
            options.notes.append(f"Contact details or ids were masked in {_some(masked)}.")

    # Before the writing, so that nothing can leave without its entry.
    log(by, study, f"Exported {order.format}", selection, unmasked=order.unmasked)
    count = formats.write(order.format, dialogues(), out, options)
    return [f"Wrote {_some(count)}.", *map(_left_out, options.left_out.items()), *options.notes]


def _some(count: int, kind: str = "") -> str:
    return " ".join(filter(None, [f"{count:,}", kind, "dialogue" + "s" * (count != 1)]))


def _left_out(item: tuple[str, int]) -> str:
    why, count = item
    return f"Left out {_some(count) + ' ' + why if ' ' in why else _some(count, why)}."


def _unseen(study: Study, hold_out: float | None) -> tuple[frozenset[str], float]:
    """The unseen topics, and the share of the others to hold out.

    The default rests on the study's list of topics, which does not change as the study grows.
    """
    imported = study.dialogues.exclude(import_hash=None)
    unseen = {
        *study.topics.filter(unseen=True).values_list("title", flat=True),
        *imported.filter(extra__unseen=True).values_list("topic", flat=True).distinct(),
    } - {""}
    if hold_out is None:
        settled = unseen or imported.filter(~Q(extra__split=None)).exists()
        hold_out = 0 if settled or study.topics.count() < FEWEST_TOPICS else HOLD_OUT
    return frozenset(unseen), hold_out

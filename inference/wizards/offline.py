"""Answering a file of turns in this process, with no platform around it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pydantic import BaseModel

from inference.dialogue import Passage, Reply, Request
from inference.files import read_jsonl
from inference.wizards import Spec, WizardError, load
from inference.wizards.batches import Batcher, as_failure
from inference.wizards.settings import Language


class _Line(BaseModel):
    turns: tuple[str, ...]  # Required, so that a file of another shape is not taken for silence.
    topic: str | None = None
    passages: tuple[Passage, ...] | None = None
    candidates: tuple[str, ...] | None = None
    entities: tuple[str, ...] | None = None
    template: tuple[int, ...] | None = None
    language: Language | None = None


def read_requests(path: Path) -> list[Request]:
    lines = read_jsonl(path, _Line)
    return [Request(**{key: value for key, value in line if value is not None}) for line in lines]


def answer_all(spec: Spec, requests: Sequence[Request]) -> Iterator[Reply | WizardError]:
    """The answers in order, as they come."""
    try:
        batcher = Batcher(load(spec))
    except Exception as error:
        yield as_failure(error)
        return
    size = batcher.size
    batches = (requests[start : start + size] for start in range(0, len(requests), size))
    with ThreadPoolExecutor(batcher.at_once) as lanes:
        for answers in (lanes.map if batcher.at_once > 1 else map)(batcher.answer, batches):
            yield from answers

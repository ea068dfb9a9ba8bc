"""From a file of dialogues to a trained folder."""

import hashlib
import math
import random
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from inference.errors import InputError
from inference.files import open_bytes
from inference.knowledge.index import Index
from inference.settings import check
from inference.training import Origin, distractors, evaluating, examples, folders, splits
lazy from inference.training.loop import Loop, State

RUNNING = "Training had not ended."
STOPPED = "Training reached its time limit, and the same command goes on with it."
FINISHED = "Training has ended."
CARD_TURNS = 100  # For the card's figures.
CARD_SHARE = 0.1  # Of a time limit, up to a minute, is kept for them.
_GRAPH = re.compile(r"(?i)(.*[_-])?(graph|triples)\.(tsv|csv|txt)(\.\w+)?")


def train(
    kind: str,
    data: Path,
    out: Path,
    given: dict[str, Any],
    *,
    minutes: float | None = None,
    corpus: Index | None = None,
    graph: Path | None = None,
    model_turns: bool = False,
    progress: Callable[[str], None] = lambda text: None,
) -> dict[str, Any]:
    """Returns the folder's record. A folder with an unfinished run of the same job is resumed."""
    began, allowed = time.monotonic(), 60 * minutes if minutes else math.inf
    model_class = folders.class_of(kind)
    settings = check(model_class.Settings, given)
    if graph and not model_class.needs_graph:
        raise InputError(f"{kind} uses no graph. Leave out --graph.")
    graph = graph or (_graph_beside(data) if model_class.needs_graph else None)
    progress(f"Reading {data}")
    every = model_class.usable(examples.read(data, model_turns=model_turns))
    train, valid = splits.for_training(every)
    if model_class.needs_picks and not any(one.pick for one in train):
        raise InputError(f"{kind} learns from picked sentences, and {data} has none.")
    seen = [splits.fingerprint(one) for one in train]
    record: dict[str, Any] = {
        "version": folders.VERSION,
        "kind": kind,
        "settings": settings.model_dump(mode="json"),
        "data": {"name": data.name, "train": len(train), "valid": len(valid)},
        **{"minutes": 0, "ending": RUNNING, "history": [], "figures": {}},
    }
    record["data"]["digest"] = hashlib.sha256("".join(seen).encode()).hexdigest()
    if graph:
        with open_bytes(graph) as file:
            record["data"]["graph"] = hashlib.sha256(file.read()).hexdigest()

    with _claimed(out, record):
        source = [*train, *valid] if model_class.needs_panels else every
        if model_class.needs_panels:
            filled = distractors.fill(source, source, corpus, progress)
            train, valid = filled[: len(train)], filled[len(train) :]
        progress("Loading the model")
        random.seed(settings.seed)
        model = model_class(settings, Origin(train, graph=graph))

        def note(state: State) -> None:
            record.update(minutes=state.seconds / 60, history=state.history)

        def keep(state: State) -> None:
            note(state)
            folders.save(model, out, record, seen)

        whole = True
        if model.stages():
            deadline = began + allowed - min(60, CARD_SHARE * allowed)
            loop = Loop(model, train, valid, out / folders.RESUME, keep, progress, deadline)
            whole = loop.run()
            note(loop.state)
        else:
            folders.save(model, out, record, seen)
        record["ending"] = FINISHED if whole else STOPPED
        folders.describe(out, record)
        record["figures"] = evaluating.of_folder(
            out, valid[:CARD_TURNS], source, progress, deadline=began + allowed
        )
        folders.describe(out, record)
    return record


def _graph_beside(data: Path) -> Path:
    folder = data if data.is_dir() else data.parent
    found = [file for file in folder.iterdir() if _GRAPH.fullmatch(file.name) and file.is_file()]
    if len(found) != 1:
        raise InputError("This kind needs a knowledge graph. Name a file of triples with --graph.")
    return found[0]


@contextmanager
def _claimed(out: Path, record: dict[str, Any]) -> Iterator[None]:
    """Nothing is overwritten but an unfinished run of this very job."""
    try:
        is_new = not out.exists()
        out.mkdir(parents=True, exist_ok=True)
        if (out / folders.RECORD).exists():
            _require_resumable(out, record)
        elif any(not file.name.startswith((folders.DRAFT, folders.LOCK)) for file in out.iterdir()):
            raise InputError(f"{out} holds other files. Name a new folder.")
        try:
            with FileLock(out / folders.LOCK, blocking=False):
                yield
            (out / folders.LOCK).unlink(missing_ok=True)
        finally:
            if is_new and not (out / folders.RECORD).exists():
                shutil.rmtree(out)
    except Timeout:
        raise InputError(f"Another run is training into {out}.") from None
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror or error}.") from None


def _require_resumable(out: Path, record: dict[str, Any]) -> None:
    earlier = folders.record_of(out)
    if earlier["ending"] == FINISHED:
        raise InputError(f"{out} holds a trained Wizard. Name a new folder.")
    earlier["data"]["name"] = record["data"]["name"]
    if other := next((k for k in ("kind", "data", "settings") if earlier[k] != record[k]), None):
        raise InputError(
            f"{out} holds an unfinished run, with other {other}. "
            "Repeat its command to resume it, or name a new folder."
        )

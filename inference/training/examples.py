"""The Wizard's turns in any file that we read or write."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from pydantic import BaseModel
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from inference import formats
from inference.dialogue import Dialogue, Passage, Pick, Request, passages_of
from inference.disentangling.log import looks_like_a_log
from inference.errors import InputError
from inference.files import reading
from inference.formats import e2e
from inference.formats.records import opening, records
from inference.formats.turns import alternating
from inference.text import letters
from inference.training import Example

LONGEST_CONTEXT = 20  # Turns of a chat log, whose conversations may run to thousands.
SPLIT_FILES = {"train": "train", "dev": "valid", "val": "valid", "test": "test"}  # By their names.
Found = Iterator[tuple[Example, bool]]  # With whether a model made the turn.


def read(path: Path, *, model_turns: bool = False) -> list[Example]:
    """Panels repeat their passages, so each is kept once."""
    kept: dict[Passage, Passage] = {}
    examples, left_out = [], 0
    for example, by_model in _any(path):
        if by_model and not model_turns:
            left_out += 1
            continue
        plain = (Passage(p.title, p.sentences, fields=p.fields) for p in example.request.passages)
        passages = tuple(kept.setdefault(passage, passage) for passage in plain)
        examples.append(replace(example, request=replace(example.request, passages=passages)))
    if left_out and not examples:
        raise InputError(
            f"Every Wizard turn in {path} is a model's. Add --model-turns to use them."
        )
    if not examples:
        raise InputError(f"{path} holds no Wizard turn.")
    return examples


def _any(path: Path) -> Found:
    if tables := sorted(path.glob("*.parquet")) or [path] * (path.suffix == ".parquet"):
        return (found for table in tables for found in _parquet(table))
    if reader := _reader_of(path):
        return reader(path)
    if parts := [
        (file, split, reader)
        for file in sorted(path.glob("*"))
        for start, split in SPLIT_FILES.items()
        if file.name.lower().startswith(start) and (reader := _reader_of(file))
    ]:
        return (
            (replace(one, split=one.split or split), by_model)
            for file, split, reader in parts
            for one, by_model in reader(file)
        )
    return (found for n, one in enumerate(formats.read(path)) for found in _dialogue(one, n))


def _reader_of(path: Path) -> Callable[[Path], Found] | None:
    """For the files that hold turns, and not whole dialogues."""
    if not path.is_file() or looks_like_a_log(path):
        return None
    if not opening(path).startswith(("{", "[")):
        return _descriptions if e2e.looks_like_records(path) else None
    with closing(records(path, dict[str, Any])) as rows:
        _, first = next(rows, ("", {}))
    readers = (("input", _kilt), ("dialogue_dicts", _acute), ("turns", _turns))
    return next((read for key, read in readers if key in first and "seats" not in first), None)


def _descriptions(path: Path) -> Found:
    for _, fields, text in e2e.rows(path, ["ref"]):
        passage = Passage(e2e.title_of(fields), e2e.sentences_of(fields), fields=fields)
        name = "\n".join(sorted(passage.sentences))
        if text:
            yield Example(Request(passages=(passage,)), text, Pick(0, 0), name), False


def _dialogue(dialogue: Dialogue, number: int) -> Found:
    texts: list[str] = []
    name = dialogue.id or str(number)
    if not any(seat.role for seat in dialogue.seats):
        yield from _among_equals(dialogue, name)
        return
    for said in alternating(dialogue, " "):
        turn = said.turn
        if said.role == "wizard":
            request = Request(dialogue.topic, tuple(texts), passages_of(turn.panel))
            split = dialogue.split or ""
            example = Example(request, turn.text, turn.pick, name, split, dialogue.unseen)
            yield example, bool(said.seat.model)
        texts.append(turn.text)


def _among_equals(dialogue: Dialogue, name: str) -> Found:
    """With no Wizard, each change of speaker brings a reply. It may come with false ones."""
    runs = [list(run) for _, run in groupby(dialogue.turns, lambda turn: turn.seat)]
    texts = tuple(" ".join(turn.text for turn in run) for run in runs)
    false = dialogue.extra.get("false_replies", ())
    for number, run in enumerate(runs[1:], 1):
        others = [" ".join(text.split()) for at, text in false if at == number]
        context, panel = texts[max(0, number - LONGEST_CONTEXT) : number], passages_of(run[0].panel)
        request = Request(dialogue.topic, context, panel)
        example = Example(request, texts[number], run[0].pick, name, dialogue.split or "")
        example = replace(example, unseen=dialogue.unseen, false=tuple(others))
        yield example, bool(dialogue.seats[run[0].seat].model)


def _with_sentence(example: Example, title: str, sentence: str | None) -> Example:
    """The pick is where the sentence stands on the panel. If it is not there, it is put there."""
    unseen = example.split.endswith("unseen")
    if not sentence or not (wanted := letters(sentence)):
        return replace(example, unseen=unseen)
    passages = example.request.passages
    for p, passage in enumerate(passages):
        for s, shown in enumerate(passage.sentences):
            if letters(shown) == wanted:
                return replace(example, pick=Pick(p, s), unseen=unseen)
    request = replace(example.request, passages=(*passages, Passage(title, (sentence,))))
    return replace(example, request=request, pick=Pick(len(passages), 0), unseen=unseen)


class _Turn(BaseModel, coerce_numbers_to_str=True):
    turns: tuple[str, ...]
    reply: str = ""
    sentence: str | None = None
    title: str = ""
    topic: str | None = None
    passages: tuple[Passage, ...] = ()
    entities: tuple[str, ...] = ()
    goals: tuple[str, ...] | None = None
    dialogue: str | None = None
    split: str = ""


def _turns(path: Path) -> Found:
    """A turn a line, as `wizard reply` takes them, with the person's `reply` and `sentence`."""
    for place, row in records(path, _Turn):
        if not row.model_fields_set & {"reply", "sentence"}:
            raise InputError(f"{place}: a turn needs the person's `reply` or `sentence`.")
        request = Request(row.topic or "", row.turns, row.passages, entities=row.entities)
        name = row.dialogue or "".join(row.turns[:1])
        example = Example(request, row.reply, None, name, row.split, goals=row.goals)
        yield _with_sentence(example, row.title, row.sentence), False


class _Source(BaseModel):
    title: str = ""
    meta: dict[str, Any] = {}


class _Answer(BaseModel):
    answer: str
    provenance: list[_Source] = []


class _Kilt(BaseModel):
    id: str
    input: str
    output: tuple[_Answer, ...]
    meta: dict[str, Any] = {}


def _kilt(path: Path) -> Found:
    for _, row in records(path, _Kilt):
        topic, split = str(row.meta.get("topic", "")), str(row.meta.get("split", ""))
        turns = () if row.meta.get("input_models") == [] else tuple(row.input.split("\n"))
        for answer in row.output[:1]:
            source, name = next(iter(answer.provenance), _Source()), row.id.rpartition("_")[0]
            example = Example(Request(topic, turns), answer.answer, None, name, split)
            sentence = str(source.meta.get("sentence", ""))
            yield _with_sentence(example, source.title, sentence), bool(row.meta.get("model"))


class _Act(BaseModel):
    id: str
    text: str
    model: str | None = None


class _Side(BaseModel):
    dialogue: list[_Act]


class _Pair(BaseModel):
    speakers_to_eval: list[str]
    dialogue_dicts: list[_Side]


def _acute(path: Path) -> Found:
    met = set()
    for _, pair in records(path, _Pair):
        for side in pair.dialogue_dicts:
            texts = tuple(act.text for act in side.dialogue)
            for number, act in enumerate(() if texts in met else side.dialogue):
                if act.id in pair.speakers_to_eval:
                    request = Request(turns=texts[:number])
                    yield Example(request, act.text, None, json.dumps(texts)), bool(act.model)
            met.add(texts)


def _parquet(path: Path) -> Found:
    split = path.name.partition("-")[0]
    try:
        with reading(path):
            for batch in pq.ParquetFile(path).iter_batches(100):
                for row in batch.to_pylist():
                    texts = tuple(turn["text"] for turn in row["turns"])
                    for number, turn in enumerate(row["turns"]):
                        if turn["role"] == "wizard":
                            shown = (
                                Passage(p["title"], (*p["sentences"],)) for p in turn["passages"]
                            )
                            request = Request(row["topic"], texts[:number], tuple(shown))
                            example = Example(request, turn["text"], None, row["id"], split)
                            example = _with_sentence(example, turn["title"], turn["sentence"])
                            yield example, bool(turn["model"])
    except pa.ArrowInvalid, KeyError, TypeError:
        raise InputError(f"{path} is not a table of an export in the format hf.") from None

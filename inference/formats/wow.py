"""The folder of the released Wizard of Wikipedia data.

The format keeps passages on the message that found them, and not on the turn that they served.
"""

import string
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from inference.dialogue import Dialogue, Passage
from inference.formats.card import Card
from inference.formats.export import Export
from inference.formats.records import encode
from inference.formats.turns import Said, alternating, label, particulars
from inference.formats.turns import without_turns as unfit
from inference.formats.wow_reader import ALL, BORROWED, FILES, MEASURE, NO_PASSAGE, files, read

__all__ = ["files", "read", "unfit", "write"]

NOT_RATED = -1
OPENING = -1  # In the place of a message's number, for what was shown before the first.
_TITLE_IN_KEY = str.maketrans(" ", "_", string.punctuation)

Found = dict[int, list[Passage]]


def write(dialogues: Iterable[Dialogue], out: Path, export: Export) -> None:
    card = Card(export)
    topics: dict[str, set[str]] = {"train": set(), "valid": set(), "test": set()}
    with ExitStack() as stack:
        opened = {name: stack.enter_context((out / name).open("wb")) for name in (ALL, *FILES)}
        names, begun = {split: name for name, split in FILES.items()}, set()

        def add(name: str, text: bytes) -> None:
            opened[name].writelines((b",\n" if name in begun else b"[", text))
            begun.add(name)

        for dialogue in dialogues:
            split, record = card.count(dialogue), convert(dialogue)
            add(ALL, text := encode(record))
            add(names[split], encode(lent) if (lent := _for_the_teacher(record)) else text)
            topics[split.partition("_")[0] if "unseen" in split else "train"].add(dialogue.topic)
        for name, file in opened.items():
            file.write(b"]\n" if name in begun else b"[]\n")
    (out / "topic_splits.json").write_bytes(encode({k: sorted(v) for k, v in topics.items()}))
    # Without this, ParlAI downloads the original data over ours.
    (out / ".built").write_bytes(b"Written by wizardlab\n1.0")
    card.write(out)


def convert(dialogue: Dialogue) -> dict[str, Any]:
    said = alternating(dialogue)
    found = _found(dialogue, said)
    own = (r for r in dialogue.ratings if r.turn is None and not dialogue.by_third_party(r))
    record = {
        "chosen_topic": dialogue.topic,
        "persona": "",
        "wizard_eval": next((r.score for r in own if r.measure == MEASURE), NOT_RATED),
        "dialog": [_entry(one, number, found) for number, one in enumerate(said)],
        "chosen_topic_passage": dialogue.topic_passage.sentences if dialogue.topic_passage else (),
    }
    if "wow" not in dialogue.extra or found[OPENING]:
        record["opening_passages"] = _listed(found[OPENING])
    # What came from this format goes back with the keys that it had, and no others.
    return record | _kept(dialogue.extra, particulars(dialogue))


def _kept(extra: dict[str, Any], otherwise: dict[str, Any]) -> dict[str, Any]:
    return kept if isinstance(kept := extra.get("wow"), dict) else otherwise


def _found(dialogue: Dialogue, said: Sequence[Said]) -> Found:
    """Each passage but the topic's, by its message. Fillers and searches go on the latest."""
    found: Found = defaultdict(list)
    own = None  # The Wizard's latest message.
    for number, panel in enumerate([*(one.turn.panel for one in said), dialogue.unanswered_panel]):
        for group in panel:
            if group.reason != "topic" or group.passages != (dialogue.topic_passage,):
                message = own if group.reason == "wizard" and own is not None else number - 1
                found[message] += group.passages
        if number < len(said) and said[number].role == "wizard":
            own = number
    return found


def _entry(said: Said, number: int, found: Found) -> dict[str, Any]:
    entry: dict[str, Any] = {"speaker": f"{number % 2}_{said.role.title()}", "text": said.turn.text}
    if said.role == "wizard":
        entry["checked_sentence"], entry["checked_passage"] = _checked(said, number, found)
    entry["retrieved_passages"] = _listed(found[number])
    entry["retrieved_topics"] = [passage.title for passage in found[number]]
    return entry | _kept(said.turn.extra, {}) | label(said.seat)


def _listed(passages: list[Passage]) -> list[dict[str, tuple[str, ...]]]:
    return [{passage.title: passage.sentences} for passage in passages]


def _checked(said: Said, number: int, found: Found) -> tuple[dict[str, str], dict[str, str]]:
    pick, picked = said.turn.pick, said.turn.picked
    if pick is None or picked is None:
        return {NO_PASSAGE: NO_PASSAGE}, {NO_PASSAGE: NO_PASSAGE}
    passage, sentence = picked
    group, place = "chosen", "chosen_topic_0"
    for name, message in (("self", number - 2), ("partner", number - 1)):
        if passage in found[message] and (name == "partner" or message != OPENING):
            group, place = name, f"{name}_{found[message].index(passage)}"
    return (
        {f"{group}_{passage.title.replace(' ', '_')}_{pick.sentence}": sentence},
        {f"{place}_{passage.title.translate(_TITLE_IN_KEY)}": passage.title},
    )


def _for_the_teacher(record: dict[str, Any]) -> dict[str, Any] | None:
    """A copy whose topic passage has the picked sentences that ParlAI would not offer, if any.

    Its teacher knows no `opening_passages`, and keeps only the first passage of each title.
    """
    if "opening_passages" not in record:
        return None
    dialog, topic, missing = record["dialog"], record["chosen_topic_passage"], []
    for number, entry in enumerate(dialog):
        for sentence in (entry.get("checked_sentence") or {}).values():
            offered = {record["chosen_topic"]: topic}
            for earlier in dialog[max(number - 2, 0) : number][::-1]:
                for passage in earlier["retrieved_passages"]:
                    offered = passage | offered
            if sentence != NO_PASSAGE and not any(sentence in one for one in offered.values()):
                missing.append(sentence)
    if not missing:
        return None
    return record | {"chosen_topic_passage": [*topic, *missing], BORROWED: len(missing)}

"""Which turns train a model, which validate it, and which may test it."""

import hashlib
import random
from collections.abc import Sequence

from inference.errors import InputError
from inference.training import Example, fields_of

VALID_SHARE = 0.05
MOST_VALID = 192  # Turns. Validation comes often, and must not take the time of training.


def fingerprint(example: Example) -> str:
    """The same for a turn in whichever format it comes."""
    # Two records may have one description.
    asked = example.request.turns[-1:] or sorted(fields_of(example).values())
    words = " ".join((*asked, example.reply)).split()
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:12]


def for_training(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Turns to train on, and turns to validate by. No dialogue is in both."""
    usable = [one for one in examples if one.reply.strip()]
    train = [one for one in usable if one.split in ("", "train") and not one.unseen]
    valid = [one for one in usable if one.split.startswith("valid")]
    chance, names = random.Random(0), list(dict.fromkeys(one.dialogue for one in train))
    if len(names) < 2 - bool(valid):
        raise InputError(
            "Training needs two dialogues with the Wizard's replies, outside the test splits "
            f"and the unseen topics. This data has {len(names)}."
        )
    if not valid:
        count = min(VALID_SHARE * len(names), MOST_VALID * len(names) / len(train))
        held = set(chance.sample(names, max(1, round(count))))
        valid = [one for one in train if one.dialogue in held]
        train = [one for one in train if one.dialogue not in held]
    return train, chance.sample(valid, min(len(valid), MOST_VALID))


def for_testing(examples: Sequence[Example]) -> dict[str, list[Example]]:
    """The test splits if the data has them, and otherwise all of it."""
    chosen = [one for one in examples if one.split.startswith("test")] or examples
    chosen = [one for one in chosen if len(one.false) > 1] or chosen  # A file of ranking rows.
    groups: dict[str, list[Example]] = {}
    for one in chosen:
        name = "unseen" if one.unseen else "seen" if one.split else "all"
        groups.setdefault(name, []).append(one)
    if "unseen" in groups and "all" in groups:
        groups["seen"] = groups.pop("all") + groups.get("seen", [])
    return dict(sorted(groups.items()))

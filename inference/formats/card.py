"""The data card that goes with a folder of splits."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from inference.dialogue import Dialogue, Split
from inference.formats.export import SPLITS, Export

LISTED = 30
WIKIPEDIA = (
    "Passages from Wikipedia are by its contributors, under CC BY-SA. Whoever passes them on must "
    "credit them and keep that licence."
)
WOW = (
    "Some dialogues were imported in the Wizard of Wikipedia format. The released data of that "
    "name is by Dinan et al. (2019) and their crowdworkers, and its passages are Wikipedia's."
)
NO_LICENCE = "No licence has been chosen for the dialogues. Ask the researchers before using them."


def plain(text: str) -> str:
    """Users' text, with nothing that Markdown would act on."""
    return re.sub(r"([\\`*_\[\]<>|#&~!])", r"\\\1", " ".join(text.split()))


class Card:
    def __init__(self, export: Export) -> None:
        self.export = export
        self.splits: dict[Split, Counter[str]] = {split: Counter() for split in SPLITS}
        self.topics: dict[Split, set[str]] = {split: set() for split in SPLITS}
        self.kinds: dict[str, Counter[str]] = {
            name: Counter() for name in ("Corpus version", "System", "Cohort", "Ending")
        }
        self.credits: set[str] = set()

    def count(self, dialogue: Dialogue) -> Split:
        split, seats = self.export.split(dialogue), dialogue.seats
        self.splits[split].update(
            dialogues=1,
            turns=len(dialogue.turns),
            by_models=sum(bool(seats[turn.seat].model) for turn in dialogue.turns),
            ratings=len(dialogue.ratings),
        )
        self.topics[split].add(dialogue.topic)
        values = dialogue.corpus, dialogue.system, dialogue.cohort, dialogue.ending or "running"
        for counter, value in zip(self.kinds.values(), values, strict=True):
            counter[value or "not known"] += 1
        if dialogue.topic_passage and "wikipedia.org/" in dialogue.topic_passage.source.url:
            self.credits.add(WIKIPEDIA)
        if "wow" in dialogue.extra:
            self.credits.add(WOW)
        return split

    def write(self, folder: Path, **metadata: Any) -> None:
        about = self.export.about
        known = re.fullmatch(r"[A-Za-z0-9.-]+", about.licence)  # The Hub takes only such ids.
        metadata |= {
            "pretty_name": about.title,
            "license": about.licence.lower() if known else "other" if about.licence else "unknown",
            **({"language": [about.language]} if about.language else {}),
        }
        licence = f"The dialogues' licence: {about.licence}." if about.licence else NO_LICENCE
        lines = [
            "---",
            *(f"{key}: {_yaml(value)}" for key, value in metadata.items()),
            "---",
            f"\n# {plain(about.title)}\n\nDialogues exported from wizardlab.\n\n## Counts\n",
            *self._counts(),
            "\n## Protocol\n",
            *(f"- {plain(line)}" for line in about.protocol),
            f"- Splits are drawn with the seed {self.export.seed}. No unseen topic is in `train`.",
            "- Every turn by a model has the model's name under `model`.",
            *(f"- Left out: {n:,} {plain(why)}." for why, n in self.export.left_out.items()),
            *(f"- {plain(note)}" for note in self.export.notes),
            "\n## Licence and attribution\n",
            *(f"- {plain(line)}" for line in (licence, *about.attribution, *sorted(self.credits))),
        ]
        (folder / "README.md").write_text("\n".join(lines) + "\n")

    def _counts(self) -> list[str]:
        lines = [
            "| Split | Dialogues | Turns | Turns by models | Ratings | Topics |",
            "|---" * 6 + "|",
        ]
        rows = [(str(s), self.splits[s], self.topics[s]) for s in SPLITS]
        every = set().union(*self.topics.values())
        for name, counts, topics in [*rows, ("all", sum(self.splits.values(), Counter()), every)]:
            figures = [counts[key] for key in ("dialogues", "turns", "by_models", "ratings")]
            cells = " | ".join(f"{figure:,}" for figure in (*figures, len(topics - {""})))
            lines.append(f"| {name} | {cells} |")
        lines.append("")
        for name, counter in self.kinds.items():
            most = [f"{plain(value)} ({count:,})" for value, count in counter.most_common(LISTED)]
            lines.append(f"- {name}: {', '.join(most) or 'none'}{', …' * (len(counter) > LISTED)}")
        return lines


def _yaml(value: Any) -> str:
    """JSON is YAML, but for surrogate escapes and a few raw characters."""
    return re.sub(
        r"[\x7f-\x9f\u2028\u2029\ufffe\uffff]", " ", json.dumps(value, ensure_ascii=False)
    )

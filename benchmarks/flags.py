"""How often each guard and flag fires on real Wizards' turns.

python -m benchmarks.flags "$WIZARDLAB_DATA/wow/grounded-dev.jsonl.gz"
"""

import gzip
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from wizardlab.bootstrap import configure


def rates(path: Path) -> dict[str, float]:
    from inference.dialogue import Passage, Retrieval
    from wizard_app.chat import guards
    from wizard_app.crowd import quality
    from wizard_app.studies.config import StudyConfig

    config, of_turns, dialogues = StudyConfig(name="defaults"), Counter(), defaultdict(list)
    with gzip.open(path) as file:
        rows = [json.loads(line) for line in file]
    for row in rows:
        reply, sentence = guards.clean(row["reply"]), row["sentence"] or ""
        panel = (Retrieval("topic", "", (Passage("", (sentence,)),)),)
        codes = [problem.code for problem in guards.problems(config, reply, panel, sentence)]
        of_turns.update(f"guard {code}" for code in codes)
        of_turns["blocked"] += any(code != guards.OVERLAP for code in codes)
        found = quality.of_message(reply, sentence, language="en", pasted=0)
        of_turns.update(f"flag {kind}, of turns" for kind, _ in found)
        grounded = bool(sentence) and guards.OVERLAP not in codes
        dialogues[row["dialogue"]].append(quality.Message(reply, float("inf"), grounded))
    of_wizards = Counter(
        f"flag {kind}, of Wizards"
        for messages in dialogues.values()
        for kind, _ in quality.of_speaker(messages, wizard=True)
    )
    print(f"{len(rows)} turns, {len(dialogues)} Wizards", file=sys.stderr)
    return {name: count / len(rows) for name, count in of_turns.items()} | {
        name: count / len(dialogues) for name, count in of_wizards.items()
    }


if __name__ == "__main__":
    configure()
    for name, rate in sorted(rates(Path(sys.argv[1])).items()):
        print(f"{name}: {rate:.2%}")

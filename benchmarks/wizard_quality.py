"""How a Wizard picks on real panels, and how it replies given the person's sentence.

python -m benchmarks.wizard_quality [--turns 200] [--seed 0] [--show 50] [--file WIZARD.toml]
"""

import argparse
import random
from pathlib import Path
from statistics import mean

from benchmarks.wizard_data import Row, given_sentence, rows
from benchmarks.wizard_panels import real_panels
from inference.dialogue import Reply
from inference.text import f1, letters
from inference.wizards import BUILT_IN, definitions, offline, picking


def measure_picks() -> None:
    cases = list(real_panels())
    for meaning in (False, True):
        picker = picking.Picker(meaning=meaning)
        picks = [(case, picker.pick(case.request)) for case in cases]
        hits = [picking.sentence_at(c.request, pick) == c.sentence for c, pick in picks if pick]
        print(f"Picker {picker.name}: {sum(hits)} of {len(cases)} real panels")


def report(who: str, texts: list[str], turns: list[Row]) -> None:
    pairs = list(zip(texts, turns, strict=True))
    print(
        f"{who}: F1 {mean(f1(text, row['reply']) for text, row in pairs):.3f} with the person, "
        f"{mean(f1(text, row['sentence']) for text, row in pairs):.3f} with the sentence, "
        f"{mean(letters(row['sentence']) in letters(text) for text, row in pairs):.1%} whole copies"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", type=int, default=0)
    parser.add_argument("--file", type=Path)
    args = parser.parse_args()
    spec = definitions.read(args.file)[1] if args.file else BUILT_IN["default"]
    grounded = [row for row in rows("grounded-dev") if row["sentence"]]
    turns = random.Random(args.seed).sample(grounded, args.turns)
    texts = []
    for answer in offline.answer_all(spec, [given_sentence(row) for row in turns]):
        if not isinstance(answer, Reply):
            raise answer
        texts.append(answer.text)
    for text, row in list(zip(texts, turns, strict=True))[: args.show]:
        print(f"Apprentice: {row['turns'][-1]}\nSentence: {row['sentence']}\nWizard: {text}\n")
    report("Wizard", texts, turns)
    report("Person", [row["reply"] for row in turns], turns)
    measure_picks()


if __name__ == "__main__":
    main()

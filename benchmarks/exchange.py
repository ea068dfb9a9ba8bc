"""Time every export and import on a study of the paper's size.

    WIZARDLAB_DATA=... python benchmarks/exchange.py [--scale 10] [--formats jsonl,wow]

The study is made up from real parts: Wikipedia's openings as passages, and the released Wizard
replies as messages. Each command runs in a process of its own, as a user would run it.
"""

import argparse
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from inference import formats
from inference.dialogue import Dialogue, Passage, Pick, Rating, Retrieval, Seat, Source, Turn
from inference.files import read_lines

DIALOGUES, TURNS, TOPICS, PASSAGES = 22_311, 201_999, 1_365, 150_000
MEASURES = ("engagement", "fluency", "coherence", "informativeness", "proactivity")


def passages(data: Path) -> list[Passage]:
    found = []
    for _, line in read_lines(data / "wikipedia/leads.jsonl.xz"):
        article = json.loads(line)
        sentences = tuple(article["text"].replace("\n", " ").split(". ")[:5])
        if sum(map(len, sentences)) > 250:
            offsets = tuple((0, n) for n in itertools.accumulate(map(len, sentences)))
            found.append(
                Passage(article["title"], sentences, Source(str(article["id"]), "", offsets))
            )
        if len(found) == PASSAGES:
            break
    return found


def made_up(data: Path, scale: float) -> Iterator[Dialogue]:
    chance, pool = random.Random(0), passages(data)
    texts = [
        json.loads(line)["reply"] for _, line in read_lines(data / "wow/grounded-train.jsonl.gz")
    ]

    def found(reason: str, query: str, topic: int) -> Retrieval:
        """Most hits are among a hundred passages near the topic, and the rest are anywhere."""
        near = [(topic * 100 + n) % len(pool) for n in chance.sample(range(1, 100), 5)]
        hits = [*near, *chance.sample(range(len(pool)), 2)]
        return Retrieval(reason, query, tuple(pool[n] for n in hits))  # type: ignore[arg-type]

    for number in range(round(DIALOGUES * scale)):
        length = (number + 1) * TURNS // DIALOGUES - number * TURNS // DIALOGUES
        topic, began = chance.randrange(TOPICS), datetime(2030, 1, 1, tzinfo=UTC)
        article, turns = pool[topic * 100 % len(pool)], list[Turn]()
        began += timedelta(minutes=number)
        for place in range(length):
            seat, panel = (number + place) % 2, tuple[Retrieval, ...]()
            if seat:
                panel = (
                    Retrieval("topic", article.title, (article,)),
                    found(*(("apprentice", turns[-1].text) if place else ("filler", "")), topic),
                    found(*(("wizard", turns[-2].text) if place > 1 else ("filler", "")), topic),
                )
            pick = Pick(chance.randrange(15), 0) if seat and chance.random() > 0.06 else None
            timings = {"reply_ms": round(chance.lognormvariate(10, 0.6)), "typing_ms": 9000}
            text = chance.choice(texts)
            turns.append(
                Turn(seat, text, began + timedelta(seconds=30 * place), panel, pick, timings)
            )
        seats = (Seat("apprentice", "person", f"a{number}"), Seat("wizard", "person", f"w{number}"))
        yield Dialogue(
            f"d{number}",
            seats,
            tuple(turns),
            topic=article.title,
            topic_passage=article,
            ending="completed",
            started_at=began,
            ratings=tuple(Rating(seats[0].name, one, chance.randint(1, 5)) for one in MEASURES),
            system=f"system {number % 3}",
        )


def run(label: str, home: Path, *arguments: object) -> None:
    command = [sys.executable, "-m", "wizardlab", *map(str, arguments)]
    began = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        child = subprocess.Popen(
            command, env=os.environ | {"WIZARDLAB_HOME": str(home)}, stderr=log
        )
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read())
    wall, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    figures = f"{wall:6.1f} s wall {cpu:6.1f} s CPU {usage.ru_maxrss / 1024:5.0f} MB"
    print(f"{label:16} {figures}  load {os.getloadavg()[0]:.1f}", flush=True)


def measure(folder: Path, scale: float, kinds: list[str]) -> None:
    home, source = folder / "home", folder / "source.jsonl"
    if not home.exists():
        if not source.exists():
            # In a child, since Linux counts a parent's memory in the peak of what it starts.
            subprocess.run(
                [sys.executable, __file__, f"--scale={scale}", f"--write={source}"], check=True
            )
        run("import jsonl", home, "dialogues", "import", "big", source, "--format", "jsonl")
    for kind in kinds:
        with tempfile.TemporaryDirectory(dir=folder) as name:
            out, other = Path(name) / "out", Path(name) / "home"
            run(
                f"export {kind}", home, "dialogues", "export", "big", "--format", kind, "--out", out
            )
            if kind in formats.READERS and kind != "jsonl":
                run(f"import {kind}", other, "dialogues", "import", "big", out, "--format", kind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--formats", default=",".join(formats.WRITERS))
    parser.add_argument("--keep", type=Path, help="A folder that keeps the study between runs.")
    parser.add_argument("--write", type=Path, help="Only write the made-up study to this file.")
    options = parser.parse_args()
    if options.write:
        formats.write(
            "jsonl", made_up(Path(os.environ["WIZARDLAB_DATA"]), options.scale), options.write
        )
        return
    folder = options.keep or Path(tempfile.mkdtemp())
    try:
        measure(folder, options.scale, list(filter(None, options.formats.split(","))))
    finally:
        if not options.keep:
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()

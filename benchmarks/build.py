"""The time and memory that it takes to build a corpus of the real openings.

python -m benchmarks.build NEW_FOLDER [--times 10]

The other corpus benchmarks read the folder that this one leaves.
"""

import argparse
import json
import lzma
import os
import re
import resource
import sys
import tempfile
import time
import zlib
from pathlib import Path

from inference.knowledge.build import build
from inference.knowledge.index import Index
from inference.knowledge.retrievers import RETRIEVERS, prepare

_NAME = re.compile(r"\b[A-Z][a-z]{6,}")


def multiply(leads: Path, times: int, out: Path) -> None:
    """Copies with new titles, and new spellings of some names so that the vocabulary grows too."""
    with out.open("w") as file:
        for copy in range(times):
            ending = "q" * copy

            def respell(name: re.Match[str], ending: str = ending) -> str:
                return name[0] + ending * (zlib.crc32(name[0].encode()) % 2)

            with lzma.open(leads, "rt") as lines:
                for row in map(json.loads, lines):
                    if copy:
                        row["title"] += f" {ending}"
                        row["text"] = _NAME.sub(respell, row["text"])
                    print(json.dumps(row, ensure_ascii=False), file=file)


def report(what: str, start: tuple[float, float]) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    wall, processor = time.perf_counter() - start[0], time.process_time() - start[1]
    print(f"{what}: {wall:.0f} s ({processor:.0f} s of processor), peak so far {megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--times", type=int, default=1)
    parser.add_argument("--retriever", choices=RETRIEVERS, help="also time this one's index")
    arguments = parser.parse_args()
    source = Path(os.environ["WIZARDLAB_DATA"]) / "wikipedia" / "leads.jsonl.xz"
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.times > 1:
            multiply(source, arguments.times, source := Path(scratch) / "leads.jsonl")
        start = time.perf_counter(), time.process_time()
        passages = build([source], arguments.folder, openings=True).passages
    report(f"{passages:,} passages", start)
    size = sum(path.stat().st_size for path in arguments.folder.rglob("*"))
    print(f"on disk: {size / 1e6:.0f} MB")
    if arguments.retriever:
        start = time.perf_counter(), time.process_time()
        prepare(Index(arguments.folder), arguments.retriever)
        report(f"the index of {arguments.retriever}", start)


if __name__ == "__main__":
    main()

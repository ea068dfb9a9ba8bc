"""Simulated people at a person's pace, on a real server.

python -m benchmarks.load scaled CORPUS_FOLDER --concurrent 300 --dialogues 300 --arrivals 5
"""

import argparse
import resource
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from benchmarks.lab import MODES, lab, usage

SIMULATED = {"concurrent": 200, "dialogues": 200, "think": 20, "arrivals": 50}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=MODES)
    parser.add_argument("corpus", type=Path)
    for option, default in SIMULATED.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    parser.add_argument("--turns", type=int, default=5, help="for each speaker")
    given = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (16384, 16384))
    options = [f"--{name}={getattr(given, name)}" for name in SIMULATED]
    with lab(given.mode, given.corpus) as site, ThreadPoolExecutor() as background:
        name, _ = site.study(corpus="leads", reward="1.50", min_turns=given.turns)
        site.metrics()
        began, first = time.monotonic(), usage(site)
        simulation = background.submit(site.simulate, name, *options)
        while not wait([simulation], 60).done:
            metrics = site.metrics()
            running = sum(n for metric, n in metrics.items() if "_running" in metric)
            panel = metrics.get('wizardlab_panel_seconds{rank="0.99"}', 0)
            parts = ", ".join(f"{k} {s:.0f} s {mb:.0f} MB" for k, (s, mb) in usage(site).items())
            state = f"{running:.0f} running, panel p99 {panel:.2f} s"
            print(f"{time.monotonic() - began:5.0f} s: {state}; {parts}", flush=True)
        print(simulation.result())
        seconds = sum(spent - first[part][0] for part, (spent, _) in usage(site).items())
        print(f"{seconds / given.dialogues:.3f} processor seconds a dialogue")
        logged = [line for line in site.logs().splitlines() if line.startswith("{")]
        print(f"{len(logged)} lines were logged", *logged[:5], sep="\n")


if __name__ == "__main__":
    main()

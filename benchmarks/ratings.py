"""Error rates, savings and speed of the statistics.

python -m benchmarks.ratings [saving] [stress] [shuffle] [coverage] [speed]

`shuffle` reads the real ratings in the folder that WIZARDLAB_DATA names.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from evaluation.statistics.analysis import analyse
from evaluation.statistics.design import Design
from evaluation.statistics.planning import forecast, simulate
from evaluation.statistics.preferences import Comparison, analyse_preferences
from evaluation.statistics.ratings import Rating, read_ratings
from evaluation.statistics.samples import Floats
from evaluation.statistics.scale import FIVE_POINTS, Scale
from evaluation.statistics.stopping import decide

PAPER = [4.13, 3.43, 2.92]
CASES: list[list[float]] = [
    PAPER,
    [4, 3.5, 3, 2.5, 2],
    [4, 3.75, 3.5, 3.25, 3],
    [3.25, 3],
    [3.5, 3.375, 3.25, 3.125, 3],
    [3.25, 3.25, 3, 3, 3],
    [3, 3, 3, 3, 3],
]


def saving() -> None:
    for claim in ("ranking", "differences"):
        for means in CASES:
            found = simulate(Design(systems=len(means), claim=claim), means)
            print(
                f"{claim} {means}: {found.dialogues:.0f} of {found.fixed_design_dialogues} "
                f"({found.ratio:.2f}), blocked {found.blocked_fixed_dialogues}, "
                f"errors {found.error_rate:.1%}, unresolved {found.unresolved_rate:.1%}"
            )
    design = Design(systems=2, claim="differences")
    ends = [decide(design, s).decisions[0] for _, s in whole_scores(design, [3.25, 3], 1.5, 0)]
    print(f"power at the tolerance: {np.mean([end[:3] == (0, 1, 'ordered') for end in ends]):.1%}")


def whole_scores(
    design: Design, means: Sequence[float], spread: float, dropout: float
) -> Iterator[tuple[Floats, Floats]]:
    """Rounds of scores from 1 to 5 with exactly these means, cut from a normal of SD `spread`."""
    chance, cuts = np.random.default_rng(0), np.arange(1.5, 5)

    def centre(mean: float) -> float:
        return brentq(lambda at: 1 + float(ndtr((at - cuts) / spread).sum()) - mean, -20, 20)

    centres, shape = np.array([centre(m) for m in means]), (3 * design.most_raters, len(means))
    for _ in range(10_000):
        noise = chance.normal(0, 0.33**0.5, (shape[0], 1)) + chance.normal(0, 0.67**0.5, shape)
        scores = np.clip(np.round(centres + spread * noise), 1, 5)
        yield np.array(means), np.where(chance.random(shape) < dropout, np.nan, scores)


def stress() -> None:
    """The stopping rule when the planner's assumptions fail."""
    for means in (PAPER, [3.25, 3], [4.75, 4.5]):
        for spread, dropout in ((1.55, 0), (1.55, 0.2), (3, 0)):
            design = Design(systems=len(means))
            rounds = list(whole_scores(design, means, spread, dropout))
            sd = np.mean([np.nanstd(scores, axis=0) for _, scores in rounds[:100]])
            found = forecast(design, rounds)
            print(
                f"{means}, SD {sd:.2f}, {dropout:.0%} missing: errors {found.error_rate:.1%}, "
                f"unresolved {found.unresolved_rate:.1%}, {found.dialogues:.0f} dialogues"
            )


def shuffled(ratings: Sequence[Rating], chance: np.random.Generator) -> list[Rating]:
    """With the systems of each rater's dialogues dealt out again."""
    systems: dict[str, dict[str, str]] = defaultdict(dict)
    for rating in ratings:
        systems[rating.rater][rating.dialogue] = rating.system
    dealt = {
        rater: dict(zip(own, chance.permutation(list(own.values())).tolist(), strict=True))
        for rater, own in systems.items()
    }
    return [r._replace(system=dealt[r.rater][r.dialogue]) for r in ratings]


def finds_any(ratings: Sequence[Rating], scale: Scale = FIVE_POINTS) -> bool:
    return any(p.significant for m in analyse(ratings, scale).measures.values() for p in m.pairs)


def shuffle() -> None:
    chance = np.random.default_rng(0)
    for name, scale in (("duo", FIVE_POINTS), ("usr", FIVE_POINTS), ("live-chat", Scale(0, 100))):
        ratings, _ = read_ratings(Path(os.environ["WIZARDLAB_DATA"], f"ratings/{name}.csv"), scale)
        found = [finds_any(shuffled(ratings, chance), scale) for _ in range(4000)]
        print(f"{name}: any difference in {np.mean(found):.1%} of {len(found)} shuffles")


def coverage() -> None:
    """False differences between two equal systems, in layouts that mislead simpler tests."""
    chance = np.random.default_rng(0)
    # For a rater's number: the (system, dialogue) pairs that they score.
    layouts: dict[str, tuple[int, Callable[[int], list[tuple[int, int]]]]] = {
        "5 raters": (5, lambda r: [(0, r), (1, r)]),
        "30 raters": (30, lambda r: [(0, r), (1, r)]),
        "independent raters, 8 against 40": (48, lambda r: [(r < 8, r)]),
        "one system each, 10 times": (20, lambda r: [(r % 2, 10 * r + n) for n in range(10)]),
        "few meet both": (110, lambda r: [(0, r), (1, r)] if r < 10 else [(r % 2, r)]),
        "30 raters, the same 16 dialogues": (30, lambda _: [(n % 2, n) for n in range(16)]),
    }
    for name, (raters, layout) in layouts.items():
        found = []
        for _ in range(4000):
            leniency, quality = chance.normal(0, 0.7, raters), chance.normal(0, 0.7, (2, 200))
            cells = [(r, int(s), d) for r in range(raters) for s, d in layout(r)]
            scores = [3.4 + leniency[r] + quality[s, d] for r, s, d in cells]
            given = np.clip(np.round(chance.normal(scores, 0.8)), 1, 5).tolist()
            rows = zip(cells, given, strict=True)
            found.append(
                finds_any([Rating(f"{d}", f"{s}", f"{r}", "m", y) for (r, s, d), y in rows])
            )
        print(f"{name}: {np.mean(found):.1%} of {len(found)}")

    found = []
    for _ in range(300):
        tastes = chance.beta(2, 2, 20)
        votes = [
            Comparison(f"{rater}", "m", "A", "B", "a" if chance.random() < taste else "b")
            for rater, taste in enumerate(tastes)
            for _ in range(10)
        ]
        found.append(analyse_preferences(votes)["m"].pairs[0].significant)
    print(f"side by side, 20 raters with tastes of their own: {np.mean(found):.1%} of {len(found)}")


def speed() -> None:
    chance = np.random.default_rng(0)
    layouts: dict[str, Callable[[int], str]] = {
        "5 systems, 5 measures": lambda n: f"{n // 5},s{n // 5 % 5},r{n // 25},m{n % 5}",
        "a rater a row": lambda n: f"{n},s{n % 5},r{n},m",
        "50 systems, 3 raters a dialogue": lambda n: f"{n // 3},s{n // 3 % 50},r{n % 997},m",
    }
    for name, row in layouts.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "ratings.csv")
            rows = (f"{row(n)},{y:.3f}\n" for n, y in enumerate(chance.uniform(1, 5, 100_000)))
            path.write_text("dialogue,system,rater,measure,score\n" + "".join(rows))
            start = time.perf_counter()
            command = [sys.executable, "-m", "wizardlab", "ratings", "analyse", str(path), "--json"]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            print(f"100,000 ratings, {name}: {time.perf_counter() - start:.1f} s")
    design = Design(systems=5)
    scores = chance.integers(1, 6, (design.most_raters, 5)).tolist()
    seconds = min(timeit.repeat(lambda: decide(design, scores), number=1, repeat=200))
    print(f"decide, 5 systems and {len(scores)} raters: {1000 * seconds:.2f} ms")


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (saving, stress, shuffle, coverage, speed)}
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()

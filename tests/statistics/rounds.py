"""Simulated raters, who follow the stopping rule as a live round's would."""

import numpy as np

from evaluation.report.evidence import Assigned, Evidence, Protocol
from evaluation.statistics.analysis import Trial
from evaluation.statistics.design import Design
from evaluation.statistics.orders import balanced_order
from evaluation.statistics.ratings import Rating
from evaluation.statistics.stopping import decide

MEANS = {"Human": 4.13, "Retrieval": 3.43, "Generative": 2.92}


def rated(table, measure="m"):
    """Ratings from {system: [each rater's score, or None]}."""
    return [
        Rating(f"{system} {rater}", system, f"r{rater}", measure, score)
        for system, scores in table.items()
        for rater, score in enumerate(scores)
        if score is not None
    ]


def play(means=MEANS, seed=0, raters=10**6, dropout=0.0, running=False, **settings):
    """A round to its own stop, or to `raters`. The first system is played by people."""
    chance, names = np.random.default_rng(seed), tuple(means)
    design = Design(systems=len(names), **settings)
    table, ratings, assigned = [], [], []
    while len(table) < raters and (active := decide(design, table).active):
        rater, leniency, row = f"r{len(table)}", chance.normal(0, 0.7), [None] * len(names)
        for system in balanced_order(active, len(table)):
            name, dialogue, stays = names[system], f"{rater}-{system}", chance.random() >= dropout
            assigned.append(
                Assigned(
                    name,
                    rater,
                    dialogue,
                    completed=stays,
                    wizard=f"wizard-{len(table) % 3}" if system == 0 else "",
                    seen=bool(chance.integers(2)),
                    retries=system,
                    flags=("names_itself",) * (system == 1 and len(table) < 2),
                    reply_words=(10 + system, 20 + system),
                    wiki_f1=0.1 * (system + 1),
                    guess="person" if chance.random() < (0.3 if system else 0.9) else "model",
                )
            )
            for measure in ("fluency", "engagement") if stays else ():
                row[system] = int(np.clip(round(chance.normal(means[name] + leniency, 1.1)), 1, 5))
                ratings.append(Rating(dialogue, name, rater, measure, row[system]))
        table.append(row)
    return Evidence(
        "A simulated round",
        ratings,
        primary="engagement",
        trial=Trial(design, names, tuple(f"r{number}" for number in range(len(table)))),
        running=running,
        simulated=True,
        protocol=Protocol(
            {names[1]: "revision 4f2a"}, {"engagement": "Did you enjoy it?"}, "sample", 20, 10, True
        ),
        assigned=assigned,
    )

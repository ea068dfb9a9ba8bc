"""The sections on each measure's ratings and side-by-side comparisons."""

from collections.abc import Sequence
from dataclasses import astuple
from itertools import pairwise

from evaluation.report.document import (
    Cell,
    Figure,
    Mark,
    Section,
    Share,
    Table,
    counted,
    digits_for,
    percent,
    tier_numbers,
)
from evaluation.statistics.preferences import Chance, Preferences
from evaluation.statistics.results import Analysis, MeasureResult, PairResult
from evaluation.statistics.scale import Scale
from evaluation.statistics.tiers import Tiers

MOST_PAIRS_DRAWN = 21


def measure_section(
    number: int, name: str, analysis: Analysis, scale: Scale, ranking: Tiers
) -> Section:
    result, digits = analysis.measures[name], digits_for(scale)
    level, folded = percent(analysis.confidence), number > 1
    summary = (
        f"{counted(result.ratings, 'rating')} from {counted(result.raters, 'rater')}, with mean "
        f"{result.mean:.{digits}f} and SD {result.sd:.{digits}f}."
    )
    if result.alpha is not None:
        summary += f" Agreement between raters (Krippendorff's ordinal alpha): {result.alpha:z.2f}."

    systems = result.systems.items()
    figures = [
        Figure(
            f"scores-{number}",
            f"Each system's score with its own {level} interval, and the ratings behind it."
            + (" Lines part tiers that differ significantly." if len(result.tiers) > 1 else ""),
            f"{name} ({scale})",
            [Mark(system, r.score, r.low, r.high, counts=r.distribution) for system, r in systems],
            digits,
            limits=scale,
            bins=result.bins,
            tiers=result.tiers,
        )
    ]
    # A round's ranking is its result, so it takes the place of the tiers in the main table.
    ranked = bool(ranking) and name == analysis.primary
    heading, tier = "Rank" if ranked else "Tier", tier_numbers(ranking if ranked else result.tiers)
    tables = [
        Table(
            f"scores-{number}",
            f"Scores on {name}, with {level} intervals",
            ["System", heading, "Score", "Low", "High", "Raw mean", "SD", "Ratings", "Raters"],
            [
                [system, tier[system], r.score, r.low, r.high, r.mean, r.sd, r.ratings, r.raters]
                for system, r in systems
            ],
            digits,
            folded,
        )
    ]
    if result.pairs:
        drawn = _drawn_pairs(result)
        figures.append(
            Figure(
                f"differences-{number}",
                f"Differences{' between neighbours' if len(drawn) < len(result.pairs) else ''}, "
                f"with simultaneous {level} intervals. A filled dot is significant: its interval "
                "excludes zero.",
                f"Difference in {name}",
                [Mark(f"{p.a} − {p.b}", p.difference, p.low, p.high, p.significant) for p in drawn],
                digits,
                reference=0,
            )
        )
        tables.append(
            Table(
                f"differences-{number}",
                f"Differences in {name} (A less B), with simultaneous {level} intervals",
                ["A", "B", "Difference", "Low", "High", "Significant", "Compared", "Raters"],
                [_pair_row(pair) for pair in result.pairs],
                digits,
                folded or len(drawn) < len(result.pairs),
            )
        )
    tables.append(
        Table(
            f"distribution-{number}",
            f"How often each score was given on {name}",
            ["System", *result.bins],
            [[system, *r.distribution] for system, r in systems],
            folded=True,
        )
    )
    role = {None: "", name: " (primary)"}.get(analysis.primary, " (secondary)")
    return Section(name + role, [summary, *result.notes], figures, tables)


def preference_section(number: int, name: str, result: Preferences, confidence: float) -> Section:
    level, tier = percent(confidence), tier_numbers(result.tiers)
    paragraphs = [
        f"{counted(result.comparisons, 'comparison')} from {counted(result.raters, 'rater')}. "
        "Chances come from a Bradley-Terry model, in which a tie counts as half a win."
    ]
    if not result.linked:
        paragraphs.append(
            "No chain of comparisons links some of the systems, so only the pairs that are "
            "listed can be compared."
        )
    figure = Figure(
        f"preferences-{number}",
        f"The chance that each system is preferred to an average one, with its {level} interval.",
        f"Chance of being preferred on {name}",
        [Mark(system, *astuple(chance)) for system, chance in result.systems.items()],
        limits=Scale(0, 1),
        reference=0.5,
        tiers=result.tiers,
    )
    strengths = Table(
        f"preferences-{number}",
        f"The chance of being preferred to an average system on {name}",
        ["System", "Tier", "Chance", "Low", "High"],
        [[system, tier[system], *_shares(odds)] for system, odds in result.systems.items()],
        folded=True,
    )
    pairs = Table(
        f"preference-pairs-{number}",
        f"The chance that A is preferred to B on {name}, with simultaneous {level} intervals",
        ["A", "B", "Chance", "Low", "High", "Significant", "Wins", "Ties", "Losses"],
        [
            [p.a, p.b, *_shares(p.chance), _yes(p.significant), p.wins, p.ties, p.losses]
            for p in result.pairs
        ],
    )
    return Section(f"Side by side: {name}", paragraphs, [figure], [pairs, strengths])


def _drawn_pairs(result: MeasureResult) -> Sequence[PairResult]:
    if len(result.pairs) <= MOST_PAIRS_DRAWN:
        return result.pairs
    neighbours = set(pairwise(result.systems))
    return [pair for pair in result.pairs if (pair.a, pair.b) in neighbours]


def _pair_row(pair: PairResult) -> list[Cell]:
    how = "within raters" if pair.paired else "across raters"
    interval = pair.difference, pair.low, pair.high
    return [pair.a, pair.b, *interval, _yes(pair.significant), how, pair.raters]


def _shares(chance: Chance) -> list[Share]:
    return [Share(share) for share in astuple(chance)]


def _yes(fact: bool) -> str:
    return "yes" if fact else "no"

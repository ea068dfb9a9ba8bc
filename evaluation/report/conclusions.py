"""What may be concluded, in plain words."""

from collections.abc import Iterator, Mapping

from evaluation.report.document import (
    Cell,
    Section,
    Table,
    counted,
    digits_for,
    listed,
    percent,
    ranked,
    tier_numbers,
)
from evaluation.report.evidence import Evidence
from evaluation.statistics.analysis import Trial
from evaluation.statistics.preferences import Preferences
from evaluation.statistics.results import Analysis, MeasureResult
from evaluation.statistics.stopping import Status
from evaluation.statistics.tiers import Tiers, tiers_of

MOST_PAIRS_NAMED = 4
WEAK_AGREEMENT = 0.6


def warnings(evidence: Evidence, status: Status | None) -> Iterator[str]:
    """What a reader must know before any number."""
    if evidence.simulated:
        yield "The participants were simulated. This report says nothing about any system."
    if status and status.over:
        return
    if evidence.running:
        progress = (
            f" {counted(status.raters, 'rater')} finished so far, and the next look is at "
            f"{status.next_look:,}."
            if status
            else ""
        )
        yield (
            f"This is an interim report, not a result.{progress} Stopping or changing the round "
            "because of these numbers would break its guarantee."
        )
    elif status and status.look:
        yield (
            f"The round was closed before its own stop, after look {status.look}. Only the pairs "
            "that were settled by then carry its guarantee."
        )
    elif status:
        yield "The round was closed before its first look. Its numbers are not a result."


def ranking(trial: Trial | None, analysis: Analysis) -> Tiers:
    """The places that a round's settled pairs give, if it claims a ranking and has had a look."""
    status = analysis.status
    if not (trial and trial.design.claim == "ranking" and status and status.look):
        return ()
    scored = analysis.measures[analysis.primary or ""].systems
    order = [*scored, *(name for name in trial.systems if name not in scored)]
    return tiers_of(order, _ended(trial, status, "ordered"))


def conclusions(
    evidence: Evidence, analysis: Analysis, preferences: Mapping[str, Preferences]
) -> Iterator[str]:
    trial, status = evidence.trial, analysis.status
    if not analysis.measures and not preferences:
        yield "There are no ratings yet."
    elif status and not status.look:
        yield "Nothing may be concluded from the ratings before the first planned look."
    else:
        if trial and status:
            yield from _promise(trial, status, analysis)
        for name, result in analysis.measures.items():
            yield from _measure(name, result, analysis.confidence, digits_for(evidence.scale))
    for name, votes in preferences.items():
        found = [(pair.a, pair.b) for pair in votes.pairs if pair.significant]
        yield f"Side by side on {name}, {_found(found, len(votes.pairs), votes.tiers)}."


def cautions(evidence: Evidence, analysis: Analysis) -> Iterator[str]:
    """How the conclusions could be misread."""
    trial, status = evidence.trial, analysis.status
    if trial and status and any(d.look < len(trial.design.look_sizes) for d in status.decisions):
        yield "Stopping early tends to overstate a gap, so quote each with its interval."
    if not all(pair.significant for r in analysis.measures.values() for pair in r.pairs):
        yield (
            "Where no difference is significant, the systems may still differ by as much as the "
            "pair's interval allows."
        )
    if analysis.primary and len(analysis.measures) > 1:
        yield f"Only {analysis.primary} was the planned test. The other measures are exploratory."
    for name, result in analysis.measures.items():
        if result.alpha is not None and result.alpha < WEAK_AGREEMENT:
            yield (
                f"Raters of the same dialogue agree weakly on {name} (alpha {result.alpha:z.2f}), "
                "so one rating says little about one dialogue."
            )


def decisions_section(trial: Trial, status: Status) -> Section:
    names, sizes = trial.systems, trial.design.look_sizes
    outcomes = {
        "ordered": "A above B",
        "tie": "settled, neither ahead",
        "unresolved": "unresolved at the last look",
    }
    rows: list[list[Cell]] = [
        [names[a], names[b], outcomes[outcome], look, sizes[look - 1]]
        for a, b, outcome, look in sorted(status.decisions, key=lambda decision: decision.look)
    ]
    closed = {frozenset(decision[:2]) for decision in status.decisions}
    rows += [
        [names[a], names[b], "open", None, None]
        for a in status.active
        for b in status.active
        if a < b and frozenset((a, b)) not in closed
    ]
    summary = (
        f"Looks were planned at {listed(f'{size:,}' for size in sizes)} raters. "
        f"Looks taken: {status.look}. A system retires once all its pairs are settled."
    )
    table = Table(
        "decisions", "How each pair ended", ["A", "B", "Outcome", "Look", "Raters by then"], rows
    )
    return Section("Stopping", [summary], tables=[table])


def _ended(trial: Trial, status: Status, outcome: str) -> list[tuple[str, str]]:
    names = trial.systems
    return [(names[d.a], names[d.b]) for d in status.decisions if d.outcome == outcome]


def _promise(trial: Trial, status: Status, analysis: Analysis) -> Iterator[str]:
    design, tiers = trial.design, ranking(trial, analysis)
    if len(tiers) == 1:
        yield f"The ratings do not put the systems in a ranking on {analysis.primary}."
    elif tiers:
        shared = " Systems that share a place are in no order." * (len(tiers) < design.systems)
        yield (
            f"The ranking on {analysis.primary}{'' if status.over else ' so far'} is "
            f"{ranked(tiers)}. With {percent(1 - design.alpha)} confidence, no system is "
            f"placed above one that is truly better by {design.tolerance:g} points or more."
            f"{shared} A higher place does not by itself mean significantly better."
        )
        place = tier_numbers(tiers)
        places = [place[name] for name in analysis.measures[analysis.primary or ""].systems]
        if places != sorted(places):
            yield (
                "The scores are in another order than the ranking. A pair keeps the order in "
                "which it was settled, and later ratings of close systems can lean the other way."
            )
    elif tied := _ended(trial, status, "tie"):
        yield (
            f"The test stopped with no difference for {_against(tied)}. It was planned to find a "
            f"true gap of {design.tolerance:g} points with a chance of {percent(design.power)}."
        )
    if unresolved := _ended(trial, status, "unresolved"):
        yield (
            f"The last look left {_against(unresolved)} unresolved: the scores were too close "
            "for how much they varied."
        )


def _measure(name: str, result: MeasureResult, confidence: float, digits: int) -> Iterator[str]:
    if result.pairs:
        found = [(p.a, p.b) if p.low > 0 else (p.b, p.a) for p in result.pairs if p.significant]
        yield f"On {name}, {_found(found, len(result.pairs), result.tiers)}."
        return
    for system, r in result.systems.items():
        yield (
            f"On {name}, {system} scores {r.score:.{digits}f} ({percent(confidence)} interval "
            f"{r.low:.{digits}f} to {r.high:.{digits}f}), with nothing to compare it to."
        )


def _found(better: list[tuple[str, str]], pairs: int, tiers: Tiers) -> str:
    if not better:
        return "no difference is significant"
    if len(better) > MOST_PAIRS_NAMED:
        layers = f". Each tier is significantly better than those after it: {ranked(tiers)}"
        return f"{len(better):,} of the {pairs:,} pairs differ significantly" + (
            layers if len(tiers) > 1 else ""
        )
    beaten: dict[str, list[str]] = {}
    for winner, loser in better:
        beaten.setdefault(winner, []).append(loser)
    return "; ".join(f"{a} is significantly better than {listed(b)}" for a, b in beaten.items())


def _against(pairs: list[tuple[str, str]]) -> str:
    return listed(f"{a} against {b}" for a, b in pairs)

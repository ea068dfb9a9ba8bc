"""The methods paragraph, for a paper."""

from collections.abc import Iterator

from evaluation.report.document import counted, listed, percent
from evaluation.report.evidence import Evidence
from evaluation.statistics.design import Design
from evaluation.statistics.results import Analysis
from evaluation.statistics.stopping import Status


def methods(evidence: Evidence, analysis: Analysis) -> str:
    sentences = list(_collection(evidence, analysis))
    if evidence.trial and analysis.status:
        sentences += _stopping(evidence.trial.design, analysis.status, evidence.running)
    if analysis.measures:
        sentences += _statistics(evidence, analysis)
    if evidence.comparisons:
        raters = len({comparison.rater for comparison in evidence.comparisons})
        sentences.append(
            f"We fitted a Bradley-Terry model to {len(evidence.comparisons):,} side-by-side "
            f"comparisons from {counted(raters, 'rater')}, counting a tie as half a win and "
            "adding one tie to each pair compared. Its intervals come from resampling raters, "
            "with a Bonferroni correction over pairs and measures."
        )
    return " ".join(sentences)


def _collection(evidence: Evidence, analysis: Analysis) -> Iterator[str]:
    protocol, ratings = evidence.protocol, evidence.ratings
    names = evidence.trial.systems if evidence.trial else sorted({r.system for r in ratings})
    if names:
        described = (
            f"{n} ({protocol.systems[n]})" if protocol.systems.get(n) else n for n in names
        )
        yield f"We evaluated {counted(len(names), 'system')}: {listed(described)}."
    if protocol.corpus:
        yield f"Wizards drew their knowledge from the corpus {protocol.corpus}."
    if evidence.trial:
        yield (
            "Each rater talked once with every active system, without being told which it was, "
            "in an order balanced by a Williams design, on assigned topics."
        )
    if protocol.unseen_topics:
        yield f"Topics were {protocol.seen_topics:,} seen and {protocol.unseen_topics:,} unseen."
    if protocol.paced:
        yield "Models' replies were paced like people's."
    if wizards := {row.wizard for row in evidence.assigned if row.wizard}:
        yield f"The round had {counted(len(wizards), 'human Wizard')}."
    yield from protocol.sentences
    if ratings:
        asked = (
            f"{name} (“{protocol.questions[name]}”)" if name in protocol.questions else name
            for name in analysis.measures
        )
        rater = "simulated rater" if evidence.simulated else "rater"
        yield (
            f"In all, {counted(len({r.rater for r in ratings}), rater)} scored "
            f"{counted(len({(r.system, r.dialogue) for r in ratings}), 'dialogue')} "
            f"from {evidence.scale} on {listed(asked)}."
        )
    if evidence.assigned:
        done = sum(row.completed for row in evidence.assigned)
        yield f"Of the {len(evidence.assigned):,} dialogues assigned, {done:,} were completed."
    if evidence.primary:
        fixed = ", fixed before the round began," if evidence.trial else ""
        yield f"The primary measure{fixed} was {evidence.primary}."


def _stopping(design: Design, status: Status, running: bool) -> Iterator[str]:
    if design.claim == "ranking":
        aim = f"place no system above one that is better by {design.tolerance:g} points or more"
        rule = "the test ruled out that the trailing system was better by that much"
    else:
        aim = (
            f"claim no false difference, and to have {percent(design.power)} power for a "
            f"difference of {design.tolerance:g} points"
        )
        rule = "its difference was significant, or crossed the boundary for futility"
    yield (
        f"The round was designed to {aim}, at a family-wise error rate of {percent(design.alpha)}, "
        f"assuming an SD of {design.sd:g} with {percent(design.rater_share)} of the variance due "
        "to raters."
    )
    sides = "one" if design.claim == "ranking" else "two"
    boundary = (
        f"{sides}-sided z = {design.critical_values[0]:.2f}, Bonferroni-corrected for "
        f"{counted(design.pairs, 'pair')} and converted to t"
    )
    if design.sequential:
        yield (
            f"Within-rater differences were tested at up to {len(design.look_sizes)} equally "
            f"spaced looks, the last at {design.most_raters:,} raters, against a Pocock boundary "
            f"({boundary}). A pair was settled when {rule}, and a system retired once all its "
            "pairs were settled."
        )
    else:
        yield (
            f"Within-rater differences were tested once, at {design.most_raters:,} raters "
            f"({boundary})."
        )
    if not status.over:
        state = "is still running" if running else "was closed before its planned stop"
        yield f"The round {state}, after {counted(status.look, 'look')}."
    elif design.sequential:
        yield f"The round stopped at look {status.look}."


def _statistics(evidence: Evidence, analysis: Analysis) -> Iterator[str]:
    results = analysis.measures.values()
    if all(result.raters == 1 for result in results):
        yield "With one rater, dialogues took the place of raters as the independent units."
    else:
        yield "Each rater's scores of a system were averaged, and raters were treated as clusters."
    if pairs := [pair for result in results for pair in result.pairs]:
        how = {
            (True,): "within raters",
            (False,): "between raters' means",
            (
                False,
                True,
            ): "within raters where enough met both, and otherwise between raters' means",
        }[tuple(sorted({pair.paired for pair in pairs}))]
        family = "all pairs and measures"
        if evidence.primary:
            family = "the primary measure's pairs, and separately over all other measures' pairs"
        looks = evidence.trial and evidence.trial.design.sequential
        yield (
            f"Systems were compared {how}, and their scores fitted to those differences by least "
            f"squares. Differences have two-sided {percent(analysis.confidence)} t intervals "
            "with a continuity correction, "
            f"Bonferroni-corrected over {family}"
            f"{', and widened for the looks as repeated confidence intervals' if looks else ''}. "
            "A difference is called significant when its interval excludes zero."
        )
    if any(result.alpha is not None for result in results):
        yield (
            "Where several raters scored one dialogue, intervals include the variance between "
            "dialogues, and agreement is Krippendorff's ordinal alpha."
        )

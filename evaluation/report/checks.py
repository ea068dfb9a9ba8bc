"""What could make a round's result mislead: dropout, blinding, topics and particular Wizards.

Each check gives its section, and what the conclusions should say of it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from statistics import fmean

from evaluation.report.document import Cell, Section, Share, Table, counted, digits_for, listed
from evaluation.report.evidence import Assigned, Evidence
from evaluation.statistics.analysis import analyse
from evaluation.statistics.ratings import Rating
from evaluation.statistics.results import Analysis, MeasureResult
from evaluation.statistics.scale import Scale

Finding = tuple[Section, str]


def checks(evidence: Evidence, analysis: Analysis) -> Iterator[Finding]:
    if not evidence.assigned:
        return
    measure = evidence.primary or next(iter(analysis.measures), "")
    ratings = [rating for rating in evidence.ratings if rating.measure == measure]
    ranking = analysis.measures[measure].systems if ratings else {}
    systems: dict[str, list[Assigned]] = {name: [] for name in ranking}
    for row in evidence.assigned:
        systems.setdefault(row.system, []).append(row)
    systems = {name: rows for name, rows in systems.items() if rows}

    yield _dropout(systems, ratings, evidence.scale)
    yield _replies(systems), ""
    yield from _topics(systems, ratings, evidence.scale)
    yield from _wizards(evidence.assigned, ratings, evidence.scale)
    yield from _blinding(systems)


def _dropout(systems: dict[str, list[Assigned]], ratings: list[Rating], scale: Scale) -> Finding:
    given = defaultdict(list)
    for rating in ratings:
        given[rating.system, rating.rater].append(rating.score)
    raters = {name: {row.rater for row in rows} for name, rows in systems.items()}

    def mean(system: str, among: set[str], missing: float) -> float:
        return fmean(fmean(given.get((system, rater), [missing])) for rater in among)

    rows: list[list[Cell]] = []
    missing = 0
    for name, assigned in systems.items():
        done = sum(row.completed for row in assigned)
        unrated = sum((name, rater) not in given for rater in raters[name])
        missing += unrated
        bounds = [mean(name, raters[name], end) for end in scale]
        rows.append([name, len(assigned), done, Share(done / len(assigned)), unrated, *bounds])
    columns = ["System", "Assigned", "Completed", "Completion", "Unrated", "At worst", "At best"]
    caption = "Completion, and each mean if every missing rating were the lowest or highest score"
    tables = [Table("completion", caption, columns, rows, digits_for(scale))]
    if not missing:
        return Section("Dropout", ["Every rater rated every system they met."], tables=tables), ""

    pairs: list[list[Cell]] = []
    fragile = []
    for a, b in combinations(systems, 2):
        both = raters[a] & raters[b]
        of_a, of_b = both or raters[a], both or raters[b]
        low = mean(a, of_a, scale.low) - mean(b, of_b, scale.high)
        high = mean(a, of_a, scale.high) - mean(b, of_b, scale.low)
        pairs.append([a, b, low, high, "yes" if low <= 0 <= high and low < high else "no"])
        if pairs[-1][-1] == "yes":
            fragile.append(f"{a} against {b}")
    if pairs:
        caption = "Each difference (A less B) if every missing rating went against A, or for it"
        columns = ["A", "B", "At worst", "At best", "Could reverse"]
        tables.append(Table("dropout-bounds", caption, columns, pairs, digits_for(scale)))
    verdict = f"Raters left {counted(missing, 'dialogue')} unrated. " + (
        f"In the worst case, the missing ratings would reverse {listed(fragile)}."
        if fragile
        else "Whatever those ratings would have been, no two means would change places."
    )
    why = (
        "If raters leave the dialogues that they dislike, the ratings that remain flatter a "
        "system. These bounds assume nothing about why they left, and leave out sampling error."
    )
    return Section("Dropout", [why], tables=tables), verdict


def _replies(systems: dict[str, list[Assigned]]) -> Section:
    rows: list[list[Cell]] = []
    for name, assigned in systems.items():
        words = [length for row in assigned for length in row.reply_words]
        overlaps = [100 * row.wiki_f1 for row in assigned if row.wiki_f1 is not None]
        flags = Counter(flag for row in assigned for flag in row.flags)
        rows.append(
            [
                name,
                len(words),
                fmean(words) if words else None,
                fmean(overlaps) if overlaps else None,
                sum(row.retries for row in assigned),
                ", ".join(f"{flag} {count:,}" for flag, count in flags.most_common()) or "none",
            ]
        )
    columns = ["System", "Replies", "Words a reply", "Wiki F1", "Retries", "Guard flags"]
    why = (
        "Raters tend to favour longer replies, so read the scores beside the lengths. Wiki F1, "
        "from 0 to 100, is the overlap between a Wizard's words and the topic's article."
    )
    return Section(
        "Replies", [why], tables=[Table("replies", "Each system's replies", columns, rows, 1)]
    )


def _regrouped(
    assigned: Sequence[Assigned], ratings: list[Rating], group: Callable[[Assigned], str]
) -> list[Rating]:
    """The ratings of the dialogues that have a group, with that group in place of the system."""
    groups = {row.dialogue: group(row) for row in assigned}
    return [r._replace(system=groups[r.dialogue]) for r in ratings if groups.get(r.dialogue)]


def _gap(result: MeasureResult, first: str) -> list[float] | None:
    """For a result of two groups: `first` less the other, and the interval."""
    if not result.pairs:
        return None
    (pair,) = result.pairs
    if pair.a == first:
        return [pair.difference, pair.low, pair.high]
    return [-pair.difference, -pair.high, -pair.low]


def _topics(
    systems: dict[str, list[Assigned]], ratings: list[Rating], scale: Scale
) -> Iterator[Finding]:
    labels = {True: "seen", False: "unseen", None: ""}
    split = [
        rating._replace(measure=name)  # As measures, the systems share one risk of error.
        for name, assigned in systems.items()
        for rating in _regrouped(assigned, ratings, lambda row: labels[row.seen])
    ]
    if len({rating.system for rating in split}) < 2:
        return
    rows = []
    for name, result in analyse(split, scale).measures.items():
        row: list[Cell] = [name]
        for kind in ("seen", "unseen"):
            found = result.systems.get(kind)
            row += [found.score, found.ratings] if found else [None, 0]
        gap: Sequence[Cell] = _gap(result, "seen") or (None, None, None)
        rows.append([*row, *gap])
    table = Table(
        "topics",
        f"Seen and unseen topics on {ratings[0].measure}, with simultaneous 95% intervals",
        ["System", "Seen", "Seen ratings", "Unseen", "Unseen ratings", "Difference", "Low", "High"],
        rows,
        digits_for(scale),
    )
    why = "A gap may come from the topics themselves. A human Wizard's gap shows how much."
    people = any(row.wizard for assigned in systems.values() for row in assigned)
    yield Section("Seen and unseen topics", [why] if people else [], tables=[table]), ""


def _wizards(
    assigned: Sequence[Assigned], ratings: list[Rating], scale: Scale
) -> Iterator[Finding]:
    for result in analyse(
        _regrouped(assigned, ratings, lambda r: r.wizard), scale
    ).measures.values():
        table = Table(
            "wizards",
            f"Each human Wizard's score on {ratings[0].measure}, with its 95% interval",
            ["Wizard", "Score", "Low", "High", "Ratings"],
            [[name, r.score, r.low, r.high, r.ratings] for name, r in result.systems.items()],
            digits_for(scale),
        )
        verdict = (
            f"What is said of people holds for the {counted(len(result.systems), 'human Wizard')} "
            "who took part, and not for people in general."
        )
        yield Section("Human Wizards", tables=[table]), verdict


def _blinding(systems: dict[str, list[Assigned]]) -> Iterator[Finding]:
    asked = {name: [row for row in rows if row.guess] for name, rows in systems.items()}
    guesses = [
        Rating(row.dialogue, "person" if row.wizard else "model", row.rater, "", said_person)
        for rows in asked.values()
        for row in rows
        for said_person in [float(row.guess == "person")]
    ]
    if not guesses:
        return
    table = Table(
        "blinding",
        "Answers to “Person or model?”",
        ["System", "Answers", "Taken for a person"],
        [
            [name, len(rows), Share(fmean(row.guess == "person" for row in rows))]
            for name, rows in asked.items()
            if rows
        ],
    )
    result = analyse(guesses, Scale(0, 1)).measures[""]
    if not (gap := _gap(result, "person")):
        yield Section("Blinding", tables=[table]), ""
        return
    verdict = (
        "Raters could tell people from models, by their replies or by other signs, and what "
        "they expect of each may colour the ratings."
        if gap[1] > 0
        else "There is no clear sign that raters could tell people from models."
    )
    value, low, high = (f"{100 * share:z.0f}" for share in gap)
    detail = (
        f"Raters answered “person” for {result.systems['person'].mean:.0%} of the dialogues with "
        f"people and {result.systems['model'].mean:.0%} of those with models. Allowing for who "
        f"answered, the gap is {value} percentage points (95% interval {low} to {high})."
    )
    yield Section("Blinding", [detail], tables=[table]), verdict

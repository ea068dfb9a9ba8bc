"""The E2E challenge's measures: one text for each record, beside all of people's for it."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from inference.training import Example, fields_of, overlap
from inference.wizards.templates.values import Checker, Fields


def are_records(examples: Sequence[Example]) -> bool:
    return all(not one.request.turns and fields_of(one) for one in examples)


def _key(example: Example) -> frozenset[tuple[str, str]]:
    return frozenset(fields_of(example).items())


def one_each(examples: Sequence[Example]) -> list[Example]:
    return list({_key(one): one for one in examples}.values())


def figures(
    asked: Sequence[Example], texts: Sequence[str], source: Sequence[Example]
) -> dict[str, object]:
    """People's own faults are the yardstick, since other words for a value count as missing."""
    known: dict[object, list[str]] = defaultdict(list)
    for one in source:
        known[_key(one)].append(one.reply)
    records, references = list(map(fields_of, asked)), [known[_key(one)] for one in asked]
    checker = Checker.of(map(fields_of, source))

    def faults(pairs: list[tuple[Fields, str]]) -> dict[str, float]:
        found, values = [checker.faults(*pair) for pair in pairs], sum(len(f) for f, _ in pairs)
        return {
            "missing": round(sum(len(one.missing) for one in found) / values, 4),
            "wrong": round(sum(len(one.wrong) for one in found) / values, 4),
            "faultless": round(fmean(not one for one in found), 4),
        }

    theirs = [(f, text) for f, group in zip(records, references, strict=True) for text in group]
    return {
        "records": len(asked),
        "bleu": round(overlap.bleu(texts, references), 2),
        "rouge_l": round(overlap.rouge_l(texts, references), 2),
        "values": faults(list(zip(records, texts, strict=True))),
        "values_in_references": faults(theirs),
    }

"""The measures of a Wizard that recommends: Recall, HIT, BLEU and Distinct."""

from collections.abc import Sequence
from statistics import fmean

from inference.dialogue import Reply
from inference.training import Example, overlap

DEPTHS = (1, 10, 25)


def figures(answered: Sequence[tuple[Example, Reply]]) -> dict[str, object]:
    """New goals stand apart, or a model that only echoes would look good."""
    if not any(reply.recommended for _, reply in answered):
        return {}
    found: dict[str, object] = {}
    for name, echoes in (("new_goals", False), ("all_goals", True)):
        scored = [
            (goals, reply)
            for one, reply in answered
            if (goals := {g for g in one.goals or () if echoes or g not in one.request.entities})
        ]
        if scored:
            found[name] = {"turns": len(scored)} | _of_goals(scored)
    texts, references = [r.text for _, r in answered], [[one.reply] for one, _ in answered]
    for order in (1, 2):
        found[f"bleu_{order}"] = round(overlap.bleu(texts, references, order), 2)
        found[f"distinct_{order}"] = round(overlap.distinct(texts, order), 4)
    named = (any(e.lower() in r.text.lower() for e in r.recommended[:1]) for _, r in answered)
    return found | {"names_its_recommendation": round(fmean(named), 4)}


def _of_goals(scored: list[tuple[set[str], Reply]]) -> dict[str, float]:
    means = {
        f"recall_{k}": fmean(len(goals & {*r.recommended[:k]}) / len(goals) for goals, r in scored)
        for k in DEPTHS
    }
    means["hit"] = fmean(any(g.lower() in r.text.lower() for g in goals) for goals, r in scored)
    return {name: round(mean, 4) for name, mean in means.items()}

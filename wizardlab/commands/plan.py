import dataclasses
import re
from typing import Any

import click
lazy from pydantic import ValidationError

from inference.errors import InputError
from wizardlab.commands import print_json
lazy from evaluation.statistics.design import Design
lazy from evaluation.statistics.planning import Forecast, simulate
lazy from evaluation.statistics.scale import parse_scale
lazy from inference.files import explain


@click.command()
@click.option("--means", required=True, help="The systems' true mean scores, as in 4.1,3.4,2.9.")
@click.option(
    "--claim",
    type=click.Choice(["ranking", "differences"], case_sensitive=False),
    help="A ranking within the tolerance (the default), or significant differences.",
)
@click.option("--tolerance", type=float, help="The least gap that matters.  [default: 0.25]")
@click.option("--sd", type=float, help="The SD of one system's scores.  [default: 1.29]")
@click.option("--rater-share", type=float, help="Raters' share of the variance.  [default: 0.3]")
@click.option("--alpha", type=float, help="The chance of any error.  [default: 0.05]")
@click.option("--looks", type=int, help="Planned looks at the scores.  [default: 10]")
@click.option("--fixed", is_flag=True, help="Do not stop early. The same as --looks 1.")
@click.option("--scale", default="1-5", show_default=True, help="The lowest and highest score.")
@click.option("--runs", type=click.IntRange(1, 10**6), help="Rounds to simulate.  [default: 4000]")
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0))
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def plan(
    means: str, fixed: bool, scale: str, runs: int | None, seed: int, as_json: bool, **options: Any
) -> None:
    """Simulate a round's stopping rule, to see what it costs and how often it errs."""
    truth = parse_means(means)
    given = {name: value for name, value in options.items() if value is not None}
    if fixed and given.setdefault("looks", 1) != 1:
        raise InputError("A fixed design has one look. Give --fixed or --looks, not both.")
    try:
        design = Design(systems=len(truth), scale=parse_scale(scale), **given)
    except ValidationError as error:
        raise InputError(explain(error)) from None
    forecast = simulate(design, truth, runs, seed)
    if as_json:
        print_json(dataclasses.asdict(forecast) | {"looks": design.look_sizes})
    else:
        click.echo(describe(design, forecast))


def parse_means(text: str) -> list[float]:
    # Between semicolons, a comma is a decimal comma.
    parts = (
        re.split(r"[;\s]+", text.replace(",", ".")) if ";" in text else re.split(r"[,\s]+", text)
    )
    try:
        means = [float(part) for part in parts if part]
    except ValueError:
        raise InputError(f"--means takes numbers, as in 4.1,3.4,2.9, not {text!r}.") from None
    if len(means) < 2:
        raise InputError("--means needs a mean for each of at least two systems.")
    return means


def describe(design: Design, forecast: Forecast) -> str:
    lines = [
        f"Looks at {', '.join(map(str, design.look_sizes))} raters.",
        f"Dialogues: {forecast.dialogues:,.0f} on average, {forecast.dialogues_p90:,} or fewer in "
        f"nine rounds of ten, {forecast.most_dialogues:,} at most.",
        f"Raters: {forecast.raters:,.0f} on average, {forecast.most_raters:,} at most.",
        f"A fixed design with the same promise: {forecast.fixed_design_dialogues:,} dialogues with "
        f"independent raters, {forecast.blocked_fixed_dialogues:,} if each meets every system.",
        f"Errors: {forecast.error_rate:.1%} of {forecast.runs:,} simulated rounds. "
        f"A pair was left unresolved in {forecast.unresolved_rate:.1%}.",
        f"This design needs {forecast.ratio:.0%} of the dialogues of the independent one.",
    ]
    if design.sequential and forecast.ratio > 0.5:
        lines.append(
            "That is more than half. Stopping early saves little when systems are closer than "
            "the tolerance, or when a round is too small for many looks."
        )
    if forecast.dialogues > forecast.blocked_fixed_dialogues:
        lines.append("For these means, --fixed is cheaper than stopping early.")
    return "\n".join(lines)

import json

import numpy as np
import pytest
from click.testing import CliRunner

from evaluation.statistics.design import Design
from evaluation.statistics.planning import expect, forecast, smallest_tolerance
from inference.errors import InputError
from wizardlab.commands.plan import plan


def run(*options):
    return CliRunner().invoke(plan, ["--runs", "1500", *options], catch_exceptions=False).stdout


def figures(means, *options):
    return json.loads(run("--means", means, "--json", *options))


def test_the_papers_systems_need_under_half_the_dialogues():
    found = figures("4.13,3.43,2.92")
    assert found["dialogues"] <= found["fixed_design_dialogues"] / 2
    assert found["error_rate"] <= 0.05


@pytest.mark.parametrize(("means", "claim"), [("3.35,3.1", "ranking"), ("3,3", "differences")])
def test_the_hardest_case_errs_sometimes_but_within_alpha(means, claim):
    assert 0.02 < figures(means, "--claim", claim)["error_rate"] <= 0.05


def test_the_fixed_design_is_sized_by_the_textbook_formula():
    # Two groups of 2 (1.29 t / 0.25)^2, with t = 1.650 at 290 degrees of freedom.
    found = figures("4,3", "--fixed")
    assert found["fixed_design_dialogues"] == 2 * 146
    assert found["dialogues"] == found["most_dialogues"] == found["blocked_fixed_dialogues"]


def test_it_says_when_the_saving_fails():
    assert "more than half" in run("--means", "3,3,3")
    assert "more than half" not in run("--means", "4,3,2")


def test_means_may_be_typed_with_spaces_or_decimal_commas():
    assert figures("4.1, 3.4") == figures("4,1; 3,4") == figures("4.1 3.4")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--means 4", "at least two"),
        ("--means 4,good", "takes numbers"),
        ("--means 4,nan", "off the scale"),
        ("--means 45,30", "off the scale"),
        ("--means 4,3 --tolerance -1", "tolerance"),
        ("--means 4,3 --fixed --looks 3", "one look"),
        ("--means 4,3 --scale 5-1", "not a scale"),
    ],
)
def test_bad_options_name_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        run(*options.split())


def test_a_retired_system_costs_nothing_more():
    design = Design(systems=3)
    scores = np.array([[5, 1, 1.0], [1, 5, 1]] * design.most_raters)
    found = forecast(design, [(np.array([3, 3, 1.0]), scores)])
    assert found.dialogues_by_system == (
        design.most_raters,
        design.most_raters,
        design.look_sizes[0],
    )
    assert (found.unresolved_rate, found.error_rate) == (1, 0)


def test_unknown_means_cost_less_than_equal_ones():
    design = Design(systems=3)
    assert expect(design).dialogues < expect(design, 0).dialogues < design.most_dialogues


@pytest.mark.parametrize("budget", [60, 300, 5000])
def test_the_smallest_tolerance_just_fits_the_budget(budget):
    tolerance = smallest_tolerance(Design(systems=3), budget)
    assert Design(systems=3, tolerance=tolerance).most_dialogues <= budget
    assert Design(systems=3, tolerance=tolerance - 0.01).most_dialogues > budget


def test_a_tiny_budget_gives_no_tolerance():
    assert smallest_tolerance(Design(systems=3), 20) is None

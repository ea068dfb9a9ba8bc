import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evaluation.statistics.design import Design
from evaluation.statistics.stopping import Decision, decide

TWO = Design(systems=2)


@st.composite
def rounds(draw):
    design = Design(
        systems=draw(st.integers(2, 4)),
        claim=draw(st.sampled_from(["ranking", "differences"])),
        tolerance=0.7,
        looks=draw(st.sampled_from([1, 4])),
    )
    chance = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = (3 * design.most_raters, design.systems)
    scores = np.clip(chance.normal(chance.normal(3, 0.5, design.systems), 1.3, shape).round(), 1, 5)
    scores[chance.random(shape) < draw(st.sampled_from([0, 0.2]))] = np.nan
    return design, scores


@given(rounds())
def test_a_live_round_decides_only_at_looks_and_as_the_planner_does(case):
    design, scores = case
    seen, status = [], decide(design, [])
    while not status.over:
        row = scores[len(seen)]
        seen.append([row[s] if s in status.active else None for s in range(design.systems)])
        before, status = status, decide(design, seen)
        assert set(before.decisions) <= set(status.decisions)
        if status.raters != before.next_look:
            assert (status.decisions, status.active) == (before.decisions, before.active)
    assert len(status.decisions) == design.pairs
    assert status.rows_read[-1] == len(seen)
    late = decide(design, [*seen, *scores[len(seen) :].tolist()])
    assert (late.decisions, late.rows_read) == (status.decisions, status.rows_read)
    if not np.isnan(scores).any():
        assert decide(design, scores).decisions == status.decisions


def test_even_a_landslide_waits_for_the_first_look():
    first = TWO.look_sizes[0]
    assert decide(TWO, [[1, 5]] * (first - 1)).next_look == first
    assert decide(TWO, [[1, 5]] * first).decisions == (Decision(1, 0, "ordered", 1),)


def test_a_rater_with_one_score_does_not_count():
    assert decide(TWO, [[5, None], [None, None], [4, 3]]).raters == 1


def test_a_system_retires_while_close_ones_go_on():
    design = Design(systems=3)
    status = decide(design, [[5, 2, 1], [2, 5, 1]] * design.look_sizes[0])
    assert (status.active, status.look, status.next_look) == ((0, 1), 2, design.look_sizes[2])


def test_scores_wilder_than_planned_leave_a_pair_unresolved():
    status = decide(TWO, [[5, 1], [1, 5]] * TWO.most_raters)
    assert status.over
    assert status.decisions == (Decision(0, 1, "unresolved", 10),)


def test_equal_scores_put_neither_system_above():
    for claim in ("ranking", "differences"):
        (decision,) = decide(Design(systems=2, claim=claim), [[4, 4]] * 100).decisions
        assert decision.outcome == "tie"


def test_a_system_that_nobody_scored_is_never_placed():
    design = Design(systems=3)
    status = decide(design, [[5, 1, None]] * design.most_raters)
    assert [decision.outcome for decision in status.decisions] == ["ordered", *["unresolved"] * 2]

import json
from dataclasses import replace

import evalica
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evaluation.statistics.analysis import analyse
from evaluation.statistics.ratings import Rating
from evaluation.statistics.tiers import tiers_of
from tests.statistics.rounds import play, rated

messy = st.lists(
    st.builds(
        Rating,
        st.sampled_from("1234"),
        st.sampled_from("ABC"),
        st.sampled_from("pqrstu"),
        st.just("m"),
        st.integers(1, 5),
    ),
    min_size=1,
    max_size=60,
)


def result(ratings):
    return analyse(ratings).measures["m"]


def interval(found, corrected_for=float("inf")):
    """Without the continuity correction for that many ratings."""
    return pytest.approx((found.low + 0.5 / corrected_for, found.high - 0.5 / corrected_for))


def scores(mean, count, seed=0):
    return np.clip(np.random.default_rng(seed).normal(mean, 1, count).round(), 1, 5).tolist()


@given(messy)
def test_any_ratings_give_finite_consistent_results(ratings):
    found = result(ratings)
    json.dumps(analyse(ratings).as_json(), allow_nan=False)
    for system in found.systems.values():
        assert 1 <= system.low <= system.score <= system.high <= 5
        assert system.low < system.high
        assert sum(system.distribution) == system.ratings
    for pair in found.pairs:
        assert -4 <= pair.low <= pair.difference <= pair.high <= 4
        assert pair.significant == (not pair.low <= 0 <= pair.high)


@given(messy, st.randoms(use_true_random=False))
def test_the_order_of_rows_does_not_matter(ratings, chance):
    first, second = result(ratings), result(chance.sample(ratings, len(ratings)))
    for name, system in first.systems.items():
        assert (system.low, system.high) == interval(second.systems[name])
    for pair, same in zip(first.pairs, second.pairs, strict=True):
        assert (pair.low, pair.high) == interval(same)


def test_balanced_raters_give_paired_t_intervals_with_a_bonferroni_correction():
    table = {"A": scores(4, 30, 1), "B": scores(3, 30, 2), "C": scores(2, 30, 3)}
    found = result(rated(table))
    for pair in found.pairs:
        test = stats.ttest_rel(table[pair.a], table[pair.b])
        assert test.confidence_interval(1 - 0.05 / 3) == interval(pair, 30)
    assert stats.ttest_1samp(table["B"], 0).confidence_interval() == interval(
        found.systems["B"], 30
    )


def test_independent_raters_give_welchs_interval():
    a, b = scores(4, 12, 1), scores(3, 40, 2)
    (pair,) = result(rated({"A": a, "B": [None] * 12 + b})).pairs
    assert stats.ttest_ind(a, b, equal_var=False).confidence_interval() == interval(pair, 12)
    assert not pair.paired


def test_a_rater_who_repeats_themselves_is_still_one_rater():
    once = rated({"A": scores(4, 12, 1), "B": scores(3, 12, 2)})
    often = [r._replace(dialogue=f"{r.dialogue} {n}") for r in once for n in range(20)]
    assert interval(result(once).pairs[0], 12) == interval(result(often).pairs[0], 240).expected


def test_raters_whose_noisy_means_agree_by_luck_do_not_look_certain():
    table = {"A": [5, 1] * 10, "B": [5, 1] * 9 + [1, 1]}
    ratings = [
        r._replace(dialogue=f"{r.dialogue} {who}", rater=who)
        for r in rated(table)
        for who in "pqrst"
    ]
    (pair,) = result(ratings).pairs
    assert pair.difference == 0.2 and pair.low < -0.5


def test_many_raters_of_a_few_dialogues_do_not_make_a_difference_certain():
    dialogues = {"A": [5, 4, 1], "B": [4, 3, 1]}
    ratings = [
        Rating(str(number), system, f"r{rater}", "m", score)
        for system, own in dialogues.items()
        for number, score in enumerate(own)
        for rater in range(40)
    ]
    found = result(ratings)
    assert not found.pairs[0].significant
    assert found.alpha == 1


def test_a_retired_system_is_not_punished_for_missing_lenient_raters():
    early = [2, 3] * 10
    table = {"A": early + [5] * 60, "B": early + [5] * 60, "Retired": [s + 1 for s in early]}
    found = result(rated(table))
    assert found.tiers == (("Retired",), ("A", "B"))
    assert found.systems["Retired"].mean < found.systems["A"].mean
    assert [pair.difference for pair in found.pairs] == [1, 1, 0]


def test_a_few_shared_raters_expose_a_system_whose_other_raters_were_strict():
    both = scores(3, 15)
    table = {"A": both + scores(2, 100), "B": both + [None] * 100 + scores(4, 100)}
    (pair,) = result(rated(table)).pairs
    assert pair.paired and not pair.significant


def test_a_few_shared_raters_do_not_displace_many_others():
    table = {"A": scores(3.5, 205, 1), "B": scores(3, 5) + [None] * 200 + scores(3, 200, 2)}
    (pair,) = result(rated(table)).pairs
    assert pair.significant and pair.raters == 405


def test_three_raters_who_agree_prove_nothing_but_thirty_do():
    assert not result(rated({"A": [5] * 3, "B": [4] * 3})).pairs[0].significant
    assert result(rated({"A": [5] * 30, "B": [4] * 30})).pairs[0].significant


def test_one_rating_leaves_the_whole_scale_open():
    found = result(rated({"A": [4]}))
    assert (found.systems["A"].low, found.systems["A"].high, found.alpha) == (1, 5, None)


def test_a_lone_rater_gets_intervals_over_dialogues_and_a_note():
    ratings = [r._replace(rater="me") for r in rated({"A": scores(4, 40), "B": scores(2, 40)})]
    found = result(ratings)
    assert found.pairs[0].significant
    assert "that rater alone" in found.notes[0]


def test_measures_share_the_risk_unless_one_is_primary():
    table = {"A": scores(4, 30, 1), "B": scores(3, 30, 2)}
    alone, both = result(rated(table)).pairs[0], rated(table) + rated(table, "other")
    assert result(both).pairs[0].low < alone.low
    assert analyse(both, primary="m").measures["m"].pairs[0] == alone


@given(st.lists(st.lists(st.integers(1, 5) | st.none(), min_size=3, max_size=3), min_size=2))
def test_alpha_agrees_with_the_textbook_computation(units):
    units = [[1, 2, None], *units]
    ratings = [
        Rating(str(unit), "A", str(rater), "m", score)
        for unit, row in enumerate(units)
        for rater, score in enumerate(row)
        if score
    ]
    expected = evalica.alpha(pd.DataFrame(units, dtype=float).T, "ordinal").alpha
    assert result(ratings).alpha == pytest.approx(expected)


@given(st.sets(st.tuples(st.sampled_from("ABCD"), st.sampled_from("ABCD"))))
def test_every_system_is_above_all_those_in_later_tiers(pairs):
    above = {(a, b) for a, b in pairs if (b, a) not in pairs}
    tiers = tiers_of("ABCD", above)
    assert sorted(sum(tiers, ())) == list("ABCD")
    for place, tier in enumerate(tiers):
        assert all((a, b) in above for a in tier for b in sum(tiers[place + 1 :], ()))


def test_a_cycle_is_one_tier():
    above = [("A", "B"), ("B", "C"), ("C", "A"), ("D", "A"), ("D", "B"), ("D", "C")]
    assert tiers_of("ABCD", above) == (("D",), ("A", "B", "C"))


def of_round(evidence):
    return analyse(evidence.ratings, primary=evidence.primary, trial=evidence.trial)


def test_looks_widen_the_intervals():
    evidence = play({"A": 4.5, "B": 2.5})
    (adjusted,) = of_round(evidence).measures["engagement"].pairs
    (plain,) = of_round(replace(evidence, trial=None)).measures["engagement"].pairs
    assert adjusted.low < plain.low < plain.high < adjusted.high


def test_raters_since_the_last_look_do_not_move_the_result():
    at_look, later = (
        of_round(play({"A": 3, "B": 3}, raters=raters)).measures["engagement"]
        for raters in (20, 33)
    )
    assert later.ratings > at_look.ratings
    assert later.pairs == at_look.pairs


@pytest.mark.parametrize("seed", range(8))
def test_a_claimed_difference_is_exactly_a_significant_one(seed):
    means = {"A": 3.6, "B": 3.2, "C": 3}
    evidence = play(means, seed, dropout=0.1, claim="differences", tolerance=0.6)
    found, names = of_round(evidence), evidence.trial.systems
    claimed = [d for d in found.status.decisions if d.outcome == "ordered"]
    significant = [pair for pair in found.measures["engagement"].pairs if pair.significant]
    assert {frozenset((names[d.a], names[d.b])) for d in claimed} == {
        frozenset((pair.a, pair.b)) for pair in significant
    }

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.statistics.preferences import Comparison, analyse_preferences


def votes(a, b, wins, ties, losses):
    outcomes = ["a"] * wins + ["tie"] * ties + ["b"] * losses
    return [Comparison(f"r{n}", "m", a, b, winner) for n, winner in enumerate(outcomes)]


def result(comparisons):
    return analyse_preferences(comparisons)["m"]


def test_a_tie_is_half_a_win_whichever_side_a_system_was_on():
    (pair,) = result(votes("A", "B", 40, 10, 10) + votes("B", "A", 5, 10, 24)).pairs
    assert (pair.a, pair.wins, pair.ties, pair.losses) == ("A", 64, 20, 15)
    assert pair.chance.value == pytest.approx((64 + 10 + 0.5) / 100, abs=1e-4)


def test_systems_that_never_met_are_ranked_through_a_third():
    found = result(votes("B", "C", 50, 0, 10) + votes("A", "B", 50, 0, 10))
    assert found.tiers == (("A",), ("B",), ("C",))


def test_a_clean_sweep_is_significant_unless_it_is_tiny():
    assert result(votes("A", "B", 20, 0, 0)).pairs[0].significant
    assert not result(votes("A", "B", 3, 0, 0)).pairs[0].significant


def test_a_rater_who_votes_often_is_still_one_rater():
    assert not result(votes("A", "B", 7, 0, 3) * 30).pairs[0].significant
    assert result(votes("A", "B", 210, 0, 90)).pairs[0].significant


def test_systems_with_no_link_are_not_compared():
    found = result(votes("A", "B", 30, 0, 2) + votes("C", "D", 9, 0, 9))
    assert [(pair.a, pair.b) for pair in found.pairs] == [("A", "B"), ("C", "D")]
    assert not found.linked and len(found.tiers) == 1


@settings(max_examples=15)
@given(
    st.lists(
        st.builds(
            Comparison,
            st.sampled_from("pqr"),
            st.just("m"),
            st.sampled_from("AB"),
            st.sampled_from("CD"),
            st.sampled_from(["a", "b", "tie"]),
        ),
        min_size=1,
    )
)
def test_any_votes_give_chances_inside_their_intervals(comparisons):
    found = result(comparisons)
    for chance in [*found.systems.values(), *(pair.chance for pair in found.pairs)]:
        assert 0 <= chance.low < chance.value < chance.high <= 1

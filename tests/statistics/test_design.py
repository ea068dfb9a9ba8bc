from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from evaluation.statistics.boundaries import pocock
from evaluation.statistics.design import FEWEST_RATERS, Design
from evaluation.statistics.orders import balanced_order

designs = st.builds(
    Design,
    systems=st.integers(2, 12),
    claim=st.sampled_from(["ranking", "differences"]),
    tolerance=st.floats(0.1, 4),
    sd=st.floats(0.2, 2),
    rater_share=st.floats(0, 0.9),
    looks=st.integers(1, 12),
)


@pytest.mark.parametrize(("looks", "published"), [(1, 1.960), (2, 2.178), (5, 2.413), (10, 2.555)])
def test_the_boundary_is_pococks(looks, published):
    assert pocock(0.05, looks, 2) == pytest.approx(published, abs=0.001)


def test_noise_crosses_a_one_sided_boundary_as_often_as_alpha():
    walks = np.random.default_rng(0).normal(size=(200_000, 7)).cumsum(axis=1)
    crossed = (walks / np.sqrt(np.arange(1, 8)) > pocock(0.03, 7, 1)).any(axis=1)
    assert crossed.mean() == pytest.approx(0.03, abs=0.001)


@given(designs)
def test_a_design_survives_json_and_its_looks_are_never_tiny(design):
    assert Design.model_validate_json(design.model_dump_json()) == design
    assert 1 <= len(design.look_sizes) <= design.looks
    assert min(np.diff([0, *design.look_sizes])) >= FEWEST_RATERS


def test_a_stricter_promise_costs_more():
    plain = Design(systems=3).most_raters
    for stricter in ({"claim": "differences"}, {"tolerance": 0.2}, {"alpha": 0.01}, {"sd": 1.5}):
        assert Design(systems=3, **stricter).most_raters > plain


@pytest.mark.parametrize(
    "bad", [{"systems": 1}, {"tolerance": 0}, {"tolerance": 5}, {"sd": 28}, {"sd": float("nan")}]
)
def test_an_impossible_design_is_refused(bad):
    with pytest.raises(ValidationError):
        Design(**{"systems": 2} | bad)


@given(st.integers(1, 9), st.integers(0, 50), st.integers())
def test_a_block_of_raters_balances_places_and_neighbours(count, block, seed):
    size = count * (1 + count % 2)
    orders = [balanced_order(range(count), block * size + rater, seed) for rater in range(size)]
    assert all(sorted(order) == list(range(count)) for order in orders)
    places = Counter(place for order in orders for place in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert list(places.values()) == [size // count] * count**2
    assert list(neighbours.values()) == [size // count] * (count * (count - 1))

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from agents.halite.expert.matching import ALONE, new_matching, solve


@pytest.mark.parametrize("seed", range(5))
def test_the_matching_is_as_cheap_as_scipys_and_shares_no_place(seed):
    rng, options, places = np.random.default_rng(seed), 5, 14
    matching = new_matching(places, options, places)
    for units in rng.integers(1, places + 1, 20):  # the arrays are reused, as they are in a game
        costs, wanted, everyone = matching.costs[:units], matching.wanted[:units], np.arange(units)
        costs[:] = rng.integers(-3, 9, costs.shape)
        costs[:, 1:][rng.random((units, options - 1)) < 0.2] = np.inf
        wanted[:] = (everyone[:, None] + np.arange(options)) % places
        wanted[rng.random(wanted.shape) < 0.05] = ALONE
        columns = np.where(wanted == ALONE, places + everyone[:, None], wanted)
        dense = np.full((units, places + units), np.inf)
        np.minimum.at(dense, (everyone[:, None], columns), costs)

        solve(matching, units)
        chosen = everyone, matching.chosen[:units]
        assert len(set(columns[chosen])) == units
        assert costs[chosen].sum() == dense[linear_sum_assignment(dense)].sum()

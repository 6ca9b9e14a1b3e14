"""The cheapest choice of one option for each unit, such that no two units get the same place.

This is the Hungarian method with shortest augmenting paths. Each unit has only a few options, so a search
visits just the units that are in each other's way, and a fleet takes microseconds.
"""

from typing import NamedTuple

import numpy as np

from envs.core.kernel import Array, kernel, rare_kernel, record

ALONE = -1
"""In `Matching.wanted`: the option takes no place that another unit could want."""

_NOBODY = -1
_PLACE = record(
    price=np.float64,  # the dual variable, which rises as units compete for the place
    distance=np.float64,  # the cost of the cheapest chain of changes that ends here; infinite if unseen
    holder=np.int32,  # the unit that has it
    unit=np.int32,  # the unit that would take it in that chain
    option=np.int32,  # and that unit's option
    is_done=np.bool_,  # whether `distance` is final
)


class Matching(NamedTuple):
    costs: Array
    """float64 of shape (units, options). An infinite cost rules an option out."""
    wanted: Array
    """int64 of the same shape: the place that each option takes, or `ALONE`."""
    chosen: Array
    """int64 of shape (units,): the result."""
    places: Array
    """A record for each place that can be shared, and then one for each unit's `ALONE`."""
    seen: Array
    """The places that the present search has reached."""


def new_matching(units: int, options: int, places: int) -> Matching:
    return Matching(
        np.zeros((units, options)),
        np.zeros((units, options), np.int64),
        np.zeros(units, np.int64),
        np.zeros(places + units, _PLACE),
        np.zeros(places + units, np.int64),
    )


@rare_kernel
def solve(matching: Matching, units: int) -> None:
    """Fill in `chosen` for the first `units` units. Some choice of finite cost must exist."""
    for unit in range(units):
        for option in range(matching.costs.shape[1]):
            place = matching.places[_place(matching, unit, option)]
            place.price, place.distance, place.holder, place.is_done = 0.0, np.inf, _NOBODY, False
    for unit in range(units):
        _add(matching, unit)


@kernel
def _place(matching: Matching, unit: int, option: int) -> int:
    wanted = matching.wanted[unit, option]
    return len(matching.places) - 1 - unit if wanted == ALONE else wanted


@kernel
def _add(matching: Matching, newcomer: int) -> None:
    """Give one more unit a place, by the cheapest chain of units that each take the next one's place."""
    places, seen = matching.places, matching.seen
    count, unit, spent, nearest = 0, newcomer, 0.0, 0
    while unit != _NOBODY:
        for option in range(matching.costs.shape[1]):
            index = _place(matching, unit, option)
            place = places[index]
            distance = spent + matching.costs[unit, option] + place.price
            if distance < place.distance and not place.is_done:
                if place.distance == np.inf:
                    seen[count] = index
                    count += 1
                place.distance, place.unit, place.option = distance, unit, option
        least = np.inf
        for at in range(count):
            if places[seen[at]].distance < least and not places[seen[at]].is_done:
                least, nearest = places[seen[at]].distance, seen[at]
        places[nearest].is_done, unit = True, places[nearest].holder
        if unit != _NOBODY:
            spent = least - matching.costs[unit, matching.chosen[unit]] - places[nearest].price
    total = places[nearest].distance
    for at in range(count):
        place = places[seen[at]]
        place.price += total - place.distance if place.is_done else 0.0
        place.distance, place.is_done = np.inf, False
    while unit != newcomer:
        place = places[nearest]
        place.holder = unit = place.unit
        if unit != newcomer:
            nearest = _place(matching, unit, matching.chosen[unit])
        matching.chosen[unit] = place.option

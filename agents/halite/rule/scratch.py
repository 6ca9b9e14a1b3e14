"""The arrays in which the scripted fleet plans a turn. Nothing in them lasts to the next turn."""

from typing import NamedTuple

import numpy as np

from envs.core.kernel import Array, record
from envs.halite.config import Config
from envs.halite.features.right_of_way import Traffic, new_traffic
from envs.halite.features.summaries import MapSummary, most_slots, new_summary
from envs.halite.state import STAY

MINE, SEEK, RETURN = range(3)
"""A ship's tasks: to mine its own cell, to head for a better one, or to bring its cargo home."""

AIM = record(
    north=np.float32,  # the best score of a goal that lies this way
    south=np.float32,
    east=np.float32,
    west=np.float32,
    appeals=(np.float32, STAY + 1),  # the appeal of each cleared move, kept for explanations
    dx=np.int8,  # the offset to the best goal
    dy=np.int8,
    task=np.int8,  # `MINE`, `SEEK` or `RETURN`
)


class Scratch(NamedTuple):
    summary: MapSummary
    traffic: Traffic
    aims: Array
    """An `AIM` record for each ship of the fleet that is deciding, in the order of `State.ships`."""
    claims: Array
    """int8 of shape (height, width): the distance of that fleet's nearest ship with the cell as its goal."""


def new_scratch(config: Config, games: int) -> Scratch:
    aims, claims = np.zeros(most_slots(config), AIM), np.zeros((config.height, config.width), np.int8)
    return Scratch(new_summary(config, games), new_traffic(config, games), aims, claims)

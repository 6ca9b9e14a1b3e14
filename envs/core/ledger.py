"""What the batch remembers beside a game's own state: episodes, and each unit's unpaid reward."""

from typing import NamedTuple

import numpy as np

from envs.core.game import NO_UNIT
from envs.core.kernel import Array, Record, kernel, record
from envs.core.scenario import Scenario

NEVER = 2**62

EPISODE = record(
    seed=np.int64,
    first_seed=np.int64,
    number=np.int64,  # automatic resets since `first_seed` was given
    steps=np.int64,
    next_payday=np.int64,
    dice=np.uint64,
    live=np.bool_,
)
ACCOUNT = record(
    id=np.int64,
    pending=np.float64,  # gains that wait for the next payday
    due=np.float64,  # gains that the unit's next row carries
    potential=np.float64,  # at the unit's last row
    has_row=np.bool_,  # now
    had_row=np.bool_,  # ever
    has_acted=np.bool_,
)
TERMS = record(
    payday_every=np.int64,
    step_limit=np.int64,
    shaping=np.float64,
    gamma=np.float64,
    scale=np.float64,
    autoreset=np.bool_,
)


class Ledger(NamedTuple):
    episodes: Array
    accounts: Array
    """By game, player and slot."""
    frames: Array
    """By game, player and slot: the stacked observations of the unit's last row, if frames are stacked."""


def new_ledger(scenario: Scenario, games: int, slots: int) -> Ledger:
    units = (games, scenario.seats, slots)
    accounts = np.zeros(units, ACCOUNT)
    accounts["id"] = NO_UNIT
    stacked = scenario.layout.size if scenario.options.frames > 1 else 0
    return Ledger(np.zeros(games, EPISODE), accounts, np.zeros((*units, stacked), scenario.layout.dtype))


def new_terms(scenario: Scenario, autoreset: bool) -> Array:
    options = scenario.options
    every = {"immediate": 1, "interval": options.interval, "delayed": NEVER}[options.reward]
    limit = options.max_episode_steps or NEVER
    return np.array([(every, limit, options.shaping, options.gamma, options.reward_scale, autoreset)], TERMS)


@kernel
def open_account(account: Record, unit: int) -> None:
    account.id = unit
    account.pending = account.due = account.potential = 0.0
    account.has_row = account.had_row = account.has_acted = False


@kernel
def credit(account: Record, gain: float, payday: bool) -> None:
    account.pending += gain
    if payday:
        account.due += account.pending
        account.pending = 0.0


@kernel
def pay(account: Record, terms: Record, potential: float) -> float:
    """Return a new row's reward: what is due, and the shaping since the unit's last row."""
    reward = account.due
    if account.had_row:
        reward += terms.shaping * (terms.gamma * potential - account.potential)
    account.due = 0.0
    account.potential = potential
    return reward * terms.scale

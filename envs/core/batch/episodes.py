"""What the batch remembers beside a game's own state: episodes, and each unit's unpaid reward."""

from typing import NamedTuple

import numpy as np

from envs.core.batch.frames import new_frames
from envs.core.game import NO_UNIT
from envs.core.kernel import Array, Record, kernel, record
from envs.core.rng import below, derive
from envs.core.scenario import Scenario
from envs.core.seeds import training_seed
from envs.core.stored import stored_as

NEVER = 2**62

# In place of the learner's seat.
EVERY_SEAT, DRAWN_SEAT = -1, -2

STEER = -1
"""In place of an action: the unit's entry in `Ledger.controls`."""

_DICE_STREAM, _SEAT_STREAM = np.uint64(0xD1CE), np.uint64(0x5EA7)

EPISODE = record(
    seed=np.int64,
    first_seed=np.int64,
    number=np.int64,  # automatic resets since `first_seed` was given
    steps=np.int64,
    next_payday=np.int64,
    dice=np.uint64,
    seat=np.int32,  # the learner's in this game
    seating=np.int32,  # the learner's in every game of this place
    live=np.bool_,
)
ACCOUNT = record(
    id=np.int64,
    pending=np.float64,  # gains that wait for the next payday
    due=np.float64,  # gains that the unit's next row carries
    potential=np.float64,  # at the unit's last row
    score=np.int64,  # in a player's account: after the last play
    action=np.int32,  # in the account of an opponent's unit: for the next play
    has_row=np.bool_,  # it must act now
    had_row=np.bool_,  # the learner has seen it
    has_acted=np.bool_,  # in a player's account: any of its units has
)
TERMS = record(
    payday_every=np.int64,
    step_limit=np.int64,
    shaping=np.float64,
    gamma=np.float64,
    scale=np.float64,
    team_share=np.float64,
    win_reward=np.float64,
    bonuses=np.float64,
    autoreset=np.bool_,
    writes_rows=np.bool_,
    hides_time=np.bool_,  # so the game's own turn limit truncates
)


@stored_as("episodes accounts players frames controls")
class Ledger(NamedTuple):
    episodes: Array
    accounts: Array
    """By game, player and slot."""
    players: Array
    """By game and player: the account of its changes in score."""
    frames: Array
    """By game, player and slot: the stacked observations of the unit's last row, if frames are stacked."""
    controls: Array
    """By game, player and slot: the unit's continuous action for the next play."""


def new_ledger(scenario: Scenario, games: int, slots: int, frame_size: int) -> Ledger:
    episodes, accounts = np.zeros(games, EPISODE), np.zeros((games, scenario.seats, slots), ACCOUNT)
    episodes["seating"], accounts["id"] = EVERY_SEAT, NO_UNIT
    players = np.zeros((games, scenario.seats), ACCOUNT)
    controls = np.zeros((*accounts.shape, len(scenario.game.controls)))
    return Ledger(episodes, accounts, players, new_frames(scenario, games, slots, frame_size), controls)


def new_terms(scenario: Scenario, autoreset: bool) -> Array:
    options, terms = scenario.options, np.zeros(1, TERMS)
    terms["payday_every"] = {"immediate": 1, "interval": options.interval, "delayed": NEVER}[options.reward]
    terms["step_limit"] = options.max_episode_steps or NEVER
    terms["shaping"], terms["gamma"], terms["scale"] = options.shaping, options.gamma, options.reward_scale
    terms["team_share"], terms["win_reward"] = options.team_share, options.win_reward
    terms["bonuses"], terms["autoreset"], terms["writes_rows"] = options.bonuses, autoreset, True
    terms["hides_time"] = scenario.hides_time
    return terms


@kernel
def begin_episode(ledger: Ledger, terms: Record, game: int) -> None:
    episode, seats = ledger.episodes[game], ledger.accounts.shape[1]
    episode.steps = 0
    episode.next_payday = terms.payday_every
    episode.dice = derive(_DICE_STREAM, episode.seed)
    episode.seat = episode.seating
    if episode.seating == DRAWN_SEAT:
        episode.seat = below(derive(_SEAT_STREAM, episode.seed), seats)
    episode.live = True
    for player in range(seats):
        open_account(ledger.players[game, player], player)
        for slot in range(ledger.accounts.shape[2]):
            open_account(ledger.accounts[game, player, slot], NO_UNIT)


@kernel
def next_episode(episode: Record) -> None:
    episode.number += 1
    episode.seed = training_seed(episode.first_seed, episode.number)


@kernel
def name_row(row: Record, episode: Record, game: int, player: int, slot: int, unit: int) -> None:
    row.game, row.player, row.slot, row.id = game, player, slot, unit
    row.dice = derive(derive(episode.dice, (unit << 16) + player), episode.steps)


@kernel
def verdict(ranks: Array, player: int) -> int:
    """1 for a sole first place among several, 0 for a shared one or a lone player, -1 for any other."""
    if ranks[player] > 1:
        return -1
    for other in range(len(ranks)):
        if other != player and ranks[other] == 1:
            return 0
    return 1 if len(ranks) > 1 else 0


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

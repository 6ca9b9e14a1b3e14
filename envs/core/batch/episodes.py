"""What a batch tracks beside the games' own state: each game's episode, and each unit's reward.

A unit's gains first add up in `pending`. The reward schedule decides when they are flushed to `due`,
and the unit's next row carries what is due.
"""

from typing import NamedTuple

import numpy as np

from envs.core.game import NO_UNIT
from envs.core.kernel import Array, Record, kernel, rare_kernel, record
from envs.core.rng import below, derive
from envs.core.scenario import Scenario
from envs.core.seeds import training_seed
from envs.core.stored import stored_as

# The commands that say what a step does with each game: play a turn, leave it, or start a new game.
PLAY, HOLD, START = range(3)
RESUME = 3
"""For the driver alone: a new game whose state and episode are in place needs its canvas and its rows."""

# In place of the learner's seat: the caller plays all seats, or each game's seed draws the seat.
EVERY_SEAT, DRAWN_SEAT = -1, -2

STEER = -1
"""In place of a numbered action: the unit plays its continuous action in `EpisodeState.controls`."""

_NEVER = 2**62
_DICE_STREAM, _SEAT_STREAM = np.uint64(0xD1CE), np.uint64(0x5EA7)

EPISODE = record(
    seed=np.int64,
    first_seed=np.int64,
    number=np.int64,  # how many automatic resets have followed `first_seed`
    steps=np.int64,
    next_flush=np.int64,  # the step at which pending gains next become due
    dice=np.uint64,
    seat=np.int32,  # the learner's seat in this episode
    seating=np.int32,  # the learner's seat in every episode, or EVERY_SEAT or DRAWN_SEAT
    live=np.bool_,
)
UNIT = record(
    id=np.int64,
    pending=np.float64,  # gains that wait for the next flush
    due=np.float64,  # gains that the unit's next row carries
    potential=np.float64,  # as it was at the unit's last row
    score=np.int64,  # only for a team: the score after the last turn
    action=np.int32,  # only for an opponent's unit: its action in the next turn
    has_row=np.bool_,  # it must act now
    had_row=np.bool_,  # the learner has seen it
    has_acted=np.bool_,  # for a team: any of its units has acted
)
TEAM = record(
    reward=np.float64,  # what the last step paid the team
    terminated=np.bool_,
    truncated=np.bool_,
)
STEP_OPTIONS = record(
    flush_every=np.int64,
    step_limit=np.int64,
    shaping=np.float64,
    gamma=np.float64,
    scale=np.float64,
    team_share=np.float64,
    win_reward=np.float64,
    bonuses=np.float64,
    autoreset=np.bool_,
    writes_rows=np.bool_,
    hides_time=np.bool_,  # the view hides the time, so the game's own turn limit truncates
)


@stored_as("episodes accounts players frames controls")
class EpisodeState(NamedTuple):
    episodes: Array
    """An `EPISODE` for each game."""
    units: Array
    """A `UNIT` for each game, player and slot."""
    teams: Array
    """A `UNIT` for each game and player, whose gains are the changes of the player's score."""
    frames: Array
    """By game, player and slot: the stacked observations of the unit's last row, if frames are stacked."""
    controls: Array
    """By game, player and slot: the unit's continuous action in the next turn."""


class Teams(NamedTuple):
    """What the last step brought each player as a whole. The next step overwrites these arrays.

    A team's episode is the whole game, even if all its units die earlier.
    """

    reward: Array
    """The change of the player's score and its units' bonuses, on the scenario's schedule and with its win
    reward, shaping and scale: float64, shape `(games, seats)`."""
    terminated: Array
    """Whether the game came to its own end: bool, shape `(games, seats)`."""
    truncated: Array
    """Whether a limit that the view does not show cut the game off: bool, shape `(games, seats)`."""


def new_episode_state(scenario: Scenario, games: int, slots: int, frame_size: int) -> EpisodeState:
    episodes, units = np.zeros(games, EPISODE), np.zeros((games, scenario.seats, slots), UNIT)
    episodes["seating"], units["id"] = EVERY_SEAT, NO_UNIT
    teams = np.zeros((games, scenario.seats), UNIT)
    controls = np.zeros((*units.shape, len(scenario.game.controls)))
    return EpisodeState(episodes, units, teams, new_frames(scenario, games, slots, frame_size), controls)


def new_frames(scenario: Scenario, games: int, slots: int, frame_size: int) -> Array:
    """Allocate each unit's stack of frames. The stacks are empty unless the scenario stacks frames."""
    size = frame_size * scenario.options.frames if scenario.options.frames > 1 else 0
    return np.zeros((games, scenario.seats, slots, size), scenario.layout.dtype)


def step_options(scenario: Scenario, autoreset: bool = False, writes_rows: bool = True) -> Array:
    """Return the scenario's options in the form that kernels read: an array of one `STEP_OPTIONS`."""
    given, options = scenario.options, np.zeros(1, STEP_OPTIONS)
    options["flush_every"] = {"immediate": 1, "interval": given.interval, "delayed": _NEVER}[given.reward]
    options["step_limit"] = given.max_episode_steps or _NEVER
    options["shaping"], options["gamma"], options["scale"] = given.shaping, given.gamma, given.reward_scale
    options["team_share"], options["win_reward"] = given.team_share, given.win_reward
    options["bonuses"], options["hides_time"] = given.bonuses, scenario.hides_time
    options["autoreset"], options["writes_rows"] = autoreset, writes_rows
    return options


@rare_kernel
def begin_episode(tracked: EpisodeState, options: Record, game: int) -> None:
    episode, seats = tracked.episodes[game], tracked.units.shape[1]
    episode.steps = 0
    episode.next_flush = options.flush_every
    episode.dice = derive(_DICE_STREAM, episode.seed)
    episode.seat = episode.seating
    if episode.seating == DRAWN_SEAT:
        episode.seat = below(derive(_SEAT_STREAM, episode.seed), seats)
    episode.live = True
    for player in range(seats):
        begin_unit(tracked.teams[game, player], player)
        for slot in range(tracked.units.shape[2]):
            begin_unit(tracked.units[game, player, slot], NO_UNIT)


@kernel
def advance_seed(episode: Record) -> None:
    """Give an episode the seed of its next automatic reset."""
    episode.number += 1
    episode.seed = training_seed(episode.first_seed, episode.number)


@rare_kernel
def outcome(ranks: Array, player: int) -> int:
    """Return 1 for a win, -1 for a loss, and 0 for a shared first rank or a game of one player."""
    if ranks[player] > 1:
        return -1
    for other in range(len(ranks)):
        if other != player and ranks[other] == 1:
            return 0
    return 1 if len(ranks) > 1 else 0


@kernel
def begin_unit(unit: Record, unit_id: int) -> None:
    unit.id = unit_id
    unit.pending = unit.due = unit.potential = 0.0
    unit.has_row = unit.had_row = unit.has_acted = False


@kernel
def add_gain(unit: Record, gain: float, flush: bool) -> None:
    unit.pending += gain
    if flush:
        unit.due += unit.pending
        unit.pending = 0.0


@kernel
def take_reward(unit: Record, options: Record, potential: float) -> float:
    """Return the reward of a unit's new row: the gains that are due, plus the shaping since its last row."""
    reward = unit.due
    if unit.had_row:
        reward += options.shaping * (options.gamma * potential - unit.potential)
    unit.due = 0.0
    unit.potential = potential
    return reward * options.scale

"""The canvas of every view: enemies' velocities, which no message tells, and the pasture."""

from typing import NamedTuple

import numpy as np

from envs.agario.config import MAX_FRAGMENTS, MAX_PLAYERS, Config
from envs.agario.features.food_estimate import graze, sow
from envs.agario.state import Sight
from envs.core.kernel import Array, Record, kernel, rare_kernel, record
from envs.core.stored import stored_as

PASTURE_CELLS = 16

_GRAZE_EVERY = 4  # ticks

_CLOCK = record(tick=np.int64, grazed=np.int64, tracks=np.int64, page=np.int64)
_CHOICE = record(squared=np.float64, index=np.int64)
_TRACK = record(x=np.float64, y=np.float64, vx=np.float64, vy=np.float64, owner=np.int32, number=np.int32)


@stored_as("clocks tracks pastures choices")
class Canvas(NamedTuple):
    """By game and player."""

    clocks: Array
    tracks: Array
    """Two pages, for this sight's enemies and the last one's."""
    pastures: Array
    choices: Array
    """By game alone: room for choosing the nearest things."""


def new_canvas(config: Config, games: int) -> Canvas:
    players = (games, config.players)
    return Canvas(
        np.zeros(players, _CLOCK),
        np.zeros((*players, 2, (MAX_PLAYERS - 1) * MAX_FRAGMENTS), _TRACK),
        np.zeros((*players, PASTURE_CELLS, PASTURE_CELLS), np.int32),
        np.zeros((games, MAX_FRAGMENTS + 1), _CHOICE),
    )


@rare_kernel
def refresh(sight: Sight, canvas: Canvas, game: int, new_game: bool) -> None:
    for player in range(sight.counts.shape[1]):
        clock, tick = canvas.clocks[game, player], sight.counts[game, player].tick
        if new_game:
            clock.tracks, clock.page, clock.grazed = 0, 0, tick - _GRAZE_EVERY
            sow(canvas.pastures[game, player])
        elif tick == clock.tick:
            continue
        _track(sight, canvas, game, player)
        if tick - clock.grazed >= _GRAZE_EVERY:
            graze(sight, game, player, canvas.pastures[game, player])
            clock.grazed = tick
        clock.tick = tick


@kernel
def _track(sight: Sight, canvas: Canvas, game: int, player: int) -> None:
    """An enemy that the last sight did not show under its name counts as still."""
    clock, counts = canvas.clocks[game, player], sight.counts[game, player]
    start = 0  # both lists are in list order
    for index in range(counts.enemies):
        enemy, track = sight.enemies[game, player, index], canvas.tracks[game, player, 1 - clock.page, index]
        track.x, track.y, track.owner, track.number = enemy.x, enemy.y, enemy.owner, enemy.number
        track.vx = track.vy = 0.0
        for earlier in range(start, clock.tracks):
            last = canvas.tracks[game, player, clock.page, earlier]
            if last.owner == enemy.owner and last.number == enemy.number:
                elapsed, start = counts.tick - clock.tick, earlier + 1
                track.vx, track.vy = (enemy.x - last.x) / elapsed, (enemy.y - last.y) / elapsed
                break
    clock.tracks, clock.page = counts.enemies, 1 - clock.page


@kernel
def track_of(canvas: Canvas, game: int, player: int, enemy: int) -> Record:
    """With `vx` and `vy`, for the enemy at this place in the sight."""
    return canvas.tracks[game, player, canvas.clocks[game, player].page, enemy]

"""What views remember between turns: enemies' velocities, which no message tells, and the food estimate."""

from typing import NamedTuple

import numpy as np

from envs.agario.config import MAX_FRAGMENTS, MAX_PLAYERS, Config
from envs.agario.features.food_estimate import reset_estimate, update_estimate
from envs.agario.state import Sight
from envs.core.kernel import Array, Record, kernel, rare_kernel, record
from envs.core.stored import stored_as

ESTIMATE_CELLS = 16

_ESTIMATE_EVERY = 4  # ticks

_CLOCK = record(tick=np.int64, estimated_at=np.int64, tracks=np.int64, page=np.int64)
_CHOICE = record(squared=np.float64, index=np.int64)
_TRACK = record(x=np.float64, y=np.float64, vx=np.float64, vy=np.float64, owner=np.int32, number=np.int32)


@stored_as("clocks tracks pastures choices")
class Canvas(NamedTuple):
    """The canvas that all of Agario's views use."""

    clocks: Array
    """Shape (games, players): when the memory was last updated, and which page of `tracks` is current."""
    tracks: Array
    """Shape (games, players, 2, 48): a page for the enemies of this sight, and one for the last sight's."""
    food_estimates: Array
    """Shape (games, players, 16, 16), int32: see `envs.agario.features.food_estimate`."""
    choices: Array
    """Shape (games, 17): scratch for choosing the nearest objects."""


def new_canvas(config: Config, games: int) -> Canvas:
    players = (games, config.players)
    return Canvas(
        np.zeros(players, _CLOCK),
        np.zeros((*players, 2, (MAX_PLAYERS - 1) * MAX_FRAGMENTS), _TRACK),
        np.zeros((*players, ESTIMATE_CELLS, ESTIMATE_CELLS), np.int32),
        np.zeros((games, MAX_FRAGMENTS + 1), _CHOICE),
    )


@kernel
def refresh(sight: Sight, canvas: Canvas, game: int, new_game: bool) -> None:
    refresh_for(sight, canvas, game, new_game, range(sight.counts.shape[1]))


@rare_kernel
def refresh_for(sight: Sight, canvas: Canvas, game: int, new_game: bool, players: range) -> None:
    for player in players:
        clock, tick = canvas.clocks[game, player], sight.counts[game, player].tick
        if new_game:
            clock.tracks, clock.page, clock.estimated_at = 0, 0, tick - _ESTIMATE_EVERY
            reset_estimate(canvas.food_estimates[game, player])
        elif tick == clock.tick:
            continue
        _track(sight, canvas, game, player)
        if tick - clock.estimated_at >= _ESTIMATE_EVERY:
            update_estimate(sight, game, player, canvas.food_estimates[game, player])
            clock.estimated_at = tick
        clock.tick = tick


@kernel
def _track(sight: Sight, canvas: Canvas, game: int, player: int) -> None:
    """Measure enemies' velocities. One that the last sight did not show under its number counts as still."""
    clock, counts = canvas.clocks[game, player], sight.counts[game, player]
    start = 0  # both lists are in the same order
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
    """Return the record with `vx` and `vy` for the enemy at this index of the sight."""
    return canvas.tracks[game, player, canvas.clocks[game, player].page, enemy]

"""Copies a game. Its lists are mostly empty, so only the entries in use are copied."""

from envs.agario.state import State
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.games import copy_game as copy_whole


@rare_kernel
def copy_game(target: State, into: int, source: State, game: int) -> None:
    """See `envs.core.game.Engine.copy_game`."""
    progress = source.games[game]
    copy_whole(_whole_arrays(target), into, _whole_arrays(source), game)
    _copy_first(target.fragments[into], source.fragments[game], progress.fragments)
    _copy_first(target.ejections[into], source.ejections[game], progress.ejections)
    _copy_first(target.viruses[into], source.viruses[game], progress.viruses)
    _copy_first(target.food[into], source.food[game], progress.food_slots)
    _copy_first(target.seen_viruses[into], source.seen_viruses[game], source.counts[game, 0].viruses)
    for player, counts in enumerate(source.counts[game]):
        _copy_first(target.own[into, player], source.own[game, player], counts.own)
        _copy_first(target.enemies[into, player], source.enemies[game, player], counts.enemies)
        _copy_first(target.seen_food[into, player], source.seen_food[game, player], counts.food)
        _copy_first(
            target.seen_ejections[into, player], source.seen_ejections[game, player], counts.ejections
        )


@kernel
def _whole_arrays(s: State) -> tuple[Array, ...]:
    return s.rules, s.counts, s.games, s.players, s.members, s.cells, s.bits, s.ranges, s.rng


@kernel
def _copy_first(target: Array, source: Array, count: int) -> None:
    if count:
        copy_items(target, 0, source, 0, count)

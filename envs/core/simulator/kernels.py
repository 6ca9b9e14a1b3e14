"""The simulator's compiled code. Each function here returns a kernel that closes over a game's engine."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from envs.core.batch.engine_kernels import order_giver
from envs.core.game import NO_UNIT, Sight, State
from envs.core.kernel import Array, Compiled, kernel, record
from envs.core.kernel.games import copy_game
from envs.core.kernel.indices import as_index
from envs.core.kernel.packed import PackedArguments
from envs.core.rng import Key, derive, legal_choice

PROGRESS = record(
    steps_left=np.int64,  # the steps that the present call has yet to play
    copies=np.int64,  # how often the game has been copied, so that each copy gets dice of its own
    filled=np.bool_,  # whether it holds a game
)

_COPY_STREAM, _ROLLOUT_STREAM = np.uint64(0xC0B1), np.uint64(0x2011)


def game_copier(engine: Any) -> Callable[[State, int, State, int], None]:
    """Return the kernel `copy_game(target, into, source, game)`, for two states with the same slots."""
    return getattr(engine, "copy_game", copy_game)


@cache
def random_orderer(engine: Any) -> Callable[[State, Sight, int, int, Array, Key], None]:
    """Return the kernel `order_randomly(state, sight, game, seats, mask, key)`.

    It gives a random legal action to each unit that must act. `sight` is that of `state`, and `mask` is
    scratch: bool, shape `(actions,)`.
    """

    @kernel
    def order_randomly(state: State, sight: Sight, game: int, seats: int, mask: Array, key: Key) -> None:
        for seat in range(seats):
            player = as_index(seat)
            for used in range(engine.slots_used(state, game, player)):
                slot = as_index(used)
                unit_id = engine.unit_id(state, game, player, slot)
                if unit_id != NO_UNIT and engine.must_act(state, game, player, slot):
                    engine.mask(sight, game, player, slot, mask)
                    action = legal_choice(mask, derive(key, (slot << 16) + player))
                    engine.order(state, game, player, slot, action)

    return order_randomly


@cache
def advancer(engine: Any) -> Compiled:
    give_order, order_randomly = order_giver(engine), random_orderer(engine)
    fixed_seats = getattr(engine, "SEATS", 0)

    def advance(packed: PackedArguments, rows: Array, actions: Array, steps: int, is_random: bool) -> int:
        """Give the rows their actions, and play `steps` more steps of each game that is under way.

        Returns the slots that the games need. A game that has too few keeps its steps for the next call.
        """
        state, sight, episodes = packed.state, packed.sight, packed.episodes
        progress, controls, mask = packed.progress, packed.controls, packed.mask
        seats, slots, needed = fixed_seats or controls.shape[1], controls.shape[2], 0
        for index in range(len(rows)):
            row = rows[index]
            give_order(
                state, controls, as_index(row.game), as_index(row.player), as_index(row.slot), actions[index]
            )
        for index in range(len(episodes)):
            game = as_index(index)
            episode, left = episodes[game], progress[game].steps_left + steps
            live = progress[game].filled and not engine.is_over(state, game)
            while live and left and engine.slots_needed(state, game) <= slots:
                if is_random:
                    episode.dice, episode.steps = derive(episode.dice ^ _ROLLOUT_STREAM, 0), 0
                    order_randomly(state, sight, game, seats, mask, episode.dice)
                else:
                    episode.steps += 1
                engine.play(state, game)
                left, live = left - 1, not engine.is_over(state, game)
            episode.live, progress[game].steps_left = live, left if live else 0
            if live:
                needed = max(needed, engine.slots_needed(state, game))
        return needed

    return Compiled(advance, f"a simulator of {engine.__name__}", engine.__name__)


@cache
def copier(engine: Any) -> Compiled:
    copy_one = game_copier(engine)

    def copy_games(target: State, into: Array, source: State, games: Array) -> None:
        for index in range(len(games)):
            copy_one(target, as_index(into[index]), source, as_index(games[index]))

    return Compiled(copy_games, variant=engine.__name__)


@Compiled
def deal_dice(episodes: Array, progress: Array, games: Array, dice: Array) -> None:
    """Write the dice for a copy of each of these games."""
    for index in range(len(games)):
        game = games[index]
        dice[index] = derive(episodes[game].dice ^ _COPY_STREAM, progress[game].copies)
        progress[game].copies += 1


@Compiled
def spread_seeds(seeds: Array, are_equal: bool) -> None:
    """Turn seeds into random keys. If all games got one seed, their indices tell them apart."""
    for index in range(len(seeds)):
        seeds[index] = derive(seeds[index], index if are_equal else 0)


@cache
def determinizer(engine: Any) -> Compiled:
    def determinize(
        sight: Sight, games: Array, players: Array, state: State, into: Array, keys: Array
    ) -> bool:
        """Return whether all games had room."""
        for index in range(len(into)):
            if not engine.determinize(sight, games[index], players[index], state, into[index], keys[index]):
                return False
        return True

    return Compiled(determinize, f"the hidden parts of {engine.__name__}", engine.__name__)


@cache
def result_reader(engine: Any) -> Compiled:
    def read_results(state: State, progress: Array, results: Array, ranks: bool) -> None:
        for game in range(len(results)):
            for player in range(results.shape[1] if progress[game].filled else 0):
                if ranks:
                    results[game, player] = engine.rank(state, game, player)
                else:
                    results[game, player] = engine.score(state, game, player)

    return Compiled(read_results, variant=engine.__name__)

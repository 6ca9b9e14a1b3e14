"""The compiled loop of `SequentialUnits`, which gives one order in each game and shows its next unit."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from envs.core.batch.engine_kernels import cutoff_test, order_giver, result_writer, row_writer
from envs.core.batch.episodes import HOLD, PLAY, START, add_gain, advance_seed, take_reward
from envs.core.batch.storage import Storage
from envs.core.game import NO_UNIT, Canvas, Sight
from envs.core.kernel import Array, Compiled, kernel, record
from envs.core.kernel.arrays import CACHE_LINE, copy_items, prefetch
from envs.core.kernel.indices import as_index
from envs.core.kernel.packed import PackedArguments
from envs.core.scenario import Scenario

_GROUP = 16  # so many games stay in the fastest cache from their orders to their rows

CURSOR = record(
    decisions=np.int64,  # how many the learner has made in this game
    slot=np.int32,  # the unit that decides next; those before it have their orders for this turn
    needs_row=np.bool_,
    turn_done=np.bool_,  # a turn was played in this step
    ended=np.bool_,  # the game ended in this step
)


class FleetCanvas(NamedTuple):
    """A view's canvas, and the observations of the learner's units if the view has `show_orders`.

    A step visits every game, and the games do not fit the CPU's cache. So all units are observed just after
    their turn has been played, and each decision only adds the orders that came before it.
    """

    canvas: Canvas
    observations: Array
    """By game and slot."""
    is_current: Array
    """For each game, whether those are of the present turn."""


def new_fleet_canvas(scenario: Scenario, storage: Storage) -> FleetCanvas:
    games, size = len(storage.tracked.episodes), scenario.frame_size * hasattr(scenario.view, "show_orders")
    observations = np.zeros((games, storage.slots, size), scenario.layout.dtype)
    return FleetCanvas(storage.source.canvas, observations, np.zeros(games, np.bool_))


def _unit_observer(view: Any) -> Callable[..., None]:
    observes_ahead = hasattr(view, "show_orders")

    @kernel
    def observe(sight: Sight, fleet: FleetCanvas, game: int, player: int, slot: int, out: Array) -> None:
        if observes_ahead:
            copy_items(out, 0, fleet.observations[game, as_index(slot)], 0, len(out))
            view.show_orders(sight, fleet.canvas, game, player, slot, out)
        else:
            view.observe(sight, fleet.canvas, game, player, slot, out)

    return observe


@cache
def sequential_driver(engine: Any, view: Any) -> Compiled:
    """Return the step function for an `Engine` and a `View`. Its `source` must hold a `FleetCanvas`."""
    observes_ahead = hasattr(view, "show_orders")
    write_row, write_result = row_writer(engine, _unit_observer(view)), result_writer(engine)
    give_order, is_cut_off = order_giver(engine), cutoff_test(engine)

    def advance(
        packed: PackedArguments,
        commands: Array,
        actions: Array,
        is_new_step: bool,
        first_game: int,
        end_game: int,
        action_at: int,
    ) -> tuple[int, int]:
        """Give the orders and show each game's next unit, or ask in `commands` for a turn or a new game.

        Row i of each table belongs to game i. Returns how many games of the range ask for something,
        and how many have ended in this step. The range's actions begin at `action_at`.
        """
        state, source, tracked = packed.state, packed.source, packed.tracked
        rows, closed, finished = packed.rows, packed.closed, packed.finished
        options, cursors, fleet = packed.options[0], packed.cursors, source.canvas

        # Numba inlines these inner functions.
        def take_order(game: int, action_at: int) -> None:
            """Give the deciding unit its order, or note that the game is to start anew."""
            cursor, episode = cursors[game], tracked.episodes[game]
            cursor.ended = cursor.turn_done = False
            rows.info[game].reward = 0.0
            if commands[game] == START:
                cursor.needs_row = False
                return
            if commands[game] == PLAY and episode.live:
                player, slot = as_index(episode.seat), as_index(cursor.slot)
                give_order(state, tracked.controls, game, player, slot, actions[as_index(action_at)])
                unit = tracked.units[game, player, slot]
                unit.has_row, unit.has_acted = False, True
                cursor.decisions += 1
                cursor.needs_row = True
            commands[game] = HOLD

        def take_up(game: int) -> None:
            """Go on with a game that has been played for a turn, or started."""
            cursor = cursors[game]
            if commands[game] == START:
                cursor.decisions, cursor.slot, cursor.needs_row = 0, 0, True
            commands[game], fleet.is_current[game] = HOLD, False

        def find_unit(game: int) -> None:
            """Find the next unit that must act. If there is none, ask for the turn to be played."""
            cursor, player = cursors[game], as_index(tracked.episodes[game].seat)
            slot, used = as_index(cursor.slot), engine.slots_used(state, game, player)
            while slot < used and not tracked.units[game, player, slot].has_row:
                slot += 1
            cursor.slot = slot
            if slot == used:
                commands[game], cursor.slot = PLAY, 0
                cursor.turn_done |= cursor.decisions > 0
            elif observes_ahead:
                for at in range(0, source.frame_size + CACHE_LINE, CACHE_LINE):
                    prefetch(fleet.observations[game, slot], at)

        def observe_fleet(game: int, player: int, first_slot: int) -> None:
            fleet.is_current[game] = True
            for slot in range(first_slot, as_index(engine.slots_used(state, game, player))):
                if slot == first_slot or tracked.units[game, player, slot].has_row:
                    view.observe(
                        source.sight, fleet.canvas, game, player, slot, fleet.observations[game, slot]
                    )

        def show_unit(game: int) -> bool:
            """Write the row of the unit that decides next, and return whether its episode is terminated.

            A game that is over shows the unit that decided last, or keeps the old row if that unit is gone.
            But a learner bootstraps from a game that was cut off, so such a game shows any unit that lives.
            """
            row, episode = rows.info[game], tracked.episodes[game]
            player, over = as_index(episode.seat), not episode.live
            slot, shows, terminated = as_index(cursors[game].slot), True, False
            if over:
                slot, used = as_index(row.slot), engine.slots_used(state, game, player)
                shows = slot < used and engine.unit_id(state, game, player, slot) == row.id
                was_cut_off = is_cut_off(state, options, game)
                for other in range(used if was_cut_off else 0):
                    if not shows and engine.unit_id(state, game, player, other) != NO_UNIT:
                        slot, shows = as_index(other), True
                terminated = not (was_cut_off and shows)
            if shows:
                if observes_ahead and not fleet.is_current[game]:
                    observe_fleet(game, player, slot)
                unit = tracked.units[game, player, slot]
                unit_id = engine.unit_id(state, game, player, slot) if over else unit.id
                write_row(source, rows, game, episode, game, player, slot, unit_id, unit.has_acted, False)
            row.first = row.new_game = cursors[game].decisions == 0
            return terminated

        def pay(game: int, ends: bool) -> None:
            """The reward is the team's. Gains from before the first decision are kept for the next row."""
            row, episode = rows.info[game], tracked.episodes[game]
            team = tracked.teams[game, as_index(episode.seat)]
            potential = team.potential if episode.live else 0.0
            if episode.live and (cursors[game].turn_done or row.first):
                potential = engine.player_potential(state, game, as_index(episode.seat))
            if ends:
                add_gain(team, 0.0, True)
            kept = team.due if row.first else 0.0
            team.due -= kept
            row.reward = take_reward(team, options, potential)
            team.due, team.had_row = kept, True

        def end_episode(game: int, terminated: bool) -> None:
            """The game's row becomes its closed row."""
            episode = tracked.episodes[game]
            closed.info[game] = rows.info[game]
            closed.info[game].terminated, closed.info[game].truncated = terminated, not terminated
            copy_items(closed.observation[game], 0, rows.observation[game], 0, rows.observation.shape[1])
            copy_items(closed.mask[game], 0, rows.mask[game], 0, rows.mask.shape[1])
            write_result(state, finished, game, episode, game)
            cursors[game].ended, episode.live = True, False
            if options.autoreset:
                advance_seed(episode)
                commands[game] = START

        asking = ended = 0
        for first in range(as_index(first_game), as_index(end_game), _GROUP):
            group = range(as_index(first), as_index(min(first + _GROUP, end_game)))
            for game in group:  # a short loop, so that the CPU waits for the memory of several games at once
                if is_new_step:
                    ahead = as_index(min(game + _GROUP, end_game - 1))
                    seat = as_index(tracked.episodes[ahead].seat)
                    prefetch(tracked.units[ahead, seat], cursors[ahead].slot + 1)
                    take_order(game, action_at)
                    action_at += tracked.episodes[game].live
                elif commands[game] != HOLD:
                    take_up(game)
                if cursors[game].needs_row and tracked.episodes[game].live:
                    find_unit(game)
            for game in group:
                cursor = cursors[game]
                if cursor.needs_row and commands[game] == HOLD:
                    ends = not tracked.episodes[game].live or cursor.decisions >= options.step_limit
                    cursor.needs_row, terminated = False, show_unit(game)
                    pay(game, ends)
                    if ends:
                        end_episode(game, terminated)
                asking += commands[game] != HOLD
                ended += cursor.ended
        return asking, ended

    name = f"{engine.__name__}.{view.__name__}"
    return Compiled(advance, f"single decisions of {engine.__name__} with {view.__name__}", name)

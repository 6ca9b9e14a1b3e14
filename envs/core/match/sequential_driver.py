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

_GAMES_AHEAD = 8  # a game's memory is fetched this early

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
        asking = ended = 0

        # This loop is kept short, so that the CPU waits for the memory of several games at once.
        for index in range(first_game, end_game):
            game = as_index(index)
            cursor, episode, command = cursors[game], tracked.episodes[game], commands[game]
            if not is_new_step and command == HOLD:
                continue
            player = as_index(episode.seat)
            units, commands[game] = tracked.units[game, player], HOLD

            # 1. Give the deciding unit its order, or take up a game that has been played or started.
            if is_new_step:
                ahead = as_index(min(game + _GAMES_AHEAD, end_game - 1))
                prefetch(
                    tracked.units[ahead, as_index(tracked.episodes[ahead].seat)], cursors[ahead].slot + 1
                )
                cursor.ended = cursor.turn_done = False
                rows.info[game].reward = 0.0
                if command == START:
                    commands[game], cursor.needs_row = START, False
                elif command == PLAY and episode.live:
                    slot = as_index(cursor.slot)
                    give_order(state, tracked.controls, game, player, slot, actions[as_index(action_at)])
                    units[slot].has_row, units[slot].has_acted = False, True
                    cursor.decisions += 1
                    cursor.needs_row = True
                action_at += episode.live
            else:
                fleet.is_current[game] = False
                if command == START:
                    cursor.decisions, cursor.slot, cursor.needs_row = 0, 0, True

            # 2. Find the next unit that must act. If there is none, ask for the turn to be played.
            if cursor.needs_row and episode.live:
                slot, used = as_index(cursor.slot), engine.slots_used(state, game, player)
                while slot < used and not units[slot].has_row:
                    slot += 1
                cursor.slot = slot
                if slot == used:
                    commands[game], cursor.slot = PLAY, 0
                    cursor.turn_done |= cursor.decisions > 0
                elif observes_ahead:
                    for at in range(0, source.frame_size + CACHE_LINE, CACHE_LINE):
                        prefetch(fleet.observations[game, slot], at)

        for index in range(first_game, end_game):
            game = as_index(index)
            cursor = cursors[game]
            if cursor.needs_row and commands[game] == HOLD:
                row, episode = rows.info[game], tracked.episodes[game]
                player, over, cursor.needs_row = as_index(episode.seat), not episode.live, False
                units, team = tracked.units[game, player], tracked.teams[game, player]
                ends = over or cursor.decisions >= options.step_limit

                # 3. Write that unit's row. A game that is over shows the unit that decided last, or keeps
                # the old row if that unit is gone. But a learner bootstraps from a game that was cut off,
                # so such a game shows any unit that lives.
                slot, used = row.slot if over else cursor.slot, engine.slots_used(state, game, player)
                shows = not over or (slot < used and engine.unit_id(state, game, player, slot) == row.id)
                was_cut_off = over and is_cut_off(state, options, game)
                for other in range(used if was_cut_off else 0):
                    if not shows and engine.unit_id(state, game, player, other) != NO_UNIT:
                        slot, shows = other, True
                terminated = over and not (was_cut_off and shows)
                if shows:
                    if observes_ahead and not fleet.is_current[game]:
                        fleet.is_current[game] = True
                        for later in range(as_index(slot), as_index(used)):
                            if later == slot or (units[later].has_row and not ends):
                                out = fleet.observations[game, later]
                                view.observe(source.sight, fleet.canvas, game, player, later, out)
                    unit = units[as_index(slot)]
                    unit_id, had_row = (
                        engine.unit_id(state, game, player, slot) if over else unit.id,
                        unit.has_acted,
                    )
                    write_row(source, rows, game, episode, game, player, slot, unit_id, had_row, False)
                row.first = row.new_game = cursor.decisions == 0

                # 4. The reward is the team's. Gains from before the first decision are kept for the next row.
                potential = 0.0 if over else team.potential
                if not over and (cursor.turn_done or row.first):
                    potential = engine.player_potential(state, game, player)
                if ends:
                    add_gain(team, 0.0, True)
                kept = team.due if row.first else 0.0
                team.due -= kept
                row.reward = take_reward(team, options, potential)
                team.due, team.had_row = kept, True

                # 5. When the episode ends, that row becomes its closed row.
                if ends:
                    closed.info[game] = row
                    closed.info[game].terminated, closed.info[game].truncated = terminated, not terminated
                    copy_items(
                        closed.observation[game], 0, rows.observation[game], 0, rows.observation.shape[1]
                    )
                    copy_items(closed.mask[game], 0, rows.mask[game], 0, rows.mask.shape[1])
                    write_result(state, finished, game, episode, game)
                    cursor.ended, episode.live = True, False
                    if options.autoreset:
                        advance_seed(episode)
                        commands[game] = START

            asking += commands[game] != HOLD
            ended += cursor.ended
        return asking, ended

    name = f"{engine.__name__}.{view.__name__}"
    return Compiled(advance, f"single decisions of {engine.__name__} with {view.__name__}", name)

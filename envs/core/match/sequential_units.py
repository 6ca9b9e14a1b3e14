"""A match with exactly one row for each game, for libraries that know of one agent only."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from envs.core.batch.base import NO_ACTIONS, BaseBatch
from envs.core.batch.engine_kernels import cutoff_test, order_giver, result_writer, row_writer
from envs.core.batch.episodes import HOLD, PLAY, START, add_gain, advance_seed, step_options, take_reward
from envs.core.batch.shards import Splitter
from envs.core.batch.snapshot import check_fit, copy_by_name, flattened
from envs.core.batch.storage import Storage, check_memory, new_buffers
from envs.core.errors import InputError
from envs.core.game import NO_UNIT, State
from envs.core.kernel import Array, Compiled, record
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.indices import as_index
from envs.core.kernel.lazy import lazy_attribute
from envs.core.kernel.packed import PackedArguments
from envs.core.match import Match
from envs.core.match.opponents import Opponents, load_opponents
from envs.core.rows import Results, Rows, Tables
from envs.core.scenario import Scenario

_CURSOR = record(
    decisions=np.int64,  # how many the learner has made in this game
    slot=np.int32,  # the unit that decides next; those before it have their orders for this turn
    needs_row=np.bool_,
    turn_done=np.bool_,  # a turn was played in this step
    ended=np.bool_,  # the game ended in this step
)


@cache
def _advance_kernel(engine: Any, view: Any) -> Compiled:
    write_row, write_result = row_writer(engine, view), result_writer(engine)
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
        options, cursors = packed.options[0], packed.cursors
        asking = ended = 0

        for index in range(first_game, end_game):
            game = as_index(index)
            cursor, episode, command = cursors[game], tracked.episodes[game], commands[game]
            row, player = rows.info[game], episode.seat
            units, team = tracked.units[game, player], tracked.teams[game, player]
            commands[game] = HOLD

            # 1. Give the deciding unit its order, or take up a game that has just started.
            if is_new_step:
                cursor.ended = cursor.turn_done = False
                row.reward = 0.0
                if command == START:
                    commands[game], cursor.needs_row = START, False
                elif command == PLAY and episode.live:
                    give_order(state, tracked.controls, game, player, cursor.slot, actions[action_at])
                    units[cursor.slot].has_row, units[cursor.slot].has_acted = False, True
                    cursor.decisions += 1
                    cursor.needs_row = True
                action_at += episode.live
            elif command == START:
                cursor.decisions, cursor.slot, cursor.needs_row = 0, 0, True

            # 2. Find the next unit that must act. If there is none, ask for the turn to be played.
            if cursor.needs_row and episode.live:
                used = engine.slots_used(state, game, player)
                while cursor.slot < used and not units[cursor.slot].has_row:
                    cursor.slot += 1
                if cursor.slot == used:
                    commands[game], cursor.slot = PLAY, 0
                    cursor.turn_done |= cursor.decisions > 0

            if cursor.needs_row and commands[game] == HOLD:
                cursor.needs_row = False
                over = not episode.live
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
                    unit_id, had_row = engine.unit_id(state, game, player, slot), units[slot].has_acted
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


class SequentialUnits(BaseBatch):
    """A batch in which each step decides for one of the learner's units, and an episode is a whole game.

    Each order reaches the game at once, so the next unit's observation and mask show it. When all units
    have their orders, an inner `Match` plays the turn. The change of the player's score is the reward of the
    turn's last decision, and `max_episode_steps` counts decisions. The arguments are those of `Match`.
    """

    def __init__(
        self,
        scenario: Scenario,
        games: int,
        opponents: Opponents | None = None,
        *,
        seat: Any = None,
        threads: int | None = None,
        autoreset: bool = True,
    ) -> None:
        unlimited, agents = scenario.replace(max_episode_steps=None), load_opponents(opponents, scenario)
        match = Match(
            unlimited, games, agents, seat=seat, threads=threads, autoreset=False, writes_rows=False
        )
        self._assemble(scenario, match, autoreset)

    def _assemble(self, scenario: Scenario, match: Match, autoreset: bool) -> None:
        super().__init__(scenario, match.games, autoreset)
        self.match = match
        """Plays the turns and the opponents, in the same `storage`."""
        self.external_agents = match.external_agents
        one_game = new_buffers(scenario, 1, 1, scenario.frame_size)
        check_memory(self.games, (array for table in one_game for array in table))
        self._buffers = new_buffers(scenario, self.games, self.games, scenario.frame_size)
        self.threads = match.threads
        self._splitters = [Splitter(self.games, self.threads) for _ in range(scenario.seats + 2)]
        """One for each call of the kernel within a step, because only some of those write many rows."""
        self._cursors = np.zeros(self.games, _CURSOR)
        self._own_arrays = {"units.cursors": self._cursors} | flattened(
            dict(zip(("decisions", "endings", "results"), self._buffers, strict=True))
        )
        self.turn_done = self._cursors["turn_done"]
        self._use(match.storage)
        self._show()

    def _parts(self) -> dict[str, Any]:
        return {"scenario": self.scenario, "match": self.match, "autoreset": self.autoreset}

    def run(self, commands: Array, actions: Array) -> Tables:
        commands = commands.copy()
        asking, ended = self._split(0, commands, actions)
        turns = 0
        while asking:
            self.match.run(commands, NO_ACTIONS)
            if self.match.storage is not self.storage:
                self._use(self.match.storage)
            turns = min(turns + 1, len(self._splitters) - 1)
            asking, ended = self._split(turns, commands, actions)
            if ended:
                self._check_decided()
        if ended or self._shows_copies:
            self._show()
        return self.rows, self.closed, self.finished

    def stage(self, states: Mapping[int, State]) -> None:
        self.match.stage(states)

    def arrays(self) -> dict[str, Array]:
        return self.match.arrays() | self._own_arrays

    def load(self, arrays: Mapping[str, Array]) -> None:
        check_fit(arrays, self._own_arrays)
        self.match.load({name: array for name, array in arrays.items() if name not in self._own_arrays})
        copy_by_name(self._own_arrays, arrays)
        if self.match.storage is not self.storage:
            self._use(self.match.storage)
        self._show()

    @lazy_attribute
    def _advance(self) -> Callable[..., tuple[int, int]]:
        advance = _advance_kernel(self.scenario.engine, self.scenario.view)
        return advance.bind(self._packed, self._all_play, NO_ACTIONS, True, 0, 0, 0)

    def _split(self, turns: int, commands: Array, actions: Array) -> tuple[int, int]:
        """Advance all games after this many turns of a step, on several threads if that is worthwhile."""
        splitter, is_new_step = self._splitters[turns], turns == 0
        if next(splitter.is_small, False):
            return self._advance(self._packed, commands, actions, is_new_step, 0, self.games, 0)
        work = partial(self._advance, self._packed, commands, actions, is_new_step)
        asking, ended = map(sum, zip(*splitter.split(work, self.rows.game)[1], strict=True))
        return asking, ended

    def _use(self, storage: Storage) -> None:
        super()._use(storage)
        options = step_options(self.scenario, self.autoreset)
        self._packed = storage.packed(self._buffers, options=options, cursors=self._cursors)

    def _check_decided(self) -> None:
        """An episode without a step cannot be shown, and new games like it might follow for ever."""
        unplayed = self._cursors["ended"] & (self._cursors["decisions"] == 0) & ~self.live
        for result in self._buffers[2].info[unplayed]:
            raise InputError(
                f"{self.scenario.spec} ends before seat {result.seat} decides, with seed {result.seed}"
            )

    def _show(self) -> None:
        """Select the tables' rows. While all games are under way, `rows` is a view that stays up to date."""
        live, ended, shape = self.live, self._cursors["ended"], self.scenario.layout.shape
        rows, closed, finished = self._buffers
        self.rows = Rows.filled(rows, self.games, shape)
        self._shows_copies = not live.all() or ended.any()
        if not live.all():
            self.rows = self.rows[live]
        self.closed = Rows.filled(closed, self.games, shape)[ended]
        self.finished = Results(*(buffer[ended] for buffer in finished))

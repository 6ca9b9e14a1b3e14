"""The packed batch: many games, stepped by one compiled call. Every other interface wraps it."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from envs.core import seeds
from envs.core.agent import Agent, ExternalAgent
from envs.core.batch.actions import Actions
from envs.core.batch.driver import HOLD, PLAY, START, driver
from envs.core.batch.episodes import STEER, new_ledger, new_terms, next_episode
from envs.core.batch.shards import Driver, Shards
from envs.core.batch.snapshot import Snapshot, check_fit, flattened, left_over, misfit, parts
from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled
from envs.core.kernel.arrays import copy_into, read_only
from envs.core.kernel.packed import PackedArguments
from envs.core.process.threads import MAX_THREADS, available_cores
from envs.core.rows import TABLES, Results, Rows, new_result_buffers, new_row_buffers, views_by_length
from envs.core.scenario import Scenario
from envs.core.settings import between, check, flat_array
from envs.core.wire import NO_ANSWER

MAX_GAMES = 100_000
MAX_BYTES = 16 * 2**30

Games = Annotated[int, between(1, MAX_GAMES)]
Threads = Annotated[int, between(1, MAX_THREADS)]


@Compiled
def _next_episodes(episodes: Array, chosen: Array) -> None:
    for game in range(len(chosen)):
        if chosen[game]:
            next_episode(episodes[game])


class Batch:
    """`games` games of one scenario. After `reset` and each `step`, read `closed`, then `rows`.

    The tables are views of buffers that the next step overwrites: copy what you keep.
    With `autoreset` a game that ends is replaced within the same step; without, it stays and has no rows.
    Without `observe` the rows have no observations, which saves time when scripted bots play.
    """

    rows: Rows
    """The units that must act now."""
    closed: Rows
    """The units that had a row and have just ended, with their last reward and final observation."""
    finished: Results
    """The games that have just ended."""

    def __init__(
        self,
        scenario: Scenario,
        games: int,
        *,
        threads: int | None = None,
        autoreset: bool = True,
        observe: bool = True,
    ) -> None:
        self.scenario = scenario
        self.games: int = check("games", games, Games)
        self.threads: int = available_cores() if threads is None else check("threads", threads, Threads)
        self.autoreset, self.observe = autoreset, observe
        self._spec = scenario.spec
        self.actions = Actions(scenario.game)
        self._guests: list[ExternalAgent] = []
        self._frame_size = scenario.layout.size // scenario.options.frames if observe else 0
        self._shards = Shards(self.games, self.threads)
        self._terms = self._new_terms()
        self._all_play = np.full(self.games, PLAY, np.uint8)
        self.started = False
        slots = scenario.engine.slots_needed(scenario.engine.new_state(scenario.config, 1, 1), 0)
        one_game = flattened(self._new_groups(1, slots))
        if (size := self.games * sum(array.nbytes for array in one_game.values())) > MAX_BYTES:
            raise InputError(f"{games:,} games need {size / 2**30:.0f} GiB: the limit is {MAX_BYTES >> 30}")
        self._adopt(self._new_groups(self.games, slots))

    @property
    def seeds(self) -> Array:
        """The seed of the game in each place."""
        return self._ledger.episodes["seed"].copy()

    @property
    def live(self) -> Array:
        """Whether each place has a game under way."""
        return self._ledger.episodes["live"].copy()

    def reset(self, seed: Any = None, which: Any = None) -> tuple[Rows, Rows, Results]:
        """Start new games: all, or those that the boolean array `which` marks while the others wait.

        `seed` is a list with an entry for every place, or one number, and place i gets `seed + i`.
        Without a seed, or with `None` as its entry, a place goes on to its next automatic one.
        """
        chosen = np.ones(self.games, np.bool_) if which is None else self.flags("which", which)
        given, named = seeds.for_games(seed, self.games)
        if not self.started:
            chosen[:] = named[:] = True
        episodes, seeded = self._ledger.episodes, chosen & named
        episodes["seed"][seeded] = episodes["first_seed"][seeded] = given[seeded]
        episodes["number"][seeded] = 0
        if (automatic := chosen & ~named).any():
            _next_episodes(episodes, automatic)
        self.started = True
        return self._run(np.where(chosen, START, HOLD).astype(np.uint8), np.zeros(0, np.int64))

    def step(self, actions: Any, hold: Any = None) -> tuple[Rows, Rows, Results]:
        """Play one action for each row, and return `rows`, `closed` and `finished`.

        In a game with controls, the actions may be continuous: an array with a line for each row.
        Games that the boolean array `hold` marks ignore their actions, keep their rows and pay nothing.
        """
        if not self.started:
            raise InputError("call reset() before step()")
        actions = self._orders(actions, self.rows)
        return self._run(self._all_play if hold is None else self.flags("hold", hold).view(np.uint8), actions)

    def step_and_restart(self, actions: Any) -> tuple[Rows, Rows, Results]:
        """`step` in which the places without a game under way start their next automatic one."""
        actions, over = self._orders(actions, self.rows), ~self._ledger.episodes["live"]
        _next_episodes(self._ledger.episodes, over)
        return self._run(np.where(over, START, PLAY).astype(np.uint8), actions)

    def checked(self, actions: Any, rows: int | None = None) -> Array:
        """Return a copy of actions for the present rows, or for so many, or refuse them as `step` would."""
        return self.actions.checked(actions, len(self.rows) if rows is None else rows)

    def flags(self, name: str, flags: Any) -> Array:
        """Return a copy of one boolean for each game, or refuse the argument of this name."""
        given = flat_array(name, flags)
        if given.shape != (self.games,) or given.dtype != np.bool_:
            raise InputError(
                f"{name} must be {self.games} booleans, got {given.dtype} of shape {given.shape}"
            )
        return given.copy()

    def step_unchecked(self, actions: Array) -> tuple[Rows, Rows, Results]:
        """`step` for an adapter that vouches for one int64 action in range for each row."""
        return self._run(self._all_play, actions)

    def step_mixed(self, numbers: Array, controls: Array) -> tuple[Rows, Rows, Results]:
        """`step` where the rows whose number is `STEER` play their line of `controls`.

        In a game with a wire, a number may also be `NO_ANSWER`.
        """
        steers = (numbers == STEER) & bool(self.actions.controls)
        kept = steers | ((numbers == NO_ANSWER) & bool(self.scenario.game.wire))
        orders = np.where(kept, numbers, self.checked(np.where(kept, 0, numbers)))
        if count := int(steers.sum()):
            self._placed(self.checked(controls[steers], count), self.rows[steers])
        return self._run(self._all_play, orders)

    def invite(self, agent: Agent) -> None:
        """Let a contest bot, which needs more than sights, play in these games. Other agents need not be."""
        if isinstance(agent, ExternalAgent) and agent not in self._guests:
            self._guests.append(agent)
            agent.follow(self.state, self.sight, self.seeds, range(self.games))

    def close(self) -> None:
        """End the invited contest bots now, and not when they are collected as garbage."""
        for guest in self._guests:
            guest.close()

    def snapshot(self) -> Snapshot:
        """Copy all games, with their unpaid rewards, automatic seeds and tables."""
        if not self.started:
            raise InputError("call reset() before snapshot()")
        arrays = {name: array.copy() for name, array in _filled(self._groups, self._counts).items()}
        return Snapshot(self._spec, arrays | {"sizes": np.array([self.games, self._slots, *self._counts])})

    def opened(self, snapshot: Mapping[str, Array]) -> dict[str, Array]:
        """Return a snapshot's arrays, or refuse one of another scenario or number of games."""
        spec, arrays = parts(snapshot)
        check_fit(arrays, {"sizes": np.zeros(5, np.int64)})
        if spec != self._spec or arrays["sizes"][0] != self.games:
            games = arrays["sizes"][0]
            raise InputError(f"the snapshot is of {games} x {spec}, not of {self.games} x {self._spec}")
        return arrays

    def restore(self, snapshot: Mapping[str, Array]) -> None:
        """Go back to a snapshot of this batch, or of one with the same scenario and number of games."""
        arrays = self.opened(snapshot)
        games, slots, *counts = arrays["sizes"].tolist()
        groups = self._groups if slots == self._slots else self._new_groups(games, slots)
        targets = _filled(groups, counts)
        check_fit(arrays, targets)
        self._restore_rest(left_over(arrays, {*targets, "sizes"}))
        copy_into(tuple(targets.values()), (arrays[name] for name in targets))
        if groups is not self._groups:
            self._adopt(groups)
        self._show(*counts)
        self.started = True
        self._tell_guests(range(self.games))

    def __getstate__(self) -> dict[str, Any]:
        arguments = {
            name: getattr(self, name) for name in ("scenario", "games", "threads", "autoreset", "observe")
        }
        return {"arguments": arguments, "snapshot": self.started and self.snapshot()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        Batch.__init__(self, **saved["arguments"])
        if saved["snapshot"]:
            self.restore(saved["snapshot"])

    def _restore_rest(self, arrays: Mapping[str, Array]) -> None:
        """Take the arrays that a subclass added to a snapshot, or refuse them and change nothing."""
        if arrays:
            raise misfit(min(arrays))

    def _orders(self, actions: Any, rows: Rows) -> Array:
        """Check the actions of some rows, and put continuous ones where the driver finds them."""
        if not self._guests:
            checked = self.actions.checked(actions, len(rows.info))
            return checked if checked.ndim == 1 else self._placed(checked, rows)
        checked, silent = self.actions.with_silence(actions, len(rows.info))
        return np.where(silent, NO_ANSWER, self._placed(checked, rows))

    def _placed(self, checked: Array, rows: Rows) -> Array:
        if checked.ndim == 1:
            return checked
        self._ledger.controls[rows.game, rows.player, rows.slot] = checked
        return np.full(len(checked), STEER, np.int64)

    @cached_property
    def _driver(self) -> Driver:
        game, options = self.scenario.game, self.scenario.options
        bonuses = game.engine if options.bonus is None else game.bonuses[options.bonus]
        step = driver(game.engine, game.views[options.view], bonuses)
        return step.bind(self._bundle, self._all_play, np.zeros(0, np.int64), 0, 0, 0)

    def _run(self, commands: Array, actions: Array) -> tuple[Rows, Rows, Results]:
        if next(self._shards.is_small, False):
            rows, closed, finished, slots = self._driver(self._bundle, commands, actions, 0, self.games, 0)
        else:
            rows, closed, finished, slots = self._shards.step(
                self._driver, self._bundle, commands, actions, self.rows.game
            )
        if (rows, closed, finished) != self._counts:
            self._show(rows, closed, finished)
        if slots > self._slots:
            self._grow(max(slots, 2 * self._slots))
        if self._guests:
            self._tell_guests({*self.finished.game.tolist(), *np.flatnonzero(commands == START).tolist()})
        return self.rows, self.closed, self.finished

    def _tell_guests(self, ended: Collection[int]) -> None:
        for guest in self._guests:
            guest.follow(self.state, self.sight, self.seeds, ended)

    def _new_terms(self) -> Array:
        return new_terms(self.scenario, self.autoreset)

    def _new_groups(self, games: int, slots: int) -> dict[str, Any]:
        """Allocate every array, in NamedTuples."""
        scenario, rows = self.scenario, games * self.scenario.seats * slots
        return {
            "state": scenario.engine.new_state(scenario.config, games, slots),
            "canvas": scenario.view.new_canvas(scenario.config, games if self.observe else 0),
            "ledger": new_ledger(scenario, games, slots, self._frame_size),
            "rows": new_row_buffers(scenario, rows, self._frame_size),
            "closed": new_row_buffers(scenario, rows, self._frame_size),
            "finished": new_result_buffers(games, scenario.seats),
        }

    def _adopt(self, groups: dict[str, Any]) -> None:
        state, sight = groups["state"], self.scenario.engine.sight(groups["state"])
        self._groups, self._ledger = groups, groups["ledger"]
        self._slots: int = self._ledger.accounts.shape[2]
        self._buffers = tuple(groups[name] for name in TABLES)
        self._filled_rows, self._filled_closed = (
            views_by_length(buffers, self.scenario.layout.shape) for buffers in self._buffers[:2]
        )
        self.world = {name: groups[name] for name in ("state", "canvas", "ledger")} | {
            "sight": sight,
            "frame_size": self._frame_size,
        }
        """What the core's kernels need to write a row."""
        self._bundle = PackedArguments(
            **self.world, **{name: groups[name] for name in TABLES}, terms=self._terms
        )
        self._shards.adopt(self._buffers, self.scenario.seats * self._slots)
        self.state = read_only(state)
        """The games themselves, for drawing and inspection."""
        self.sight = read_only(sight)
        """What the players may know, for agents."""
        self._counts = (-1, -1, -1)
        self._show(0, 0, 0)

    def _grow(self, slots: int) -> None:
        groups, counts = self._new_groups(self.games, slots), self._counts
        copy_into(tuple(flattened(groups).values()), _filled(self._groups, counts).values())
        self._adopt(groups)
        self._show(*counts)

    def _show(self, rows: int, closed: int, finished: int) -> None:
        """Point the tables at the filled part of their buffers."""
        if rows != self._counts[0]:
            self.rows = self._filled_rows(rows)
        if closed != self._counts[1]:
            self.closed = self._filled_closed(closed)
        if finished != self._counts[2]:
            self.finished = Results(*(buffer[:finished] for buffer in self._buffers[2]))
        self._counts = (rows, closed, finished)


def _filled(groups: Mapping[str, Any], counts: Any) -> dict[str, Array]:
    """Views of a batch's arrays by name, without the unused rows of the tables."""
    lengths = dict(zip(TABLES, counts, strict=True))
    return {name: array[: lengths.get(name.partition(".")[0])] for name, array in flattened(groups).items()}

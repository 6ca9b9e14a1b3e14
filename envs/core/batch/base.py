"""The methods that callers use on every kind of batch. They check all input, because kernels do not."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from envs.core import seeds
from envs.core.agent import Agent, ExternalAgent
from envs.core.batch.actions import Actions, numbers_of
from envs.core.batch.episodes import HOLD, PLAY, START, STEER, advance_seed
from envs.core.batch.snapshot import Snapshot, check_fit, parts
from envs.core.batch.storage import Storage
from envs.core.errors import InputError
from envs.core.game import State
from envs.core.kernel import Array, Compiled
from envs.core.kernel.arrays import read_only
from envs.core.position import Position, starts
from envs.core.position.slots import Shapes
from envs.core.rows import Results, Rows, Tables
from envs.core.scenario import Scenario
from envs.core.settings import between, check, flat_array
from envs.core.wire import NO_ANSWER

NO_ACTIONS = np.zeros(0, np.int64)


@Compiled
def _advance_seeds(episodes: Array, chosen: Array) -> None:
    for game in range(len(chosen)):
        if chosen[game]:
            advance_seed(episodes[game])


class BaseBatch(ABC):
    """Checks each call, and turns it into a command for each game and an action for each row.

    A subclass carries those out in `run`. `Batch` plays a turn in each step, and `SequentialUnits` lets one
    unit decide in each step.
    """

    rows: Rows
    """The units that must act now."""
    closed: Rows
    """The units that had a row and have just ended, with their last reward and final observation."""
    finished: Results
    """The games that have just ended."""
    state: Any
    """The games themselves, as a NamedTuple of read-only arrays whose first axis is the game."""
    sight: Any
    """The part of `state` that the players may know, which an agent's `act` takes."""
    threads: int
    """The most threads that a step may use."""
    turn_done: Array | None = None
    """Whether the last step played a turn: bool, shape `(games,)`. It is `None` where every step does."""

    def __init__(self, scenario: Scenario, games: int, autoreset: bool) -> None:
        self.scenario = scenario
        """The game that is played, with its settings."""
        self.games = games
        """How many games are played side by side."""
        self.autoreset = autoreset
        self.actions = Actions(scenario.game)
        self.started = False
        """Whether `reset` or `restore` has been called."""
        self.external_agents: list[ExternalAgent] = []
        """The contest bots that have been invited."""
        self._spec = scenario.spec
        self._all_play = np.full(games, PLAY, np.uint8)

    @abstractmethod
    def run(self, commands: Array, actions: Array) -> Tables:
        """Carry out one step without any check.

        Args:
            commands: `PLAY`, `HOLD` or `START` for each game: uint8, shape `(games,)`.
            actions: An action, `STEER` or `NO_ANSWER` for each row: int64, shape `(rows,)`.
        """

    @abstractmethod
    def stage(self, states: Mapping[int, State]) -> None:
        """Make the next `run` start some games, given by index, from these checked states of one game."""

    @abstractmethod
    def arrays(self) -> dict[str, Array]:
        """Return views of all arrays that a snapshot copies, by their stored names."""

    @abstractmethod
    def load(self, arrays: Mapping[str, Array]) -> None:
        """Take over a copy of what `arrays` returned, or refuse it and change nothing."""

    @property
    def seeds(self) -> Array:
        """The seed of each game: int64, shape `(games,)`."""
        return self.episodes["seed"].copy()

    @property
    def live(self) -> Array:
        """Whether each game is under way: bool, shape `(games,)`."""
        return self.episodes["live"].copy()

    def reset(self, seed: Any = None, which: Any = None, position: Any = None) -> Tables:
        """Start new games.

        Args:
            seed: A list with an entry for every game, or one number, which gives game i the seed
                `seed + i`. A game without a seed, or whose entry is `None`, takes its next automatic one.
            which: Booleans of shape `(games,)` that mark the games to start, while the others wait.
                By default all games start.
            position: Where these games start, in place of the seed's opening: a `Position`, or a dict of
                contents that replace those of the opening. A list has one, or `None`, for every game.

        Returns:
            The tables `rows`, `closed` and `finished`.
        """
        chosen = np.ones(self.games, np.bool_) if which is None else self.flags("which", which)
        given, named = seeds.for_games(seed, self.games)
        if not self.started:
            chosen[:] = named[:] = True
        episodes, seeded = self.episodes.copy(), chosen & named
        episodes["seed"][seeded] = episodes["first_seed"][seeded] = given[seeded]
        episodes["number"][seeded] = 0
        if (automatic := chosen & ~named).any():
            _advance_seeds(episodes, automatic)
        if position is not None:
            self.stage(self._staged(position, chosen, episodes["seed"]))
        self.episodes[:], self.started = episodes, True
        return self.run(np.where(chosen, START, HOLD).astype(np.uint8), NO_ACTIONS)

    def step(self, actions: Any, hold: Any = None) -> Tables:
        """Play one action for each row of `rows`.

        Args:
            actions: Integers of shape `(rows,)`. A game with controls also takes continuous actions:
                numbers of shape `(rows, controls)`, which are clipped to the range from -1 to 1.
            hold: Booleans of shape `(games,)` that mark the games that should wait. Those ignore their
                actions and show the same rows again, with a reward of 0.

        Returns:
            The tables `rows`, `closed` and `finished`. The next step overwrites them.
        """
        if not self.started:
            raise InputError("call reset() before step()")
        actions = self.actions.checked(actions, len(self.rows.info), bool(self.external_agents))
        if actions.ndim > 1:
            actions = self.numbered(actions, self.rows)
        return self.run(self._all_play if hold is None else self.flags("hold", hold).view(np.uint8), actions)

    def step_and_restart(self, actions: Any) -> Tables:
        """Like `step`, but each game that is over starts again with its next automatic seed."""
        actions = self.actions.checked(actions, len(self.rows), bool(self.external_agents))
        over = ~self.episodes["live"]
        _advance_seeds(self.episodes, over)
        return self.run(np.where(over, START, PLAY).astype(np.uint8), self.numbered(actions, self.rows))

    def step_unchecked(self, actions: Array) -> Tables:
        """Like `step`, for a caller that guarantees an int64 array with one valid action for each row."""
        return self.run(self._all_play, actions)

    def step_mixed(self, numbers: Array, controls: Array) -> Tables:
        """Like `step`, with numbered actions in some rows and continuous ones in others.

        Args:
            numbers: For each row an action, or `STEER`, or in a game with a wire also `NO_ANSWER`.
            controls: Shape `(rows, controls)`. Only the rows whose number is `STEER` are read.
        """
        steers = (numbers == STEER) & bool(self.actions.controls)
        kept = steers | ((numbers == NO_ANSWER) & bool(self.scenario.game.wire))
        orders = np.where(kept, numbers, self.checked(np.where(kept, 0, numbers)))
        if count := int(steers.sum()):
            self.numbered(self.checked(controls[steers], count), self.rows[steers])
        return self.run(self._all_play, orders)

    def checked(self, actions: Any, rows: int | None = None) -> Array:
        """Return a checked copy of actions for the present rows, or for the given number of rows."""
        return self.actions.checked(actions, len(self.rows) if rows is None else rows)

    def numbered(self, checked: Array, rows: Rows) -> Array:
        """Return checked actions as `run` takes them. Continuous ones are stored, and become `STEER`."""
        if checked.ndim == 1:
            return checked
        self.storage.tracked.controls[rows.game, rows.player, rows.slot] = checked
        return numbers_of(checked)

    def flags(self, name: str, flags: Any) -> Array:
        """Return a checked copy of one boolean for each game. `name` is the argument's name in an error."""
        given = flat_array(name, flags)
        if given.shape != (self.games,) or given.dtype != np.bool_:
            raise InputError(
                f"{name} must be {self.games} booleans, got {given.dtype} of shape {given.shape}"
            )
        return given.copy()

    def invite(self, agent: Agent) -> None:
        """Let an agent play in these games. Only a contest bot needs this, as it follows the whole state."""
        if isinstance(agent, ExternalAgent) and agent not in self.external_agents:
            self.external_agents.append(agent)
            agent.follow(self.state, self.sight, self.seeds, range(self.games))

    def close(self) -> None:
        """End the invited contest bots now, without waiting for the garbage collector."""
        for agent in self.external_agents:
            agent.close()

    def position(self, game: int = 0) -> Position:
        """Return a copy of one game, from which `reset` or a simulator can start any other."""
        if not self.started:
            raise InputError("call reset() before position()")
        return Position(
            self.scenario, self.state, check("game", game, Annotated[int, between(0, self.games - 1)])
        )

    def snapshot(self) -> Snapshot:
        """Copy all games, with their pending rewards, their tables and any opponents' memory."""
        if not self.started:
            raise InputError("call reset() before snapshot()")
        return Snapshot(self._spec, {name: array.copy() for name, array in self.arrays().items()})

    def restore(self, snapshot: Mapping[str, Array]) -> None:
        """Go back to a snapshot of this batch, or of one with the same scenario and number of games."""
        self.load(self.opened(snapshot))
        self.started = True

    def opened(self, snapshot: Mapping[str, Array]) -> dict[str, Array]:
        """Return a snapshot's arrays, or refuse a snapshot of another scenario or number of games."""
        spec, arrays = parts(snapshot)
        check_fit(arrays, {"sizes": np.zeros(5, np.int64)})
        if spec != self._spec or arrays["sizes"][0] != self.games:
            games = arrays["sizes"][0]
            raise InputError(f"the snapshot is of {games} x {spec}, not of {self.games} x {self._spec}")
        return arrays

    def __getstate__(self) -> tuple[dict[str, Any], Snapshot | None]:
        return self._parts(), self.snapshot() if self.started else None

    def __setstate__(self, saved: tuple[dict[str, Any], Snapshot | None]) -> None:
        arguments, snapshot = saved
        self._assemble(**arguments)
        if snapshot:
            self.restore(snapshot)

    @abstractmethod
    def _parts(self) -> dict[str, Any]:
        """The keywords from which `_assemble` makes a copy of this batch, as it was before any reset."""

    _assemble: Any

    def _staged(self, position: Any, chosen: Array, seeds: Array) -> dict[int, State]:
        if self.external_agents:
            raise InputError(
                "a contest bot cannot start from a position: its protocol begins with an opening"
            )
        listed = starts.for_games(position, self.games)
        given = {
            game: start for game in np.flatnonzero(chosen).tolist() if (start := listed[game]) is not None
        }
        states = starts.states_of(Shapes(self.scenario), list(given.values()), seeds[list(given)].tolist())
        if any(self.scenario.engine.is_over(state, 0) for state in states):
            raise InputError("the position's game is over")
        return dict(zip(given, states, strict=True))

    def _use(self, storage: Storage) -> None:
        self.storage, self.episodes = storage, storage.tracked.episodes
        self.state, self.sight = read_only(storage.state), read_only(storage.source.sight)

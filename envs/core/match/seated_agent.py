"""Seats an agent: gives it rows in its own view, asks it to act, and checks its actions."""

from collections.abc import Callable, Mapping

from envs.core.agent import Agent
from envs.core.batch.actions import Actions
from envs.core.batch.base import NO_ACTIONS
from envs.core.batch.snapshot import check_names
from envs.core.errors import InputError
from envs.core.game import Sight, State
from envs.core.kernel import Array
from envs.core.kernel.lazy import lazy_attribute
from envs.core.match.agent_threads import AgentThreads
from envs.core.match.memory import memory_of, memory_restorer
from envs.core.observer import Observer
from envs.core.rows import Rows
from envs.core.scenario import Scenario


class SeatedAgent:
    """An agent in some seats of some games.

    Args:
        agent: The agent.
        scenario: What is played. The agent's own `options` choose its view.
        seats: Which seats the agent has: bool, shape `(games, seats)`. In a `Match` they count from the
            learner's seat.
        label: What to call the agent when its actions are refused, such as "the opponent Greedy".
        threads: The most threads on which it may decide.
    """

    def __init__(self, agent: Agent, scenario: Scenario, seats: Array, label: str, threads: int = 1) -> None:
        self.agent, self.seats, self._label = agent, seats, label
        self._scenario = scenario.seen_by(agent.options)
        self._actions = Actions(scenario.game)
        self._actor = AgentThreads(agent, len(seats), threads) if threads > 1 else agent

    def look(self, state: State, episodes: Array, commands: Array | None = None) -> Rows:
        """Return the rows of the agent's units. Call it once after each step. See `Observer.look`."""
        return self.observer.look(state, episodes, self.seats, commands)

    def act(self, sight: Sight, rows: Rows, allow_no_answer: bool = False) -> Array:
        """Return the agent's actions for these rows, as `Actions.checked` returns them."""
        count = len(rows.info)
        actions = self._actor.act(sight, rows) if count else NO_ACTIONS
        try:
            return self._actions.checked(actions, count, allow_no_answer)
        except InputError as error:  # `naming` would cost a microsecond in every step
            raise InputError(f"{self._label}: {error}") from None

    def arrays(self) -> dict[str, Array]:
        """Return views of all that the agent and its view remember, by their stored names."""
        return self.observer.arrays() | memory_of(self.agent)

    def restorers(self, arrays: Mapping[str, Array]) -> list[Callable[[], None]]:
        """Check a copy of what `arrays` returned, and return the functions that go back to it."""
        check_names(arrays, self.arrays().keys())
        return [memory_restorer(self.agent, arrays), self.observer.restorer(arrays)]

    @lazy_attribute
    def observer(self) -> Observer:
        return Observer(self._scenario, len(self.seats), observe=bool(self.agent.options))

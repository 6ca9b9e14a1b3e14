"""Step one game: by its agents' actions, or by a replay's while the agents look on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from envs.core.agent import Explainer, Explanation
from envs.core.batch import Batch
from envs.core.batch.actions import numbers_of
from envs.core.batch.episodes import STEER
from envs.core.errors import InputError
from envs.core.game import State
from envs.core.kernel import Array
from envs.core.match.seated_agent import SeatedAgent
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from eval.viewer.players import Occupant, PlayerSpec, seat_players
from eval.viewer.replay import Moves, Recorder, Replay


class Decision(NamedTuple):
    """What one agent chose for its units in one step."""

    indices: Array
    """Where its rows are among the rows of all seats."""
    rows: Rows
    """A copy of those rows, with observations in the agent's view."""
    chosen: Moves | None = None
    """Its actions, or `None` if it has no rows or its seats have no agent."""
    explanations: Sequence[Explanation] = ()
    """One for each row, if the agent was asked and can explain itself."""


class Controller:
    """Decides for all the seats that share one agent, or for all that have none.

    Args:
        player: The player in one of these seats.
        seats: bool, (seats,): which seats they are.
        batch: The game, in the agent's view.
    """

    def __init__(self, player: Occupant, seats: Array, batch: Batch) -> None:
        self.player, self.seats, self.batch = player, seats, batch
        if player.agent is not None:
            player.agent.start(1)
            batch.invite(player.agent)
            self._name = f"the agent {player.reasoner}"
            self._seated = SeatedAgent(player.agent, batch.scenario, seats[None], self._name)

    def rows(self) -> tuple[Array, Rows]:
        """Return the indices of these seats' rows among all rows, and a copy of those rows."""
        indices = np.flatnonzero(self.seats[self.batch.rows.player])
        return indices, self.batch.rows[indices]

    def decide(self, explain: bool) -> Decision:
        """Ask the agent for its actions, and with `explain` for its reasons too."""
        agent, sight, (indices, rows) = self.player.agent, self.batch.sight, self.rows()
        if agent is None or not len(rows):
            return Decision(indices, rows)
        # As in an evaluation, an agent without a view gets no observations, even if the page needs them.
        blank = np.empty((len(rows), 0), rows.observation.dtype)
        shown = rows if agent.options else Rows(rows.info, blank, rows.mask)
        actions = self._seated.act(sight, shown, allow_no_answer=True)
        moves = Moves(numbers_of(actions), np.zeros((len(rows), self.batch.actions.controls)))
        if actions.ndim > 1:
            moves.controls[moves.numbers == STEER] = actions[moves.numbers == STEER]
        if not (explain and isinstance(agent, Explainer)):
            return Decision(indices, rows, moves)
        if len(explanations := agent.explain(sight, shown, actions)) != len(rows):
            raise InputError(f"{self._name} gave {len(explanations)} explanations for {len(rows)} rows")
        return Decision(indices, rows, moves, explanations)


class Playback(Recorder):
    """One game and its agents. Call `decide` and then `play` until `is_over`, or call `finish`.

    `start` makes a new game, and `of` repeats a replay.

    Args:
        scenario: The game's scenario.
        players: The player in each seat.
        seed: The game's seed.
        script: A replay whose actions are played in place of the agents'. The agents still decide, so that
            their memory becomes what it was, and a seat needs no agent.
        observe: Whether to write observations for all rows, even for agents that read none.
        files: As for `Recorder`.
    """

    def __init__(
        self,
        scenario: Scenario,
        players: Sequence[Occupant],
        seed: int,
        script: Replay | None = None,
        *,
        observe: bool = False,
        files: dict[str, str] | None = None,
    ) -> None:
        observe = observe or any(player.agent and player.agent.options for player in players)
        batches: dict[tuple[str, int], Batch] = {}
        self.controllers: list[Controller] = []
        for player in {id(player.agent): player for player in players}.values():
            agent = player.agent
            viewed = scenario.seen_by(agent.options) if agent and agent.options else scenario
            if (view := (viewed.options.view, viewed.options.frames)) not in batches:
                batches[view] = Batch(viewed, 1, threads=1, autoreset=False, observe=observe)
            seats = np.array([other.agent is agent for other in players])
            self.controllers.append(Controller(player, seats, batches[view]))
        super().__init__(scenario, list(batches.values()), players, seed, script, files)

    @classmethod
    def start(
        cls, scenario: Scenario, agents: Sequence[PlayerSpec], seed: int, observe: bool = False
    ) -> "Playback":
        """Start a new game with these agents or names from seat 0 on, and `rule` in the other seats."""
        return cls(scenario, seat_players(scenario, agents), seed, observe=observe)

    @classmethod
    def of(cls, replay: Replay, players: Sequence[Occupant] = (), observe: bool = False) -> "Playback":
        """Start a replay's game again. Without `players`, no agent looks on."""
        return cls(replay.scenario, players or replay.players, replay.seed, replay, observe=observe)

    def decide(self, explain: bool = False) -> list[Decision]:
        """Return the decision of each of `controllers` in this step, with reasons if `explain` is set."""
        return [controller.decide(explain) for controller in self.controllers]

    def moves(self, decisions: Sequence[Decision]) -> Moves:
        """Return the actions that `play` would take: the script's if there is one, or else those decided."""
        if self.script:
            return self.scripted()
        count = len(self.batch.rows)
        moves = Moves(np.zeros(count, np.int64), np.zeros((count, self.batch.actions.controls)))
        for decision in decisions:
            if decision.chosen is not None:
                moves.numbers[decision.indices], moves.controls[decision.indices] = decision.chosen
        return moves

    def play(self, decisions: Sequence[Decision]) -> Moves:
        """Play one step, and return its actions."""
        moves = self.moves(decisions)
        self.step(moves)
        return moves

    def states(self) -> Iterator[State]:
        """Play to the end, and yield the state now and after each step. The next step overwrites it."""
        yield self.state
        while not self.is_over:
            self.play(self.decide())
            yield self.state

    def finish(self) -> Replay:
        """Play to the end, and return the game's replay."""
        for _ in self.states():
            pass
        return self.replay()


def record(scenario: Scenario, agents: Sequence[PlayerSpec] = (), seed: int = 1) -> Replay:
    """Play one game, and return its replay.

    Args:
        scenario: What to play, from `envs.scenario`.
        agents: Agents or their names, from seat 0 on. `rule` takes the other seats.
        seed: The game's seed.
    """
    return Playback.start(scenario, agents, seed).finish()

"""One game, step by step: played by agents, or played again from a replay while its agents look on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from envs.core.agent import Agent, Explainer, Explanation
from envs.core.batch import Batch
from envs.core.batch.actions import numbers_of
from envs.core.batch.episodes import STEER
from envs.core.errors import InputError
from envs.core.game import State
from envs.core.kernel import Array
from envs.core.match.seated_agent import SeatedAgent
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from eval.viewer.players import Player, PlayerSpec, seat_players
from eval.viewer.replay import Moves, Recorder, Replay


@dataclass(frozen=True, eq=False)
class Desk:
    """An agent, or the lack of one, with its seats and the batch that writes its view."""

    player: Player
    seats: Array
    """By seat: whether it is the agent's."""
    batch: Batch

    @cached_property
    def seated(self) -> SeatedAgent:
        assert self.player.agent is not None
        label = f"the agent {self.player.name}"
        return SeatedAgent(self.player.agent, self.batch.scenario, self.seats[None], label)

    def rows(self) -> tuple[Array, Rows]:
        """Where its rows are among those of all seats, and a copy of them."""
        places = np.flatnonzero(self.seats[self.batch.rows.player])
        return places, self.batch.rows[places]

    def decide(self, rows: Rows, explain: bool) -> tuple[Moves, Sequence[Explanation]]:
        """The agent's actions, and if it is asked and can say, an explanation for each."""
        agent, sight = self.player.agent, self.batch.sight
        assert agent is not None
        if not agent.options:  # as in an evaluation, whether or not the page needs observations
            rows = Rows(rows.info, np.empty((len(rows), 0), rows.observation.dtype), rows.mask)
        actions = self.seated.act(sight, rows, allow_no_answer=True)
        numbers = numbers_of(actions)
        moves = Moves(numbers, np.zeros((len(rows), self.batch.actions.controls)))
        if actions.ndim > 1:
            moves.controls[numbers == STEER] = actions[numbers == STEER]
        if not (explain and isinstance(agent, Explainer)):
            return moves, ()
        if len(explanations := agent.explain(sight, rows, actions)) != len(rows):
            raise InputError(f"{self.player.name} gave {len(explanations)} explanations for {len(rows)} rows")
        return moves, explanations


class Decision(NamedTuple):
    """What the agent at a desk made of one step."""

    desk: Desk
    places: Array
    rows: Rows
    chosen: Moves | None
    explanations: Sequence[Explanation]


class Playback(Recorder):
    """Call `decide` and then `play` until the game is over.

    With a `script` its actions are played, to its end or until it is `dropped`. Agents still decide, so that
    their memory is what it was, and seats need no agent. With `observe`, all rows have observations.
    """

    def __init__(
        self,
        scenario: Scenario,
        players: Sequence[Player],
        seed: int,
        script: Replay | None = None,
        *,
        observe: bool = False,
    ) -> None:
        self.scenario, self.players = scenario, list(players)
        self._batches: dict[tuple[str, int], Batch] = {}
        self._observe = observe
        agents = {id(player.agent): player for player in self.players}
        self.desks = [self._desk(player) for player in agents.values()]
        super().__init__(scenario, list(self._batches.values()), players, seed, script)

    @classmethod
    def start(
        cls, scenario: Scenario, agents: Sequence[PlayerSpec], seed: int, observe: bool = False
    ) -> "Playback":
        """A new game. `rule` takes the seats after those of `agents`."""
        return cls(scenario, seat_players(scenario, agents), seed, observe=observe)

    @classmethod
    def of(cls, replay: Replay, players: Sequence[Player] = (), observe: bool = False) -> "Playback":
        """A replay's game, by default without its agents."""
        return cls(replay.scenario, players or replay.players, replay.seed, replay, observe=observe)

    def drop_script(self) -> None:
        """From now on, play what the agents decide."""
        for seat, player in enumerate(self.players):
            require_agent(player, seat)
        self.script = None

    def decide(self, explain: bool = False) -> list[Decision]:
        decisions = []
        for desk in self.desks:
            places, rows = desk.rows()
            has_say = desk.player.agent is not None and len(rows)
            decisions.append(
                Decision(desk, places, rows, *(desk.decide(rows, explain) if has_say else (None, ())))
            )
        return decisions

    def moves(self, decisions: Sequence[Decision]) -> Moves:
        """The actions that `play` would take."""
        return self.scripted() if self.script else self._joined(decisions)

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
        for _ in self.states():
            pass
        return self.replay()

    def _desk(self, player: Player) -> Desk:
        agent = player.agent
        viewed = self.scenario.seen_by(agent.options) if agent and agent.options else self.scenario
        key = viewed.options.view, viewed.options.frames
        if key not in self._batches:
            observe = self._observe or any(other.agent and other.agent.options for other in self.players)
            self._batches[key] = Batch(viewed, 1, threads=1, autoreset=False, observe=observe)
        if agent is not None:
            agent.start(1)
            self._batches[key].invite(agent)
        return Desk(player, np.array([other.agent is agent for other in self.players]), self._batches[key])

    def _joined(self, decisions: Sequence[Decision]) -> Moves:
        count = len(self.batch.rows)
        moves = Moves(np.zeros(count, np.int64), np.zeros((count, self.batch.actions.controls)))
        for decision in decisions:
            if decision.chosen is not None:
                moves.numbers[decision.places], moves.controls[decision.places] = decision.chosen
        return moves


def record(scenario: Scenario, agents: Sequence[PlayerSpec] = (), seed: int = 1) -> Replay:
    """Play one game. `agents` are agents or their names from seat 0 on, and `rule` takes the other seats."""
    return Playback.start(scenario, agents, seed).finish()


def require_agent(player: Player, seat: int) -> Agent:
    if player.agent is None:
        agent = player.source or player.name
        raise InputError(f"the agent of seat {seat}, {agent!r}, is not loaded: name it again with --agents")
    return player.agent

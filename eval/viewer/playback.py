"""One game, step by step: played by agents, or played again from a replay while its agents look on."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from envs.core.agent import Agent, Explainer, Explanation
from envs.core.batch import Batch, keyframes
from envs.core.batch.episodes import STEER
from envs.core.errors import InputError, naming
from envs.core.game import State
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.wire import NO_ANSWER
from eval.games.stored_scenario import stored_files, stored_settings
from eval.viewer.players import Player, PlayerSpec, seat_players
from eval.viewer.replay import Replay


class Moves(NamedTuple):
    """The actions of some rows."""

    numbers: Array
    controls: Array
    """A line for each row, which counts where its number is `STEER`."""

    def of(self, rows: Array) -> "Moves":
        return Moves(self.numbers[rows], self.controls[rows])

    def equal(self, other: "Moves") -> Array:
        return (self.numbers == other.numbers) & np.isclose(self.controls, other.controls).all(axis=1)


@dataclass(frozen=True, eq=False)
class Desk:
    """An agent, or the lack of one, with its seats and the batch that writes its view."""

    player: Player
    seats: Array
    """By seat: whether it is the agent's."""
    batch: Batch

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
        actions = agent.act(sight, rows)
        moves = self._moves(actions, len(rows))
        if not (explain and isinstance(agent, Explainer)):
            return moves, ()
        if len(explanations := agent.explain(sight, rows, actions)) != len(rows):
            raise InputError(f"{self.player.name} gave {len(explanations)} explanations for {len(rows)} rows")
        return moves, explanations

    def _moves(self, actions: Array, rows: int) -> Moves:
        with naming(f"the agent {self.player.name}"):
            checked, silent = self.batch.actions.with_silence(actions, rows)
        if checked.ndim == 1:
            return Moves(np.where(silent, NO_ANSWER, checked), np.zeros((rows, self.batch.actions.controls)))
        return Moves(np.where(silent, NO_ANSWER, STEER), checked)


class Decision(NamedTuple):
    """What the agent at a desk made of one step."""

    desk: Desk
    places: Array
    rows: Rows
    chosen: Moves | None
    explanations: Sequence[Explanation]


class Playback:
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
        self.scenario, self.players, self.seed, self.script = scenario, list(players), seed, script
        self.steps = 0
        self._batches: dict[tuple[str, int], Batch] = {}
        self._observe = observe
        self._files = script.files if script else stored_files(scenario)
        self._moves: list[Moves] = []
        self._keyframes: dict[int, dict[str, bytes]] = {}
        self._checksum = hashlib.sha256()
        self._read = self._steered = 0
        agents = {id(player.agent): player for player in self.players}
        self.desks = [self._desk(player) for player in agents.values()]
        self.batch = self.desks[0].batch
        for batch in self._batches.values():
            batch.reset([seed])
        self._note()

    @classmethod
    def start(
        cls, scenario: Scenario, agents: Sequence[PlayerSpec], seed: int, observe: bool = False
    ) -> "Playback":
        """A new game. `rule` takes the seats after those of `agents`."""
        return cls(scenario, seat_players(scenario, agents), seed, observe=observe)

    @classmethod
    def of(cls, replay: Replay, players: Sequence[Player] = (), observe: bool = False) -> "Playback":
        """A replay's game, by default without its agents."""
        nobody = [
            Player(name, None, source) for name, source in zip(replay.names, replay.agents, strict=True)
        ]
        return cls(replay.scenario, players or nobody, replay.seed, replay, observe=observe)

    @property
    def state(self) -> State:
        return self.batch.state

    @property
    def turn(self) -> int:
        return int(self.scenario.engine.turns(self.state, 0))

    @property
    def is_over(self) -> bool:
        return not self.batch.live[0] or (self.script is not None and self.steps == self.script.steps)

    def drop_script(self) -> None:
        """From now on, play what the agents decide."""
        for seat, player in enumerate(self.players):
            require_agent(player, seat)
        self.script = None

    def scripted(self) -> Moves:
        """The script's actions for the present rows."""
        assert self.script is not None
        count, width = len(self.batch.rows), self.batch.actions.controls
        numbers = self._unpack(self.script.actions, "<i4", self._read, count).astype(np.int64)
        controls, steers = np.zeros((count, width)), numbers == STEER
        if steered := int(steers.sum()):
            lines = self._unpack(self.script.controls, "<f8", self._steered * width, steered * width)
            controls[steers] = lines.reshape(steered, width)
        return Moves(numbers, controls)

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
        for batch in self._batches.values():
            batch.step_mixed(*moves)
        self._moves.append(moves)
        self._read += len(moves.numbers)
        self._steered += int((moves.numbers == STEER).sum())
        self.steps += 1
        self._note()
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

    def replay(self) -> Replay:
        """The game so far."""
        engine, seats = self.scenario.engine, range(self.scenario.seats)
        return Replay(
            game=self.scenario.name,
            settings=stored_settings(self.scenario),
            files=self._files,
            seed=int(self.seed),
            names=[player.name for player in self.players],
            agents=[player.source for player in self.players],
            steps=self.steps,
            scores=self.scores,
            ranks=[int(engine.rank(self.state, 0, seat)) for seat in seats],
            checksum=self._checksum.hexdigest(),
            actions=b"".join(moves.numbers.astype("<i4").tobytes() for moves in self._moves),
            controls=b"".join(lines[n == STEER].astype("<f8").tobytes() for n, lines in self._moves),
            keyframes=dict(self._keyframes),
        )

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

    def _note(self) -> None:
        """Bring the keyframes, the scores and the checksum up to date, and check a script at its end."""
        every, script = self.scenario.game.keyframes, self.script
        if script and self.steps in script.keyframes:
            for batch in self._batches.values():
                keyframes.apply(batch, script.keyframes[self.steps])
        if every and self.steps % every == 0:
            self._keyframes[self.steps] = keyframes.take(self.batch)
        self.scores = scores_of(self.scenario, self.state)
        self._checksum.update(np.array([*self.scores, *self.batch.rows.id], "<i8").tobytes())
        if script and self.is_over:
            ours = self.replay()
            for name in ("steps", "scores", "ranks", "checksum"):
                if (recorded := getattr(script, name)) != (found := getattr(ours, name)):
                    raise InputError(
                        f"it records the {name} as {recorded!r}, but its actions lead to {found!r}"
                    )

    def _unpack(self, content: bytes, dtype: str, start: int, count: int) -> Array:
        size = np.dtype(dtype).itemsize
        if len(content) < (start + count) * size:
            raise InputError(f"its actions run out in turn {self.turn}")
        return np.frombuffer(content, dtype, count, start * size)


def record(scenario: Scenario, agents: Sequence[PlayerSpec] = (), seed: int = 1) -> Replay:
    """Play one game. `agents` are agents or their names from seat 0 on, and `rule` takes the other seats."""
    return Playback.start(scenario, agents, seed).finish()


def scores_of(scenario: Scenario, state: State) -> list[int]:
    engine = scenario.engine
    return [int(engine.score(state, 0, seat)) for seat in range(scenario.seats)]


def require_agent(player: Player, seat: int) -> Agent:
    if player.agent is None:
        agent = player.source or player.name
        raise InputError(f"the agent of seat {seat}, {agent!r}, is not loaded: name it again with --agents")
    return player.agent

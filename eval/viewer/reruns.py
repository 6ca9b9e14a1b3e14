"""Go back to a turn of a replay: to repeat a decision, or to play on with another agent."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np

from envs.core.agent import Agent, Explanation
from envs.core.batch.episodes import STEER
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match.memory import memory_of, memory_restorer
from envs.core.settings import between, check
from eval.viewer.playback import Playback
from eval.viewer.players import Occupant, PlayerSpec, load_player
from eval.viewer.replay import Moves, Replay


class Rerun:
    """A game and one seat's agent, stopped at a decision. `rerun` makes one, and printing it gives a summary.

    Attributes:
        agent: The seat's agent.
        sight: What the agent is shown of the game.
        rows: The seat's units that decide.
    """

    actions: Array
    """What the last `decide` chose for each of `rows`: int64 (rows,), or float64 (rows, controls)."""
    explanations: Sequence[Explanation]
    """One for each of `rows`, or none if the agent does not explain itself."""
    recorded: Array
    """The replay's actions for `rows`, in the form of `actions`."""
    matches: bool
    """Whether `actions` are the recorded ones."""

    def __init__(self, playback: Playback, seat: int) -> None:
        self.playback, self.seat, self.turn = playback, seat, playback.turn
        self.agent = _require_agent(playback.players[seat], seat)
        self._controller = next(each for each in playback.controllers if each.seats[seat])
        indices, rows = self._controller.rows()
        self._own = np.flatnonzero(rows.player == seat)
        self._recorded = playback.scripted().of(indices[self._own])
        self._memory = {name: array.copy() for name, array in memory_of(self.agent).items()}
        self.sight, self.rows = self._controller.batch.sight, rows[self._own]
        self.recorded = _as_array(self._recorded)

    def decide(self) -> Array:
        """Put the agent's memory back and let it decide. Call it as often as you like, or step into it."""
        memory_restorer(self.agent, self._memory)()
        _, _, moves, explanations = self._controller.decide(explain=True)
        assert moves is not None
        moves = moves.of(self._own)
        self.explanations = [explanations[row] for row in self._own.tolist()] if explanations else []
        self.actions, self.matches = _as_array(moves), bool(moves.equal(self._recorded).all())
        return self.actions

    def __str__(self) -> str:
        if not hasattr(self, "actions"):
            return f"Turn {self.turn}, seat {self.seat}: before the decision."
        verdict = "as recorded" if self.matches else "NOT as recorded"
        player = self.playback.players[self.seat]
        who = f"{player.stand_in} in place of {player.name}" if player.stand_in else player.name
        lines = [f"Turn {self.turn}, seat {self.seat}, {who}: {verdict}."]
        for row, unit in enumerate(self.rows.id):
            chosen, recorded = self._action_name(self.actions[row]), self._action_name(self.recorded[row])
            line = f"  unit {unit}: {chosen}" + ("" if chosen == recorded else f" (recorded: {recorded})")
            lines.append(line + self._reasons(self.explanations[row]) if self.explanations else line)
        return "\n".join(lines)

    def _action_name(self, action: Array) -> str:
        game = self.playback.scenario.game
        if action.ndim:
            return ", ".join(f"{name} {value:.4g}" for name, value in zip(game.controls, action, strict=True))
        return game.actions[action] if action >= 0 else "no answer"

    def _reasons(self, explanation: Explanation) -> str:
        names, lines = self.playback.scenario.game.actions, [explanation.text and f". {explanation.text}"]
        if explanation.values is not None:
            pairs = zip(names, explanation.values, strict=True)
            values = ", ".join(f"{name} {value:.4g}" for name, value in pairs if np.isfinite(value))
            lines.append(f"{explanation.measure}: {values}")
        for note in dict.fromkeys(explanation.notes.values()):
            noted = [names[action] for action, other in explanation.notes.items() if other == note]
            lines.append(f"{', '.join(noted)}: {note}")
        return "\n    ".join(lines)


def rerun(replay: Replay, turn: int, seat: int | None = None, agents: Sequence[PlayerSpec] = ()) -> Rerun:
    """Restore a game and an agent's memory at a turn, and repeat the agent's decision.

    The memory comes from showing the agent the recorded game from its first turn.

    Args:
        replay: The recorded game.
        turn: The turn to go back to.
        seat: Whose decision to repeat. By default it is the first seat that decides in that turn.
            If this seat does not decide in that turn, its next decision is taken.
        agents: Agents or their names, which stand in for the recorded ones from seat 0 on.

    Returns:
        The decision, with the agent's actions and explanations beside the recorded actions.
    """
    moment = before_decision(replay, turn, seat, agents)
    moment.decide()
    return moment


def before_decision(
    replay: Replay, turn: int, seat: int | None = None, agents: Sequence[PlayerSpec] = ()
) -> Rerun:
    """Do as `rerun` does, but stop before the agent decides."""
    seat = first_to_decide(replay, turn, seat)
    players = replay.load_players(agents)
    agent = _require_agent(players[seat], seat)
    alone = [each if each.agent is agent else replace(each, agent=None) for each in players]
    playback = Playback.of(replay, alone, observe=True)
    _advance(playback, turn, seat)
    return Rerun(playback, seat)


def play_on(
    replay: Replay,
    turn: int,
    agent: PlayerSpec,
    seat: int | None = None,
    agents: Sequence[PlayerSpec] = (),
) -> Replay:
    """Follow a replay up to a turn, and from there let another agent play one seat against the same rivals.

    The new agent is shown the earlier turns too, so that it remembers what a player in that seat would.

    Args:
        replay: The recorded game.
        turn: The turn to go back to.
        agent: The agent that takes over, or its name.
        seat: The seat that it takes. By default it is the first that decides in that turn.
        agents: Agents or their names, which stand in for the recorded ones from seat 0 on.

    Returns:
        The replay of the new game, from its first turn.
    """
    seat = first_to_decide(replay, turn, seat)
    players, new = replay.load_players(agents), load_player(replay.scenario, agent)
    for other, player in enumerate(players):
        if other == seat or player.stand_in:
            players[other] = player.succeeded_by(new if other == seat else player)
        _require_agent(players[other], other)
    playback = Playback.of(replay, players)
    _advance(playback, turn, seat)
    playback.script = None  # from here on, the agents' own decisions are played
    return playback.finish()


def first_to_decide(replay: Replay, turn: int, seat: int | None = None) -> int:
    """Return the first seat that decides from `turn` on, or check that `seat` does and return it."""
    return _advance(Playback.of(replay), turn, seat)


def _advance(playback: Playback, turn: int, seat: int | None) -> int:
    """Play up to the first decision from `turn` on, by `seat` or by any seat, and return whose it is."""
    if seat is not None:
        check("seat", seat, Annotated[int, between(0, playback.scenario.seats - 1)])
    if check("turn", turn, int) < playback.turn:
        raise InputError(f"there is no turn {turn}: the game begins at turn {playback.turn}")
    while not playback.is_over:
        deciding = playback.batch.rows.player.tolist()
        if playback.turn >= turn and deciding and (seat is None or seat in deciding):
            return deciding[0] if seat is None else seat
        playback.play(playback.decide())
    who = "nobody decides" if seat is None else f"seat {seat} does not decide"
    raise InputError(f"{who} in turn {turn} or later: the game ends at turn {playback.turn}")


def _require_agent(player: Occupant, seat: int) -> Agent:
    """Return a seat's agent, or refuse a player of a replay whose agent could not be loaded."""
    if player.agent is None:
        agent = player.source or player.name
        raise InputError(f"the agent of seat {seat}, {agent!r}, is not loaded: name it again with --agents")
    return player.agent


def _as_array(moves: Moves) -> Array:
    return moves.controls if (moves.numbers == STEER).any() else moves.numbers

"""Go back to a turn of a replay: to repeat a decision, or to play on with another agent."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np

from envs.core.agent import Explanation
from envs.core.batch.episodes import STEER
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match.memory import memory_of, memory_restorer
from envs.core.settings import between, check
from eval.viewer.playback import Playback, require_agent
from eval.viewer.players import Player, PlayerSpec, load_player
from eval.viewer.replay import Moves, Replay


class Rerun:
    """A game and one seat's agent, stopped just before a decision."""

    actions: Array
    """What the last `decide` chose for `rows`."""
    explanations: Sequence[Explanation]
    """For `rows`, if the agent explains itself."""
    matches: bool
    """Whether `actions` are the recorded ones."""

    def __init__(self, playback: Playback, seat: int) -> None:
        self.playback, self.seat, self.turn = playback, seat, playback.turn
        self.agent = require_agent(playback.players[seat], seat)
        self._desk = next(desk for desk in playback.desks if desk.seats[seat])
        places, self._rows = self._desk.rows()
        self._own = np.flatnonzero(self._rows.player == seat)
        self._recorded = playback.scripted().of(places[self._own])
        self._memory = {name: array.copy() for name, array in memory_of(self.agent).items()}
        self.sight, self.rows = self._desk.batch.sight, self._rows[self._own]
        self.recorded = _plain(self._recorded)

    def decide(self) -> Array:
        """Put the agent's memory back and let it decide. Call it as often as you like, or step into it."""
        memory_restorer(self.agent, self._memory)()
        moves, explanations = self._desk.decide(self._rows, explain=True)
        moves = moves.of(self._own)
        self.explanations = [explanations[row] for row in self._own.tolist()] if explanations else []
        self.actions, self.matches = _plain(moves), bool(moves.equal(self._recorded).all())
        return self.actions

    def __str__(self) -> str:
        if not hasattr(self, "actions"):
            return f"Turn {self.turn}, seat {self.seat}: before the decision."
        verdict = "as recorded" if self.matches else "NOT as recorded"
        lines = [f"Turn {self.turn}, seat {self.seat}, {self.playback.players[self.seat].name}: {verdict}."]
        for row, unit in enumerate(self.rows.id):
            chosen, recorded = self._named(self.actions[row]), self._named(self.recorded[row])
            line = f"  unit {unit}: {chosen}" + ("" if chosen == recorded else f" (recorded: {recorded})")
            lines.append(line + self._reasons(self.explanations[row]) if self.explanations else line)
        return "\n".join(lines)

    def _named(self, action: Array) -> str:
        game = self.playback.scenario.game
        if action.ndim:
            return ", ".join(f"{name} {value:.4g}" for name, value in zip(game.controls, action, strict=True))
        return game.actions[action] if action >= 0 else "no answer"

    def _reasons(self, explanation: Explanation) -> str:
        reasons = f". {explanation.text}" if explanation.text else ""
        if explanation.values is None:
            return reasons
        pairs = zip(self.playback.scenario.game.actions, explanation.values, strict=True)
        values = ", ".join(f"{name} {value:.4g}" for name, value in pairs if np.isfinite(value))
        return f"{reasons}\n    {explanation.measure}: {values}"


def rerun(replay: Replay, turn: int, seat: int | None = None, agents: Sequence[PlayerSpec] = ()) -> Rerun:
    """Restore the game and an agent's memory at a turn, and repeat the decision.

    `seat` is by default the first that decides in that turn. Another seat's is its first decision from then.
    `agents` stand in for those that the replay names, from seat 0 on.
    """
    moment = rewind(replay, turn, seat, agents)
    moment.decide()
    return moment


def rewind(replay: Replay, turn: int, seat: int | None = None, agents: Sequence[PlayerSpec] = ()) -> Rerun:
    """Like `rerun`, but leave the decision to be made."""
    seat = first_to_decide(replay, turn, seat)
    players = replay.load_players(agents)
    agent = require_agent(players[seat], seat)
    alone = [each if each.agent is agent else replace(each, agent=None) for each in players]
    playback = Playback.of(replay, alone, observe=True)
    _advance(playback, turn, seat)
    return Rerun(playback, seat)


def play_on(
    replay: Replay, turn: int, agent: PlayerSpec, seat: int | None = None, agents: Sequence[PlayerSpec] = ()
) -> Replay:
    """Follow a replay up to a turn, and from there let `agent` play a seat against the others' agents.

    It is shown the earlier turns too, so that it remembers what a player in that seat would.
    """
    seat = first_to_decide(replay, turn, seat)
    players, new = replay.load_players(agents), load_player(replay.scenario, agent)
    players[seat] = Player(f"{players[seat].name}, then {new.name}", new.agent, new.source)
    for other, player in enumerate(players):
        require_agent(player, other)
    playback = Playback.of(replay, players)
    _advance(playback, turn, seat)
    playback.drop_script()
    return playback.finish()


def first_to_decide(replay: Replay, turn: int, seat: int | None = None) -> int:
    """`seat` if it decides in this turn or later, and by default the first that does."""
    return _advance(Playback.of(replay), turn, seat)


def _advance(playback: Playback, turn: int, seat: int | None) -> int:
    """Play up to the first decision from `turn` on, of `seat` or of any, and return whose it is."""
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


def _plain(moves: Moves) -> Array:
    return moves.controls if (moves.numbers == STEER).any() else moves.numbers

"""Writes games as the contest's replay JSON, which the contest's visualiser opens."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from envs.ants import bits, render
from envs.ants.config import RADII, Config
from envs.ants.protocol import DIRECTIONS, LOADTIME, TURNTIME
from envs.ants.rules import ending
from envs.ants.state import DEAD, FOOD, FREE, REASONS, STATUSES, State, hills_of
from envs.core.kernel import Array

REVISION = 3
MOVES = DIRECTIONS + "-"


def write(config: Config, seed: int, names: Sequence[str], states: Iterable[State]) -> bytes:
    """Return the replay file of one game.

    Args:
        config: The game's settings.
        seed: The game's seed.
        names: The players' names.
        states: States whose game 0 is this game, at its start and after every turn.
    """
    replay_writer = ReplayWriter(config)
    for state in states:
        replay_writer.record(state)
    return msgspec.json.encode(replay_writer.replay(state, seed, seed) | {"playernames": list(names)})


class ReplayWriter:
    """Follows game 0 of a state from turn to turn, and collects the lives of its ants, food and hills."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._ants: dict[int, list[Any]] = {}
        self._food: list[list[Any]] = []
        self._lying: dict[tuple[int, int], list[Any]] = {}
        self._razed: dict[int, int] = {}
        self._scores: list[Array] = []
        self._hives: list[Array] = []
        self._last_alive = np.zeros(config.players, np.int64)

    def record(self, state: State) -> None:
        """Take in the state at the start of the game or after a turn."""
        turn, players = int(state.games[0].turn), state.players[0]
        used = state.ants["status"][0] != FREE
        ants = state.ants[0][used][["id", "y", "x", "status"]].tolist()
        owners, steps = np.nonzero(used)[0].tolist(), state.events["step"][0][used].tolist()
        for owner, (unit, y, x, status), step in zip(owners, ants, steps, strict=True):
            if unit in self._ants:
                self._ants[unit][5].append(MOVES[step])
            entry = self._ants.setdefault(unit, [y, x, turn, None, owner, []])
            entry[3] = turn if status == DEAD else None
        self._record_food(state, turn)
        for hill in np.flatnonzero(state.hills["razed"][0]).tolist():
            self._razed.setdefault(hill, turn)
        # The first entry is the starting score, even for a player that was dropped at the set-up.
        opening = np.full(len(players), players["hills"][0])
        self._scores.append(players["score"].copy() if turn else opening)
        self._hives.append(players["hive"].copy())
        self._last_alive[[ending.is_alive(state, 0, player) for player in range(len(players))]] = turn

    def replay(self, state: State, engine_seed: int, player_seed: int) -> dict[str, Any]:
        """Return the content of the replay file. `state` is the last one that was recorded."""
        config, status, players = self.config, state.games[0], state.players[0]
        final, after = players["score"] + players["bonus"], int(status.turn) + 1
        rows, columns = config.shape
        hills = hills_of(state, 0)[["y", "x", "owner"]].tolist()
        data = {
            "revision": REVISION,
            "players": config.players,
            "loadtime": LOADTIME,
            "turntime": TURNTIME,
            "turns": config.turn_limit,
            **{name: getattr(config, name) for name in RADII},
            "engine_seed": engine_seed,
            "player_seed": player_seed,
            **{name: int(status[name]) for name in ("food_rate", "food_turn", "food_start")},
            "map": {"rows": rows, "cols": columns, "data": render.map_rows(state, 0)},
            "food": [[*entry[:3], after] if len(entry) == 3 else entry for entry in self._food],
            "ants": [
                [y, x, born, end or after, owner, "".join(moves)]
                for y, x, born, end, owner, moves in self._ants.values()
            ],
            "hills": [[*hill, self._razed.get(index, after)] for index, hill in enumerate(hills)],
            "scores": self._histories(self._scores),
            "bonus": players["bonus"].tolist(),
            "hive_history": self._histories(self._hives),
            "winning_turn": self._last_change(final, lambda scores: scores == scores.max(-1, keepdims=True)),
            "ranking_turn": self._last_change(final, _ranks),
            "cutoff": REASONS[status.reason],
        }
        return {
            "challenge": "ants",
            "location": "localhost",
            "game_id": 0,
            "status": [STATUSES[each] for each in players["status"]],
            "playerturns": players["last_turn"].tolist(),
            "score": final.tolist(),
            "rank": _ranks(final).tolist(),
            "replayformat": "json",
            "replaydata": data,
            "game_length": after - 1,
        }

    def _record_food(self, state: State, turn: int) -> None:
        """Any food with an ant in reach has been taken, even if new food landed on its cell in that turn."""
        (rows, columns), cells = self.config.shape, state.cells[0]
        reach = state.offsets[0, state.settings[0].attack_cells :]
        lying = np.array(list(self._lying), np.int64).reshape(-1, 2, 1)
        near = cells[(lying[:, 0] + reach["dy"]) % rows, (lying[:, 1] + reach["dx"]) % columns]
        for index in np.flatnonzero(near["ants"].any(axis=1)):
            owners = set(near["owner"][index][near["ants"][index] > 0].tolist())
            entry = self._lying.pop(tuple(lying[index, :, 0].tolist()))
            entry += [turn, *owners] if len(owners) == 1 else [turn]
        for y, x in np.argwhere(bits.unpacked(state.boards[0, FOOD], columns)).tolist():
            if (y, x) not in self._lying:
                self._lying[y, x] = [y, x, turn]
                self._food.append(self._lying[y, x])

    def _histories(self, by_turn: list[Array]) -> list[list[int]]:
        """Return each player's values up to its last turn alive or their last change, whichever is later."""
        histories = []
        for values, last_alive in zip(np.transpose(by_turn), self._last_alive, strict=True):
            last_change = np.flatnonzero(np.diff(values, prepend=-1)).max()
            histories.append(values[: 1 + max(last_alive, last_change)].tolist())
        return histories

    def _last_change(self, final: Array, measure: Any) -> int:
        last = len(self._scores) - 1
        measures = measure(np.array([*self._scores[1:], final]))
        changes = np.flatnonzero((measures[1:] != measures[:-1]).any(axis=1))
        return min(last, 2 + int(changes.max(initial=-1)))


def _ranks(scores: Array) -> Array:
    """The contest's ranks count from 0."""
    return (scores[..., None, :] > scores[..., :, None]).sum(axis=-1)

"""Write a game as an `.hlt` replay for the official viewer. Moves and events are inferred from its states."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any

import msgspec
import numpy as np
import zstandard

from envs.core.grid import DX, DY
from envs.core.kernel import Array, Record
from envs.halite.config import Config, SoloConfig
from envs.halite.protocol import DIRECTIONS, constants_of
from envs.halite.referee import Referee
from envs.halite.replay import VERSION
from envs.halite.rules import costs, ending
from envs.halite.state import (
    AFLOAT,
    CONVERTED,
    FREE,
    NOBODY,
    STAY,
    SUNK,
    State,
    afloat,
    touched_cells,
)

_ENGINE = "1.2.2.finals"  # the version of the official engine whose rules we play
_INTERACTION_RANGE = 2
_COUNTS = (
    "all_collisions",
    "carried_at_end",
    "dropoff_collisions",
    "interaction_opportunities",
    "last_turn_ship_spawn",
    "number_dropoffs",
    "self_collisions",
    "ships_peak",
    "ships_spawned",
    "total_bonus",
    "total_dropped",
    "total_mined",
    "total_production",
)

Json = dict[str, Any]


def write(config: Config, seed: int, names: Sequence[str], states: Iterable[State]) -> bytes:
    """Return the bytes of a compressed `.hlt` file.

    Args:
        config: The settings of the game.
        seed: The seed of its map.
        names: Each player's name.
        states: The game, as game 0, before its first turn and after each turn.
    """
    copies = (State(*(array[:1].copy() for array in state)) for state in states)
    first = last = next(copies)
    statistics = [_PlayerStatistics(first, owner) for owner in range(config.players)]
    frames = [_frame(first, {})]
    for before, last in pairwise(chain([first], copies)):
        frames.append(_frame(last, _entities(before)) | _turn_events(before, last))
        for totals in statistics:
            totals.add_turn(before, last)
    frames.append(_frame(last, _entities(last)))
    for totals, player in zip(statistics, last.players[0], strict=True):
        totals.add_position(last, was_out=player.out)
    replay = {
        "REPLAY_FILE_VERSION": VERSION,
        "ENGINE_VERSION": _ENGINE,
        "GAME_CONSTANTS": constants_of(config, seed),
        "map_generator_seed": seed,
        "number_of_players": config.players,
        "production_map": {
            "width": config.width,
            "height": config.height,
            "grid": [[{"energy": halite} for halite in row] for row in first.cells["halite"][0].tolist()],
        },
        "players": [
            {"player_id": owner, "name": name, "energy": player.bank}
            | {"factory_location": _location(player), "entities": []}
            for owner, (name, player) in enumerate(zip(names, first.players[0], strict=True))
        ],
        "full_frames": frames,
        "game_statistics": {
            "number_turns": len(frames) - 1,
            "map_total_halite": first.games[0].halite,
            "execution_time": 0,
            "player_statistics": [totals.as_json(last) for totals in statistics],
        },
    }
    return zstandard.compress(msgspec.json.encode(replay, enc_hook=lambda number: number.item()))


def write_solo(config: SoloConfig, seed: int, names: Sequence[str], states: Iterable[State]) -> bytes:
    """Like `write`, for `halite-solo`. Its states begin after turn 1, so the empty map is added first."""
    return write(config.rules, seed, names, chain([Referee(config.rules, seed).state], states))


def _location(thing: Record) -> Json:
    return {"x": thing.x, "y": thing.y}


def _entities(state: State) -> dict[int, Any]:
    return {
        owner: {
            int(ship.id): _location(ship) | {"energy": ship.cargo, "is_inspired": ship.inspired}
            for ship in afloat(state, 0, owner)
        }
        for owner in range(state.players.shape[1])
    }


def _frame(state: State, entities: dict[int, Any]) -> Json:
    players = state.players[0]
    banks, deposits = (dict(enumerate(players[field].tolist())) for field in ("bank", "deposited"))
    no_turn: Json = {"moves": {}, "events": [], "cells": []}
    return {"entities": entities, "energy": banks, "deposited": deposits} | no_turn


def _ships(before: State, after: State, owner: int) -> Iterator[tuple[Record | None, Record]]:
    """Yield each ship that took part in a turn, as it was before (`None` if it is new) and after."""
    for slot, ship in enumerate(after.ships[0, owner, : after.players[0, owner].slots]):
        if ship.status != FREE:
            yield before.ships[0, owner, slot] if ship.id < before.games[0].next_ship else None, ship


def _turn_events(before: State, after: State) -> Json:
    moves: dict[int, list[Json]] = {}
    events, spawns, wrecks = [], [], defaultdict(list)
    for owner in np.flatnonzero(~after.players["terminated"][0]).tolist():
        moves[owner] = []
        for old, ship in _ships(before, after, owner):
            event = {"location": _location(ship), "owner_id": owner, "id": ship.id}
            if old is None:
                moves[owner].append({"type": "g"})
                spawns.append(event | {"type": "spawn", "energy": 0})
            elif ship.status == CONVERTED:
                moves[owner].append({"type": "c", "id": ship.id})
                events.append(event | {"type": "construct"})
            else:
                way = _direction(after.rules[0], old, ship) if ship.busy else STAY
                moves[owner].append({"type": "m", "id": ship.id, "direction": DIRECTIONS[way]})
            if ship.status == SUNK:
                wrecks[ship.x, ship.y].append(ship.id)
    late: list[Json] = []  # the wrecks with a new ship in them come after the spawns
    for (x, y), ids in wrecks.items():
        wreck = {"type": "shipwreck", "location": {"x": x, "y": y}, "ships": ids}
        (events if max(ids) < before.games[0].next_ship else late).append(wreck)
    return {
        "moves": moves,
        "events": [*events, *sorted(spawns, key=itemgetter("id")), *late],
        "cells": [{"x": x, "y": y, "production": halite} for x, y, halite in touched_cells(after, 0)],
    }


def _direction(rules: Record, old: Record, ship: Record) -> int:
    reached = [((old.x + DX[way]) % rules.width, (old.y + DY[way]) % rules.height) for way in range(STAY)]
    return reached.index((ship.x, ship.y))


class _PlayerStatistics:
    """A player's statistics, which do not affect the game but which the official viewer shows."""

    def __init__(self, first: State, owner: int) -> None:
        self._owner, self._home = owner, tuple(first.players[0, owner][["x", "y"]].tolist())
        self._counts = dict.fromkeys(_COUNTS, 0)
        self._deposits = Counter({self._home: 0})
        self._distances: list[int] = []
        self.add_position(first, was_out=False)

    def add_turn(self, before: State, after: State) -> None:
        counts, rules = self._counts, after.rules[0]
        own_wrecks: Counter[tuple[int, int]] = Counter()
        for owner in range(after.players.shape[1]):
            for old, ship in _ships(before, after, owner):
                position, structure = (int(ship.x), int(ship.y)), after.cells[0, ship.y, ship.x].owner
                halite = 0 if old is None else before.cells[0, old.y, old.x].halite
                cargo = 0 if old is None else old.cargo
                if old is not None and ship.busy:
                    cargo -= costs.move_cost(rules, halite, old.inspired)
                if structure == self._owner and (ship.status == SUNK or owner == self._owner):
                    self._deposits[position] += int(cargo + (halite if ship.status == CONVERTED else 0))
                if owner != self._owner:
                    continue
                if old is None:
                    counts["ships_spawned"] += 1
                    counts["last_turn_ship_spawn"] = after.games[0].turn
                elif ship.status == AFLOAT and not ship.busy and structure == NOBODY:
                    loss, gain = costs.extraction(rules, halite, cargo, old.inspired)
                    counts["total_mined"] += loss
                    counts["total_bonus"] += gain - loss
                if ship.status == SUNK:
                    own_wrecks[position] += 1
                    counts["dropoff_collisions"] += int(structure == owner)
                    counts["total_dropped"] += 0 if structure == owner else cargo
        counts["all_collisions"] += own_wrecks.total()
        counts["self_collisions"] += sum(ships for ships in own_wrecks.values() if ships > 1)
        self.add_position(after, was_out=before.players[0, self._owner].out)

    def add_position(self, state: State, was_out: bool) -> None:
        """Count a position. The official engine does so after each turn, and once more at the end."""
        player, counts, cells = state.players[0, self._owner], self._counts, state.cells[0]
        if player.terminated or was_out:
            return
        ships = afloat(state, 0, self._owner)
        others = (cells["ships"] > 0) & (cells["ship_owner"] != self._owner)
        rival_y, rival_x = np.nonzero(others | ~np.isin(cells["owner"], (NOBODY, self._owner)))
        is_near = _distances(state, ships, rival_x, rival_y) <= _INTERACTION_RANGE
        counts["interaction_opportunities"] += int(is_near.any(axis=1).sum())
        self._distances += _distances(state, ships, *self._home).ravel().tolist()
        counts["ships_peak"] = max(counts["ships_peak"], len(ships))
        counts["total_production"], counts["number_dropoffs"] = player.deposited, len(self._deposits) - 1
        if len(ships) or player.bank >= state.rules[0].ship_cost:
            counts["carried_at_end"] = ships["cargo"].sum()
        self._halite_per_dropoff = [[{"x": x, "y": y}, total] for (x, y), total in self._deposits.items()]

    def as_json(self, last: State) -> Json:
        player, counts = last.players[0, self._owner], self._counts
        return counts | {
            "player_id": self._owner,
            "rank": ending.rank(last, 0, self._owner),
            "final_production": ending.score(last, 0, self._owner),
            "last_turn_alive": player.last_turn_alive,
            "random_id": player.tie_break,
            "max_entity_distance": max(self._distances, default=0),
            "average_entity_distance": sum(self._distances) // max(1, len(self._distances)),
            "mining_efficiency": counts["total_production"] / (counts["total_mined"] or np.inf),
            "halite_per_dropoff": self._halite_per_dropoff,
        }


def _distances(state: State, ships: Array, x: Any, y: Any) -> Array:
    """Return the distance from each ship to each position, in the shape (ships, positions)."""
    dx, dy = abs(ships["x"][:, None] - x), abs(ships["y"][:, None] - y)
    return np.minimum(dx, state.rules[0].width - dx) + np.minimum(dy, state.rules[0].height - dy)

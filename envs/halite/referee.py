"""One game played by command lines, with the official engine's penalties for illegal ones."""

from collections.abc import Iterable, Sequence

import numpy as np

from envs.core import seeds
from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled
from envs.core.memory import copy_into
from envs.core.settings import validated
from envs.halite import rules, standings
from envs.halite.config import Config
from envs.halite.protocol import parse_commands
from envs.halite.state import AFLOAT, CONSTRUCT, NOBODY, State, new_state


@Compiled
def _new_game(state: State, seed: int) -> None:
    rules.new_game(state, 0, seed)


@Compiled
def _play_turn(state: State) -> int:
    rules.play_turn(state, 0)
    return rules.slots_needed(state, 0)


@Compiled
def _place_ships(state: State, ships: Array) -> None:
    for index in range(len(ships)):
        owner, x, y, cargo = ships[index, 0], ships[index, 1], ships[index, 2], ships[index, 3]
        state.ships[0, owner, rules.launch(state, 0, owner, x, y)].cargo = cargo
        state.cells[0, y, x].ship_owner = owner
    rules.inspire(state, 0)
    standings.record(state, 0, 0)


@Compiled
def _standing(state: State, owner: int) -> tuple[int, int]:
    return standings.score(state, 0, owner), standings.rank(state, 0, owner)


class Referee:
    """Holds a game of any `Config` as game 0 of `state`."""

    def __init__(self, config: Config, seed: int) -> None:
        self.config = validated(config)
        self.state = new_state(self.config, 1, 1)
        _new_game(self.state, int(seeds.checked([seed])[0]))

    def stage(
        self,
        halite: Array,
        shipyards: Sequence[Sequence[int]],
        banks: Sequence[int],
        ships: Sequence[Sequence[int]] = (),
        dropoffs: Sequence[Sequence[int]] = (),
    ) -> None:
        """Replace the starting position.

        Ships are (owner, x, y, cargo) and dropoffs (owner, x, y), both in the order of their ids.
        """
        structures = [*((owner, *place) for owner, place in enumerate(shipyards)), *dropoffs]
        self._check_position(halite, len(shipyards), len(banks), structures, ships)
        self._make_room(len(ships) + len(dropoffs) + 1)
        state = self.state
        state.cells["halite"][0], state.cells["owner"][0] = halite, NOBODY
        state.games[0].halite, state.games[0].dropoffs = np.sum(halite), len(dropoffs)
        state.players["x"][0], state.players["y"][0] = np.transpose(shipyards)
        state.players["bank"][0] = banks
        for owner, x, y in structures:
            state.cells[0, y, x].owner = owner
        for index, (_, x, y) in enumerate(dropoffs):
            state.dropoffs[0, index] = (x, y)
        _place_ships(state, np.array(ships, np.int64).reshape(-1, 4))

    @property
    def finished(self) -> bool:
        return bool(self.state.games[0].finished)

    def play(self, lines: Sequence[str | None]) -> None:
        """Play a turn from each player's answer; `None` is no answer."""
        if self.finished:
            raise InputError("the game is over")
        if len(lines) != self.config.players:
            raise InputError(f"expected a line for each of {self.config.players} players, got {len(lines)}")
        for owner, line in enumerate(lines):
            player = self.state.players[0, owner]
            if not player.terminated:
                player.at_fault = line is None or not self._take_orders(owner, line)
        self._make_room(_play_turn(self.state))

    def standings(self) -> list[tuple[int, int]]:
        """Each player's score and rank."""
        return [_standing(self.state, owner) for owner in range(self.config.players)]

    def _take_orders(self, owner: int, line: str) -> bool:
        commands = parse_commands(line)
        player, ships = self.state.players[0, owner], self.state.ships[0, owner]
        afloat = np.flatnonzero(ships["status"] == AFLOAT)
        slots = dict(zip(ships["id"][afloat].tolist(), afloat, strict=True))
        if commands is None or not commands.orders.keys() <= slots.keys():
            return False
        player.spawns = commands.spawn
        for ship_id, order in commands.orders.items():
            ship = ships[slots[ship_id]]
            ship.order, ship.sequence = order, player.constructs
            player.constructs += order == CONSTRUCT
        return True

    def _make_room(self, slots: int) -> None:
        if slots > self.state.ships.shape[2]:
            self.state = copy_into(new_state(self.config, 1, 2 * slots), self.state)

    def _check_position(
        self,
        halite: Array,
        shipyards: int,
        banks: int,
        structures: Iterable[Sequence[int]],
        ships: Iterable[Sequence[int]],
    ) -> None:
        config = self.config
        if self.state.games[0].turn or self.state.games[0].next_ship:
            raise InputError("only a new game can be staged")
        if np.shape(halite) != (config.height, config.width) or np.min(halite) < 0:
            raise InputError(f"expected {config.height} rows of {config.width} amounts of halite")
        if not shipyards == banks == config.players:
            raise InputError(f"expected a shipyard and a bank for each of {config.players} players")
        for kind, things in (("structure", structures), ("ship", ships)):
            taken = set()
            for owner, x, y, *_ in things:
                on_map = 0 <= x < config.width and 0 <= y < config.height
                if not 0 <= owner < config.players or not on_map or (x, y) in taken:
                    raise InputError(f"player {owner} cannot have a {kind} at ({x}, {y})")
                taken.add((x, y))

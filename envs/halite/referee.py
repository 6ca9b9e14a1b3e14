"""One game played by command lines, with the official engine's penalties for illegal ones."""

from collections.abc import Iterable, Sequence

import numpy as np

from envs.core import seeds
from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled
from envs.core.kernel.arrays import copy_into
from envs.core.recording import NO_ORDER
from envs.core.settings import validated
from envs.halite.config import Config
from envs.halite.protocol import Commands, parse_commands
from envs.halite.rules import ending, inspiration, turn
from envs.halite.state import AFLOAT, CONSTRUCT, FREE, NOBODY, State, new_state


@Compiled
def _new_game(state: State, seed: int) -> None:
    turn.new_game(state, 0, seed)


@Compiled
def _play_turn(state: State) -> int:
    turn.play_turn(state, 0)
    return turn.slots_needed(state, 0)


@Compiled
def _give_orders(state: State, owner: int, commands: Array, spawn: bool) -> bool:
    """`commands` has a row of ids and a row of orders. Returns whether the player owns all those ships."""
    player, ships = state.players[0, owner], state.ships[0, owner]
    for index in range(commands.shape[1]):
        slot = 0
        while slot < player.slots and (ships[slot].id != commands[0, index] or ships[slot].status != AFLOAT):
            slot += 1
        if slot == player.slots:
            return False
        ships[slot].order, ships[slot].sequence = commands[1, index], player.constructs
        player.constructs += commands[1, index] == CONSTRUCT
    player.spawns = spawn
    return True


@Compiled
def _place_ships(state: State, ships: Array) -> None:
    for index in range(len(ships)):
        owner, x, y, cargo = ships[index, 0], ships[index, 1], ships[index, 2], ships[index, 3]
        state.ships[0, owner, turn.launch(state, 0, owner, x, y)].cargo = cargo
        state.cells[0, y, x].ship_owner = owner
    inspiration.inspire(state, 0)
    ending.record(state, 0, 0)


@Compiled
def _standing(state: State, owner: int) -> tuple[int, int]:
    return ending.score(state, 0, owner), ending.rank(state, 0, owner)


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
        self.take([None if line is None else parse_commands(line) for line in lines])
        self.advance()

    def take(self, answers: Sequence[Commands | None]) -> tuple[Array, Array]:
        """Take each player's commands for the next `advance`; `None` is a fault.

        Returns the orders by player and slot, with `NO_ORDER` where no ship has one, and who spawns.
        """
        if self.finished:
            raise InputError("the game is over")
        if len(answers) != self.config.players:
            raise InputError(f"expected a line for each of {self.config.players} players, got {len(answers)}")
        players, ships = self.state.players[0], self.state.ships[0]
        for owner, commands in enumerate(answers):
            if not players["terminated"][owner]:
                players["at_fault"][owner] = commands is None or not self._take_orders(owner, commands)
        obeying = (ships["status"] == AFLOAT) & ~players["at_fault"][:, None]
        return np.where(obeying, ships["order"], NO_ORDER), players["spawns"].copy()

    def advance(self, spawn_order: Sequence[int] | None = None) -> None:
        """Play a turn. `spawn_order` lists the owners of its new ships by rising id.

        That order depends on how the official engine was built, so a replay has to supply its own.
        """
        first = int(self.state.games[0].next_ship)
        self._make_room(_play_turn(self.state))
        if spawn_order is not None and (spawn_order or self.state.games[0].next_ship > first):
            self._renumber(first, spawn_order)

    def standings(self) -> list[tuple[int, int]]:
        """Each player's score and rank."""
        return [_standing(self.state, owner) for owner in range(self.config.players)]

    def _take_orders(self, owner: int, commands: Commands) -> bool:
        ids, orders = list(commands.orders), list(commands.orders.values())
        if ids and not 0 <= min(ids) <= max(ids) < self.state.games["next_ship"][0]:
            return False
        if ids and not 0 <= min(orders) <= max(orders) <= CONSTRUCT:
            raise InputError(f"a ship's order is a number from 0 to {CONSTRUCT}")
        return _give_orders(self.state, owner, np.array([ids, orders], np.int64), bool(commands.spawn))

    def _renumber(self, first: int, spawn_order: Sequence[int]) -> None:
        ships = self.state.ships[0]
        owners, slots = np.nonzero((ships["id"] >= first) & (ships["status"] != FREE))
        if sorted(spawn_order) != owners.tolist():
            raise InputError(
                f"turn {self.state.games[0].turn} has new ships for the players {owners.tolist()}, "
                f"not for {sorted(spawn_order)}"
            )
        ships["id"][owners, slots] = first + np.argsort(spawn_order)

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

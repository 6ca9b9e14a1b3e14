"""One game that is played from bots' command lines, with the official penalties for illegal commands."""

from collections.abc import Sequence

import numpy as np

from envs.core import seeds
from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled
from envs.core.recording import NO_ORDER
from envs.core.settings import validated
from envs.halite.config import Config
from envs.halite.protocol import Commands, parse_commands
from envs.halite.rules import ending, inspiration, opening, turn
from envs.halite.state import AFLOAT, CONSTRUCT, FREE, State, new_state, with_slots

_new_game = Compiled(opening.new_game)


@Compiled
def _play_turn(state: State) -> int:
    turn.play_turn(state, 0)
    return turn.slots_needed(state, 0)


@Compiled
def _give_orders(state: State, owner: int, commands: Array, spawn: bool) -> bool:
    """Give a player's orders, and return whether it owns all the ships that they name.

    `commands` is int64 of shape (2, ships): a row of ids and a row of orders.
    """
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
def _launch_ships(state: State, ships: Array) -> None:
    for index in range(len(ships)):
        owner, x, y, cargo = ships[index, 0], ships[index, 1], ships[index, 2], ships[index, 3]
        state.ships[0, owner, turn.launch(state, 0, owner, x, y)].cargo = cargo
        state.cells[0, y, x].ship_owner = owner
    inspiration.inspire(state, 0)
    ending.record_scores(state, 0, 0)


class Referee:
    """Plays one game from command lines, as the official engine does.

    Args:
        config: The settings of the game, which need not be those of a scenario.
        seed: The seed of the map.

    Attributes:
        config: The settings, after validation.
        state: A `State` that holds the game as game 0. It is replaced when the ships outgrow it.
    """

    def __init__(self, config: Config, seed: int) -> None:
        self.config = validated(config)
        self.state = new_state(self.config, 1, 1)
        _new_game(self.state, 0, int(seeds.checked([seed])[0]))

    def stage(
        self,
        halite: Array,
        shipyards: Sequence[Sequence[int]],
        banks: Sequence[int],
        ships: Sequence[Sequence[int]] = (),
        dropoffs: Sequence[Sequence[int]] = (),
    ) -> None:
        """Replace the starting position, before the first turn.

        Args:
            halite: The halite of each cell, as integers of shape (height, width).
            shipyards: The x and y of each player's shipyard.
            banks: Each player's bank.
            ships: The owner, x, y and cargo of each ship, in the order of their ids.
            dropoffs: The owner, x and y of each dropoff, in the order of their ids.
        """
        config = self.config
        if self.state.games[0].turn or self.state.games[0].next_ship:
            raise InputError("only a new game can be staged")
        if np.shape(halite) != (config.height, config.width) or np.min(halite) < 0:
            raise InputError(f"expected {config.height} rows of {config.width} amounts of halite")
        if not len(shipyards) == len(banks) == config.players:
            raise InputError(f"expected a shipyard and a bank for each of {config.players} players")
        self._check_cells("structure", [*((owner, *yard) for owner, yard in enumerate(shipyards)), *dropoffs])
        self._check_cells("ship", ships)
        self.state = state = with_slots(self.state, config, len(ships) + len(dropoffs) + 1)
        opening.set_map(state, halite, shipyards)
        state.games[0].halite, state.games[0].dropoffs = np.sum(halite), len(dropoffs)
        state.players["bank"][0] = banks
        for index, (owner, x, y) in enumerate(dropoffs):
            state.dropoffs[0, index], state.cells[0, y, x].owner = (x, y), owner
        _launch_ships(state, np.array(ships, np.int64).reshape(-1, 4))

    @property
    def finished(self) -> bool:
        """Whether the game has ended."""
        return bool(self.state.games[0].finished)

    def play(self, lines: Sequence[str | None]) -> None:
        """Play a turn.

        Args:
            lines: Each player's command line, such as `"g m 0 n"`, or `None` if it did not answer.
        """
        self.take([None if line is None else parse_commands(line) for line in lines])
        self.advance()

    def take(self, answers: Sequence[Commands | None]) -> tuple[Array, Array]:
        """Take each player's commands for the next `advance`.

        Args:
            answers: Each player's commands, or `None` for a fault.

        Returns:
            The ships' orders, of shape (players, slots) and with `NO_ORDER` where no ship has one, and
            whether each player spawns, as bools of shape (players,).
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
        """Play a turn with the commands that `take` has taken.

        Args:
            spawn_order: The owners of the turn's new ships, by rising id. This order depends on how the
                official engine was built, so a replay has to supply its own.
        """
        first = int(self.state.games[0].next_ship)
        slots_needed = _play_turn(self.state)
        self.state = with_slots(self.state, self.config, slots_needed)
        if spawn_order is not None and (spawn_order or self.state.games[0].next_ship > first):
            self._renumber(first, spawn_order)

    def standings(self) -> list[tuple[int, int]]:
        """Return each player's score and rank."""
        state, owners = self.state, range(self.config.players)
        return [(int(ending.score(state, 0, owner)), int(ending.rank(state, 0, owner))) for owner in owners]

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

    def _check_cells(self, kind: str, things: Sequence[Sequence[int]]) -> None:
        """Refuse things of one kind unless each has a valid owner, and a cell of the map to itself."""
        taken = set()
        for owner, x, y, *_ in things:
            on_map = 0 <= x < self.config.width and 0 <= y < self.config.height
            if not 0 <= owner < self.config.players or not on_map or (x, y) in taken:
                raise InputError(f"player {owner} cannot have a {kind} at ({x}, {y})")
            taken.add((x, y))

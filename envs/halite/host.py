"""The engine's end of the official protocol, which lets a contest bot play in our games."""

import numpy as np

from envs.core import wire
from envs.core.kernel import Array
from envs.halite.config import Config, SoloConfig
from envs.halite.protocol import LIMITS, Commands, Fleet, Setup, Update, constants_of, parse_commands
from envs.halite.rules import orders
from envs.halite.state import FIRST_SHIP, SHIPYARD, SPAWN, STAY, State, afloat, touched_cells


class Host(wire.Host):
    """Talks to the bot of one player in one game of `halite`.

    Args:
        config: The settings of the game.
        game: The index of the game in its batch.
        player: The player that the bot controls.
        seed: The game's seed, which the bot is told.
    """

    limits = LIMITS

    def __init__(self, config: Config, game: int, player: int, seed: int) -> None:
        self._config, self._game, self._player, self._seed = config, game, player, seed

    def openings(self, state: State) -> list[str]:
        return [self._setup(state).text()]

    def prompt(self, state: State) -> str:
        turn = int(state.games["turn"][self._game]) + 1
        return Update(turn, self._fleets(state), touched_cells(state, self._game)).text()

    def actions(self, state: State, lines: list[str], slots: Array) -> Array:
        commands = self._commands(state, lines[0])
        ids = state.ships["id"][self._game, self._player, slots - FIRST_SHIP].tolist()
        actions = np.array([commands.orders.get(ship, STAY) for ship in ids])
        actions[slots == SHIPYARD] = SPAWN if commands.spawn else STAY
        if orders.refused_rows(state, self._game, self._player, slots, actions):
            raise wire.Fault("spent more than its bank held, or built on a structure")
        return actions

    def farewell(self, state: State) -> str | None:
        return "" if state.games["finished"][self._game] else None

    def _setup(self, state: State) -> Setup:
        size = {"map_width": self._config.width, "map_height": self._config.height}
        return Setup(
            constants_of(self._config, self._seed) | size | {"game_seed": self._seed},
            self._player,
            state.players[self._game][["x", "y"]].tolist(),
            state.cells["halite"][self._game].tolist(),
        )

    def _fleets(self, state: State) -> list[Fleet]:
        game = self._game
        dropoffs = list(enumerate(state.dropoffs[game, : state.games["dropoffs"][game]].tolist()))
        owners = state.cells["owner"][game]
        return [
            Fleet(
                bank,
                afloat(state, game, owner)[["id", "x", "y", "cargo"]].tolist(),
                [(number, x, y) for number, (x, y) in dropoffs if owners[y, x] == owner],
            )
            for owner, bank in enumerate(state.players["bank"][game].tolist())
        ]

    def _commands(self, state: State, line: str) -> Commands:
        if (commands := parse_commands(line)) is None:
            raise wire.Fault(f"sent unreadable or repeated commands: {line[:60]!r}")
        if unowned := commands.orders.keys() - afloat(state, self._game, self._player)["id"].tolist():
            raise wire.Fault(f"gave an order to ship {min(unowned)}, which it does not own")
        return commands


class SoloHost(Host):
    """The host of `halite-solo`. It shows the idle second player, and ignores orders to spawn or build."""

    def __init__(self, config: SoloConfig, game: int, player: int, seed: int) -> None:
        super().__init__(config.two_players, game, player, seed)

    def openings(self, state: State) -> list[str]:
        """Add the second shipyard, and an update for turn 1, which `reset` has already played."""
        setup = self._setup(state)
        [(x, y)] = setup.shipyards
        setup = setup._replace(shipyards=[(x, y), (self._config.width // 2 * 2 - 1 - x, y)])
        return [setup.text(), Update(1, [Fleet(self._config.starting_bank)] * 2).text()]

    def actions(self, state: State, lines: list[str], slots: Array) -> Array:
        return np.array([min([STAY, *self._commands(state, lines[0]).orders.values()])])

    def _fleets(self, state: State) -> list[Fleet]:
        return [*super()._fleets(state), Fleet(self._config.starting_bank)]

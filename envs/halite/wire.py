"""Both ends of the official protocol, for the whole game and for the paper's task."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import count
from typing import Any

import numpy as np

from envs.core.errors import naming
from envs.core.kernel import Array, Compiled
from envs.core.kernel.arrays import copy_into
from envs.core.seeds import LAST_SEED
from envs.core.settings import build, field_names
from envs.core.wire import Fault, Limits, Wire
from envs.halite import orders
from envs.halite.config import Config, SoloConfig
from envs.halite.messages import Fleet, Setup, Update
from envs.halite.orders import FIRST_SHIP, SHIPYARD, SPAWN
from envs.halite.protocol import Commands, constants_of, parse_commands, settings_from_constants
from envs.halite.rules import inspiration
from envs.halite.state import AFLOAT, CONSTRUCT, FREE, NOBODY, STAY, State, afloat, new_state, touched_cells

LIMITS = Limits(setup=30.0, turn=2.0)


def _refused(state: State, game: int, owner: int, slots: Array, actions: Array) -> list[int]:
    """The rows whose spawns and constructs the rules do not allow after those of the rows before them."""
    paid = np.flatnonzero(actions >= CONSTRUCT).tolist()
    trial = State(*(array[game : game + 1].copy() for array in state)) if paid else state
    refused = []
    for row in paid:
        if slots[row] == SHIPYARD:
            orders.order_shipyard(trial, 0, owner, actions[row])
            is_taken = trial.players[0, owner].spawns
        else:
            ship = trial.ships[0, owner, slots[row] - FIRST_SHIP]
            orders.order_ship(trial, 0, owner, ship, actions[row])
            is_taken = ship.order == CONSTRUCT
        if not is_taken:
            refused.append(row)
    return refused


class Host:
    limits = LIMITS

    def __init__(self, config: Config, game: int, player: int, seed: int) -> None:
        self._config, self._game, self._player, self._seed = config, game, player, seed

    def openings(self, state: State) -> list[str]:
        return [self._setup(state).text()]

    def prompt(self, state: State) -> str:
        turn = int(state.games["turn"][self._game]) + 1
        return Update(turn, self._fleets(state), touched_cells(state, self._game)).text()

    def ends_answer(self, line: str) -> bool:
        return True

    def actions(self, state: State, lines: list[str], slots: Array) -> Array:
        commands = self._commands(state, lines[0])
        ids = state.ships["id"][self._game, self._player, slots - FIRST_SHIP].tolist()
        actions = np.array([commands.orders.get(ship, STAY) for ship in ids])
        actions[slots == SHIPYARD] = SPAWN if commands.spawn else STAY
        if _refused(state, self._game, self._player, slots, actions):
            raise Fault("spent more than its bank held, or built on a structure")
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
            raise Fault(f"sent unreadable or repeated commands: {line[:60]!r}")
        if strangers := commands.orders.keys() - afloat(state, self._game, self._player)["id"].tolist():
            raise Fault(f"gave an order to ship {min(strangers)}, which it does not own")
        return commands


class SoloHost(Host):
    """Shows the idle second player. The one ship is given: orders to spawn and to build are ignored."""

    def __init__(self, config: SoloConfig, game: int, player: int, seed: int) -> None:
        super().__init__(config.two_players, game, player, seed)

    def openings(self, state: State) -> list[str]:
        setup = self._setup(state)
        [(x, y)] = setup.shipyards
        setup = setup._replace(shipyards=[(x, y), (self._config.width // 2 * 2 - 1 - x, y)])
        return [setup.text(), Update(1, [Fleet(self._config.starting_bank)] * 2).text()]

    def actions(self, state: State, lines: list[str], slots: Array) -> Array:
        return np.array([min([STAY, *self._commands(state, lines[0]).orders.values()])])

    def _fleets(self, state: State) -> list[Fleet]:
        return [*super()._fleets(state), Fleet(self._config.starting_bank)]


@Compiled
def _inspire(state: State) -> None:
    inspiration.inspire(state, 0)


class Client:
    limits = LIMITS

    def __init__(self, config: Any, lines: Iterator[str]) -> None:
        self._setup = setup = Setup.read(lines)
        size = {"width": len(setup.halite[0]), "height": len(setup.halite), "size": None}
        told = settings_from_constants(setup.constants) | size | {"players": len(setup.shipyards)}
        with naming("the engine's game does not fit the scenario"):
            self._rules = build(Config, {key: told[key] for key in field_names(Config) if key in told})
            self.config = build(
                type(config), {key: told.get(key, own) for key, own in asdict(config).items()}
            )
        seed = setup.constants.get("game_seed")
        self.player, self.seed = setup.player, seed & LAST_SEED if isinstance(seed, int) else 0
        self._state = self._new_state(self.config, setup.shipyards)
        self._slots: list[dict[int, int]] = [{} for _ in setup.shipyards]

    def hello(self, name: str) -> str:
        return f"{name}\n"

    def read(self, lines: Iterator[str]) -> Update:
        return Update.read(lines, self._setup)

    def idle(self, message: Update) -> str:
        return "\n"

    def rehearsal(self) -> Update:
        places = enumerate(self._setup.shipyards)
        return Update(1, [Fleet(self._rules.starting_bank, [(owner, *place, 0)]) for owner, place in places])

    def show(self, message: Update, heard: bool) -> State | None:
        used = [self._deal_slots(owner, fleet) for owner, fleet in enumerate(message.fleets)]
        dropoffs = sorted(
            (*one, owner) for owner, fleet in enumerate(message.fleets) for one in fleet.dropoffs
        )
        needed = max(*used, -(-max(len(dropoffs), len(message.cells)) // len(used)))
        if needed > self._state.ships.shape[2]:
            self._state = copy_into(new_state(self._state_config, 1, 2 * needed), self._state)
        state, status, cells = self._state, self._state.games[0], self._state.cells[0]

        for index, (x, y, halite) in enumerate(message.cells):
            cells["halite"][y, x], state.touched[0, index] = halite, (x, y)
        for index, (_, x, y, owner) in enumerate(dropoffs):
            cells["owner"][y, x], state.dropoffs[0, index] = owner, (x, y)
        cells["ships"], state.ships["status"], state.ships["cargo"] = 0, FREE, 0
        for owner, fleet in enumerate(message.fleets):
            player, ships, slots = state.players[0, owner], state.ships[0, owner], self._slots[owner]
            player.bank, player.ships, player.slots = fleet.bank, len(slots), used[owner]
            ids, xs, ys, cargo = np.array(fleet.ships, np.int64).reshape(-1, 4).T
            at = [slots[ship] for ship in ids.tolist()]
            ships["id"][at], ships["x"][at], ships["y"][at] = ids, xs, ys
            ships["cargo"][at] = np.minimum(cargo, self._rules.max_cargo)
            ships["status"][at], ships["order"][at] = AFLOAT, STAY
            cells["ships"][ys, xs], cells["ship_owner"][ys, xs] = 1, owner
        status.turn = min(max(message.turn, 1), self._rules.turn_limit) - 1
        status.touched, status.dropoffs = len(message.cells), len(dropoffs)
        status.ships, status.halite = state.players["ships"].sum(), cells["halite"].sum()
        _inspire(state)
        return state

    def answer(self, slots: Array, actions: Array) -> str:
        actions = actions.copy()
        actions[_refused(self._state, 0, self.player, slots, actions)] = STAY
        ids = self._state.ships["id"][0, self.player, slots - FIRST_SHIP]
        moving = (slots != SHIPYARD) & (actions != STAY)
        chosen = dict(zip(ids[moving].tolist(), actions[moving].tolist(), strict=True))
        return Commands(bool((actions == SPAWN).any()), chosen).text()

    def _new_state(self, config: Any, shipyards: Any) -> State:
        self._state_config = config
        state = new_state(config, 1, 1)
        state.cells["halite"][0], state.cells["owner"][0] = self._setup.halite, NOBODY
        for owner, (x, y) in enumerate(shipyards):
            state.players["x"][0, owner], state.players["y"][0, owner] = x, y
            state.cells["owner"][0, y, x] = owner
        return state

    def _deal_slots(self, owner: int, fleet: Fleet) -> int:
        """Give new ships the slots that the rules would, as bots break ties by slot. Count those used."""
        before, ids = self._slots[owner], sorted(ship[0] for ship in fleet.ships)
        taken = set(before.values())
        free = (slot for slot in count() if slot not in taken)
        now = {ship: before[ship] if ship in before else next(free) for ship in ids}
        self._slots[owner] = now
        return max([-1, *taken, *now.values()]) + 1


class SoloClient(Client):
    """Keeps one ship afloat, and sees no other player."""

    def __init__(self, config: SoloConfig, lines: Iterator[str]) -> None:
        super().__init__(config, lines)
        self.player = 0

    def idle(self, message: Update) -> str:
        own = message.fleets[self._setup.player]
        return Commands(not own.ships and own.bank >= self._rules.ship_cost, {}).text()

    def show(self, message: Update, heard: bool) -> State | None:
        own = message.fleets[self._setup.player]
        if not own.ships:
            self._slots[0] = {}
        state = super().show(message._replace(fleets=[own]), heard)
        start = self._rules.starting_bank - self._rules.ship_cost
        self._state.players["deposited"] = max(0, own.bank - start)
        return state if own.ships else None

    def answer(self, slots: Array, actions: Array) -> str:
        return super().answer(slots + FIRST_SHIP, actions)

    def _new_state(self, config: SoloConfig, shipyards: Any) -> State:
        return super()._new_state(config.rules, [shipyards[self._setup.player]])


FLEET = Wire(Host, Client)
SOLO = Wire(SoloHost, SoloClient)

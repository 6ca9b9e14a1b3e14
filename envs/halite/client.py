"""The bot's end of the official protocol, which lets our agents play in the contest's engine."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import count
from typing import Any

import numpy as np

from envs.core.errors import naming
from envs.core.kernel import Array, Compiled
from envs.core.seeds import LAST_SEED
from envs.core.settings import build, field_names
from envs.halite.config import Config, SoloConfig
from envs.halite.protocol import (
    LIMITS,
    Commands,
    Fleet,
    Numbers,
    Setup,
    Update,
    settings_from_constants,
)
from envs.halite.rules import inspiration, opening, orders
from envs.halite.state import (
    AFLOAT,
    FIRST_SHIP,
    FREE,
    SHIPYARD,
    SPAWN,
    STAY,
    State,
    new_state,
    with_slots,
)

_inspire = Compiled(inspiration.inspire)


class Client:
    """Rebuilds a state of `halite` from the engine's messages. `envs.core.wire.Client` has the methods.

    Args:
        config: The scenario's config. What the engine says about the game replaces its values.
        lines: The engine's lines, from which the set-up message is read.
    """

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
        self._state_config, shipyards = self._visible_game()
        self._state = new_state(self._state_config, 1, 1)
        opening.set_map(self._state, setup.halite, shipyards)
        self._slots: list[dict[int, int]] = [{} for _ in setup.shipyards]

    def hello(self, name: str) -> str:
        return f"{name}\n"

    def read(self, lines: Iterator[str]) -> Update:
        return Update.read(lines, self._setup)

    def idle(self, message: Update) -> str:
        return "\n"

    def rehearsal(self) -> Update:
        ships = [(owner, x, y, 0) for owner, (x, y) in enumerate(self._setup.shipyards)]
        return Update(1, [Fleet(self._rules.starting_bank, [ship]) for ship in ships])

    def show(self, message: Update, heard: bool) -> State | None:
        fleets = message.fleets
        used = [self._assign_slots(owner, fleet) for owner, fleet in enumerate(fleets)]
        dropoffs = sorted((*one, owner) for owner, fleet in enumerate(fleets) for one in fleet.dropoffs)
        needed = max(*used, math.ceil(max(len(dropoffs), len(message.cells)) / len(fleets)))
        self._state = state = with_slots(self._state, self._state_config, needed)
        status, cells = state.games[0], state.cells[0]

        for index, (x, y, halite) in enumerate(message.cells):
            cells["halite"][y, x], state.touched[0, index] = halite, (x, y)
        for index, (_, x, y, owner) in enumerate(dropoffs):
            cells["owner"][y, x], state.dropoffs[0, index] = owner, (x, y)
        cells["ships"], state.ships["status"], state.ships["cargo"] = 0, FREE, 0
        for owner, fleet in enumerate(fleets):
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
        _inspire(state, 0)
        return state

    def answer(self, slots: Array, actions: Array) -> str:
        actions = actions.copy()
        actions[orders.refused_rows(self._state, 0, self.player, slots, actions)] = STAY
        ids = self._state.ships["id"][0, self.player, slots - FIRST_SHIP]
        moving = (slots != SHIPYARD) & (actions != STAY)
        chosen = dict(zip(ids[moving].tolist(), actions[moving].tolist(), strict=True))
        return Commands(bool((actions == SPAWN).any()), chosen).text()

    def _visible_game(self) -> tuple[Config, Sequence[Numbers]]:
        """The config and the shipyards of the state that the agent is shown."""
        return self.config, self._setup.shipyards

    def _assign_slots(self, owner: int, fleet: Fleet) -> int:
        """Give new ships the slots that the rules would, and return the number of slots in use.

        The slots have to match, because bots break ties by slot.
        """
        before, ids = self._slots[owner], sorted(ship[0] for ship in fleet.ships)
        taken = set(before.values())
        free = (slot for slot in count() if slot not in taken)
        now = {ship: before[ship] if ship in before else next(free) for ship in ids}
        self._slots[owner] = now
        return max([-1, *taken, *now.values()]) + 1


class SoloClient(Client):
    """The client of `halite-solo`. It spawns a ship whenever it has none, and hides the other players."""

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

    def _visible_game(self) -> tuple[Config, Sequence[Numbers]]:
        return self.config.rules, [self._setup.shipyards[self._setup.player]]

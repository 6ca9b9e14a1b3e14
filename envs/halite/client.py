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
from envs.halite.config import Config, SoloConfig
from envs.halite.protocol import (
    LIMITS,
    Commands,
    Fleet,
    Setup,
    Update,
    settings_from_constants,
)
from envs.halite.rules import inspiration, orders
from envs.halite.state import (
    AFLOAT,
    FIRST_SHIP,
    FREE,
    NOBODY,
    SHIPYARD,
    SPAWN,
    STAY,
    State,
    new_state,
)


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
        actions[orders.refused_rows(self._state, 0, self.player, slots, actions)] = STAY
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

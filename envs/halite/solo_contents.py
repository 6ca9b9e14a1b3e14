"""The contents of a position of `halite-solo`. `envs.core.game.Contents` describes each function."""

from collections.abc import Collection, Mapping
from typing import Any

from envs.core.position.contents import number, table
from envs.halite import contents as fleet
from envs.halite.config import SoloConfig
from envs.halite.state import State


def read(state: State) -> dict[str, Any]:
    player, ship = state.players[0, 0], state.ships[0, 0, 0]
    return {
        "turn": int(state.games[0].turn),
        "halite": state.cells["halite"][0].copy(),
        "score": int(player.deposited),
        "shipyard": (int(player.x), int(player.y)),
        "ship": (int(ship.x), int(ship.y)),
        "cargo": int(ship.cargo),
    }


def write(config: SoloConfig, state: State, contents: Mapping[str, Any], given: Collection[str]) -> State:
    rules, place = config.rules, {"x": (0, config.width - 1), "y": (0, config.height - 1)}
    shipyard, ship = (table(name, [contents[name]], place, 1)[0] for name in ("shipyard", "ship"))
    score = number("score", contents["score"], 0, fleet.MAX_BANK // 2)
    as_fleet = {
        "turn": number("turn", contents["turn"], 1, rules.turn_limit - 1),
        "halite": contents["halite"],
        "banks": rules.starting_bank - rules.ship_cost + score,
        "shipyards": [shipyard],
        "dropoffs": [],
        "ships": [
            (
                0,
                *(ship if "ship" in given else shipyard),
                number("cargo", contents["cargo"], 0, rules.max_cargo),
            )
        ],
    }
    state.players["deposited"] = score
    return fleet.write(rules, state, as_fleet, given)

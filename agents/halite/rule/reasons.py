"""Explanations of the scripted fleet's decisions, as text and as overlays for the viewer."""

import numpy as np

from agents.halite.reasons import line
from agents.halite.rule import economy
from agents.halite.rule.scratch import MINE, RETURN, Scratch
from envs.core.agent import Explanation
from envs.core.kernel import Array, Record
from envs.core.rows import Rows
from envs.halite.features.right_of_way import Traffic
from envs.halite.state import CONSTRUCT, FIRST_SHIP, SHIPYARD, SPAWN, STAY, State


def of_fleet(sight: State, scratch: Scratch, params: Record, rows: Rows, actions: Array) -> list[Explanation]:
    """Explain one player's rows. The scratch arrays must be as that player's decision left them."""
    game, player = rows.game[0], rows.player[0]
    threats, nearby = scratch.summary.threats[game, player], scratch.summary.cells["block_halite"][game]
    fields = {"danger": np.where(threats, threats, np.nan), "halite nearby": nearby}
    explanations = []
    for slot, action in zip(rows.slot, actions, strict=True):
        if slot == SHIPYARD:
            text = _shipyard(sight, scratch.traffic, game, player, params, action)
            explanations.append(Explanation(text, fields=fields))
        elif action == CONSTRUCT:
            explanations.append(Explanation("Build a dropoff: this is the best site.", fields=fields))
        else:
            ship, aim = sight.ships[game, player, slot - FIRST_SHIP], scratch.aims[slot - FIRST_SHIP]
            course = scratch.traffic.courses[game, player, slot]
            appeals = np.full(rows.mask.shape[1], np.nan)
            cleared = [move for move in range(STAY + 1) if course.cleared >> move & 1]
            appeals[cleared] = aim.appeals[cleared]
            text, paths = _task(sight.rules[game], ship, course, aim)
            explanations.append(Explanation(text, appeals, "appeal", fields, paths))
    return explanations


def _task(rules: Record, ship: Record, course: Record, aim: Record) -> tuple[str, list[Array]]:
    if aim.task == MINE:
        return "Mine: this cell is worth the turn, or it cannot leave.", []
    way = course if aim.task == RETURN else aim
    x, y = (ship.x + way.dx) % rules.width, (ship.y + way.dy) % rules.height
    text = f"Bring {ship.cargo} home" if aim.task == RETURN else "Seek the best halite for the way"
    return f"{text}, at {x}, {y}.", line(ship, x, y)


def _shipyard(sight: State, traffic: Traffic, game: int, player: int, params: Record, action: int) -> str:
    if action == SPAWN:
        return "Spawn: enough halite is left in reach to pay for a ship."
    if not economy.wants_ship(sight, game, player, params):
        return "Wait: too little halite or time is left to pay for a ship."
    if economy.wants_dropoff(sight, game, player, traffic.fleets[game, player], params):
        return "Wait: it saves for a dropoff."
    if sight.players[game, player].bank < sight.rules[game].ship_cost:
        return "Wait: the bank cannot pay for a ship."
    return "Wait: a ship has the right of way to the shipyard."

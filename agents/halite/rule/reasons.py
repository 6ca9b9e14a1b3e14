"""Explanations of the scripted fleet's decisions, as text and as overlays for the viewer."""

import numpy as np

from agents.halite.reasons import line
from agents.halite.rule import economy
from agents.halite.rule.routing import SAFE
from agents.halite.rule.scratch import MINE, RETURN, SEEK, Scratch
from envs.core.agent import Explanation
from envs.core.grid import DX, DY
from envs.core.kernel import Array, Record
from envs.core.rows import Rows
from envs.halite.features.right_of_way import NOT_CLEARED, Traffic
from envs.halite.state import CONSTRUCT, FIRST_SHIP, SHIPYARD, SPAWN, STAY, State

_DANGER = "a rival ship can reach that cell"
_BARRED = {_DANGER: "in a rival's reach", NOT_CLEARED: "kept free for other own ships"}


def of_fleet(sight: State, scratch: Scratch, params: Record, rows: Rows, actions: Array) -> list[Explanation]:
    """Explain one player's rows. The scratch arrays must be as that player's decision left them."""
    game, player = rows.game[0], rows.player[0]
    threats, nearby = scratch.summary.threats[game, player], scratch.summary.cells["block_halite"][game]
    fields = {"danger": np.where(threats, threats, np.nan), "halite nearby": nearby}
    builds = economy.wants_dropoff(sight, game, player, scratch.traffic.fleets[game, player], params)
    no_dropoff = "another ship has the best site" if builds else "the fleet wants no dropoff now"
    explanations = []
    for slot, mask, action in zip(rows.slot, rows.mask, actions.tolist(), strict=True):
        if slot == SHIPYARD:
            text = _shipyard(sight, scratch.traffic, game, player, params, action)
            explanations.append(Explanation(text, fields=fields))
        elif action == CONSTRUCT:
            explanations.append(Explanation("Build a dropoff: this is the best site.", fields=fields))
        else:
            ship, aim = sight.ships[game, player, slot - FIRST_SHIP], scratch.aims[slot - FIRST_SHIP]
            course = scratch.traffic.courses[game, player, slot]
            appeals, cleared = np.full(len(mask), np.nan), _moves_in(course.cleared)
            appeals[cleared] = aim.appeals[cleared]
            obstacles = {
                move: _DANGER if move in cleared else NOT_CLEARED
                for move in range(STAY + 1)
                if mask[move] and not appeals[move] > SAFE
            }
            goal = _goal(sight.rules[game], ship, course, aim)
            text = _ship(ship, course, aim, goal, obstacles, mask[:STAY].any(), action)
            paths = [] if aim.task == MINE else line(ship, *goal)
            notes = obstacles | ({CONSTRUCT: no_dropoff} if mask[CONSTRUCT] else {})
            explanations.append(Explanation(text, appeals, "appeal", fields, paths, notes))
    return explanations


def _moves_in(targets: int) -> list[int]:
    return [move for move in range(STAY + 1) if targets >> move & 1]


def _goal(rules: Record, ship: Record, course: Record, aim: Record) -> tuple[int, int]:
    way = course if aim.task == RETURN else aim
    return (ship.x + way.dx) % rules.width, (ship.y + way.dy) % rules.height


def _wishes(course: Record, aim: Record) -> list[int]:
    """Return the moves that would serve a ship's task if nothing were in their way."""
    if aim.task == SEEK:
        return [move for move in range(STAY) if DX[move] * aim.dx + DY[move] * aim.dy > 0]
    return _moves_in(course.homeward) if aim.task == RETURN else [STAY]


def _ship(
    ship: Record,
    course: Record,
    aim: Record,
    goal: tuple[int, int],
    obstacles: dict[int, str],
    can_move: bool,
    action: int,
) -> str:
    """Name a ship's task if its action serves that, and otherwise what kept it from its task."""
    wishes, place = _wishes(course, aim), "{}, {}".format(*goal)
    if not can_move:
        return "Stay: it cannot pay for a move."
    if course.cleared == 1 << STAY:
        return "Stay: all cells beside it are kept free for other own ships."
    if action in wishes:
        texts = {
            MINE: "Mine: this cell is worth the turn.",
            SEEK: f"Seek the best halite for the way, at {place}.",
            RETURN: f"Bring {ship.cargo} home, at {place}.",
        }
        return texts[aim.task]
    if action != STAY and obstacles.get(STAY) == NOT_CLEARED:
        return "Give way: its cell is kept free for another own ship."
    if action != STAY and STAY in obstacles and action not in obstacles:
        return "Flee: a rival ship can reach its cell, and it has too much to lose."
    if wishes and all(move in obstacles for move in wishes):
        causes = " or ".join(dict.fromkeys(_BARRED[obstacles[move]] for move in wishes))
        return f"{'Wait' if action == STAY else 'Detour'}: the way to {place} is {causes}."
    if action == STAY:
        return "Wait: no halite in reach is worth a move."
    return "Move on: no open way leads to much better halite."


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

"""The view `tactics`: `compact`, followed by the control of cells, collisions' stakes and mining rates."""

from dataclasses import replace

import numpy as np

from envs.core import grid
from envs.core.grid import DX, DY
from envs.core.grid.layouts import grid_layout
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import around, signed
from envs.core.view import Layout, in_a_row, starts
from envs.halite.config import Config
from envs.halite.features import control, worth
from envs.halite.features.encoding import clip_byte, level, load_of
from envs.halite.rules import inspiration, orders
from envs.halite.state import AFLOAT, FIRST_SHIP, SHIPYARD, STAY, State
from envs.halite.views import compact
from envs.halite.views.compact import TARGETS, YES, Canvas

RADIUS = 6
"""The steps within which a unit looks for cells to mine, and for rival ships."""

_NAMES = {
    (TARGETS,): "own control, rival control, share, prize, gain, loss, appeal, rival's way, rate",
    (4,): "prey, hunter",
    (): "fleet rate, ship worth, fleet share",
}
"""The names of the parts that follow those of `compact`, in order and by their shape."""
_SHAPES = {name: shape for shape, listed in _NAMES.items() for name in listed.split(", ")}
_PARTS = {name: compact.SIZE + indices for name, indices in in_a_row(_SHAPES).items()}
(
    OWN_CONTROL, RIVAL_CONTROL, SHARE, PRIZE, GAIN, LOSS, APPEAL, RIVALS_WAY, RATE,
    PREY, HUNTER,
    FLEET_RATE, SHIP_WORTH, FLEET_SHARE,
) = starts(_PARTS)  # fmt: skip

_DX, _DY = np.array([*DX, 0]), np.array([*DY, 0])
_STOP, _STOP_YIELD = 3, 2.3  # a stop of three turns yields 2.3 times as much as its first turn
_FADING = 0.85 ** np.arange(RADIUS + 1)  # how much of a cell's inspiration is expected to last until then

new_canvas, refresh, refresh_for = compact.new_canvas, compact.refresh, compact.refresh_for


def layout(config: Config) -> Layout:
    base = compact.layout(config)
    assert base.symmetries is not None
    actions, compass = base.symmetries.actions, base.symmetries.compass
    extended = grid_layout({**base.parts, **_PARTS}, actions, compass, scale=base.scale)
    return replace(extended, advice=base.advice, advice_note=base.advice_note)


@rare_kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    compact.observe(sight, canvas, game, player, slot, out)
    out[compact.SIZE :] = 0
    _write_fleet(sight, game, player, out)
    if slot == SHIPYARD:
        return
    ship = sight.ships[game, player, slot - FIRST_SHIP]
    if ship.status == AFLOAT:
        _write_rates(sight, game, player, ship, out)
        _write_control(sight, game, player, ship, out)


@kernel
def _write_fleet(sight: State, game: int, player: int, out: Array) -> None:
    home, halite = sight.players[game, player], 0.0
    for slot in range(home.slots):
        ship = sight.ships[game, player, slot]
        factor = (ship.status == AFLOAT) * (1 + sight.rules[game].inspired_bonus * ship.inspired)
        halite += factor * sight.cells[game, ship.y, ship.x].halite
    out[FLEET_RATE] = level(int(halite / max(home.ships, 1)))
    out[SHIP_WORTH] = clip_byte(
        int(127 * worth.ship_worth(sight, game, player) / max(sight.rules[game].ship_cost, 1))
    )
    out[FLEET_SHARE] = clip_byte(
        128 + 384 * (2 * home.ships - sight.games[game].ships) // (sight.games[game].ships + 4)
    )


@kernel
def _write_rates(sight: State, game: int, player: int, ship: Record, out: Array) -> None:
    """Write the best halite a turn that a stop in each direction yields, counting the way there."""
    rules, cells = sight.rules[game], sight.cells[game]
    for dy in range(-RADIUS, RADIUS + 1):
        y = signed(around(ship.y + dy, rules.height))
        for dx in range(abs(dy) - RADIUS, RADIUS + 1 - abs(dy)):
            x, steps = signed(around(ship.x + dx, rules.width)), abs(dx) + abs(dy)
            cell, is_inspired = cells[y, x], inspiration.inspires(sight, game, player, x, y)
            halite = cell.halite * (1 + rules.inspired_bonus * is_inspired * _FADING[steps])
            if not steps:
                out[RATE + STAY] = level(int(halite))
                continue
            halite *= 1.0 if not cell.ships else 0.25 if cell.ship_owner == player else 0.6
            _raise_towards(out, RATE, dx, dy, level(int(halite * _STOP_YIELD / (_STOP + steps))))


@kernel
def _raise_towards(out: Array, at: int, dx: int, dy: int, value: int) -> None:
    """Raise to `value` the bytes of the one or two directions that lead to an offset."""
    for way in range(STAY):
        out[at + way] = max(out[at + way], value * (dx * DX[way] + dy * DY[way] > 0))


@kernel
def _write_control(sight: State, game: int, player: int, ship: Record, out: Array) -> None:
    rules = sight.rules[game]
    for target in range(TARGETS):
        x, y = _beside(rules, ship, target)
        friends, rivals = control.control(sight, game, player, x, y)
        friends = max(friends - control.control_of(rules, ship.cargo, target != STAY), 0.0)
        out[OWN_CONTROL + target] = clip_byte(int(48 * friends))
        out[RIVAL_CONTROL + target] = clip_byte(int(48 * rivals))
        share = control.wreck_share(sight, game, player, sight.cells[game, y, x], friends, rivals)
        out[SHARE + target] = int(255 * share)
        for owner in range(sight.players.shape[1] * (rivals > 0)):
            for slot in range(sight.players[game, owner].slots * (owner != player)):
                rival = sight.ships[game, owner, slot]
                steps = grid.distance(x, y, rival.x, rival.y, rules.width, rules.height)
                if rival.status != AFLOAT or steps > (RADIUS if target == STAY else 1):
                    continue
                others = max(rivals - control.control_of(rules, rival.cargo, steps), 0.0)
                share = control.wreck_share(sight, game, player, sight.cells[game, y, x], friends, others)
                stake = (share * (ship.cargo + rival.cargo) - ship.cargo) * 255 / rules.max_cargo
                if steps <= orders.can_move(sight, game, rival):
                    _write_stake(sight, game, owner, rival, x, y, stake, out[target:])
                if target == STAY:
                    dx, dy = grid.offset(x, rival.x, rules.width), grid.offset(y, rival.y, rules.height)
                    nearby = clip_byte(int(4 * abs(stake) / (steps + 2)))
                    _raise_towards(out, PREY if stake > 0 else HUNTER, dx, dy, nearby)


@kernel
def _write_stake(
    sight: State, game: int, owner: int, rival: Record, x: int, y: int, stake: float, out: Array
) -> None:
    """Write what a collision with a rival on (x, y) would bring, and what speaks for its being there."""
    rules, cells = sight.rules[game], sight.cells[game]
    out[PRIZE] = max(out[PRIZE], load_of(rules, rival.cargo))
    out[GAIN] = max(out[GAIN], clip_byte(int(2 * stake)))
    out[LOSS] = max(out[LOSS], clip_byte(int(-2 * stake)))
    best = chosen = 0.0
    for move in range(TARGETS):
        u, v = _beside(rules, rival, move)
        halite = cells[v, u].halite * (3.0 if move == STAY else 1.0)  # a move costs a turn, and fuel
        best, chosen = max(best, halite), halite if u == x and v == y else chosen
    room = min(5 * (1 - rival.cargo / rules.max_cargo), 1.0)
    appeal = (chosen / (best + 1)) ** 2 * room if orders.can_move(sight, game, rival) else 1.5
    out[APPEAL] = max(out[APPEAL], int(YES * appeal))
    if _steps_home(sight, game, owner, x, y) < _steps_home(sight, game, owner, rival.x, rival.y):
        out[RIVALS_WAY] = max(out[RIVALS_WAY], int(255 * (rival.cargo / rules.max_cargo) ** 2))


@kernel
def _beside(rules: Record, ship: Record, move: int) -> tuple[int, int]:
    return signed(around(ship.x + _DX[move], rules.width)), signed(around(ship.y + _DY[move], rules.height))


@rare_kernel
def _steps_home(sight: State, game: int, owner: int, x: int, y: int) -> int:
    rules, shipyard = sight.rules[game], sight.players[game, owner]
    steps = grid.distance(x, y, shipyard.x, shipyard.y, rules.width, rules.height)
    for index in range(sight.games[game].dropoffs):
        dropoff = sight.dropoffs[game, index]
        if sight.cells[game, dropoff.y, dropoff.x].owner == owner:
            steps = min(steps, grid.distance(x, y, dropoff.x, dropoff.y, rules.width, rules.height))
    return steps

"""Where an order takes an ant, and which orders are legal."""

from envs.ants import bits
from envs.ants.state import BOOKED, FOOD, STAY, STEP_X, STEP_Y, WATER, Sight, State
from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.indices import around, as_index


@kernel
def target(rules: Record, ant: Record, order: int) -> tuple[int, int]:
    """Return the x and y of the cell that an order leads to."""
    return around(ant.x + STEP_X[order], rules.cols), around(ant.y + STEP_Y[order], rules.rows)


@kernel
def is_open(sight: Sight | State, game: int, player: int, x: int, y: int) -> bool:
    """Return whether an ant may be ordered onto a cell. Water and food block a move, and ants do not."""
    layers = sight.layers[game, player]
    return not (bits.has(layers[WATER], x, y) | bits.has(layers[FOOD], x, y))


@kernel
def legal_orders(sight: Sight, game: int, player: int, slot: int, out: Array) -> None:
    """Write the action mask of one ant."""
    for order in range(STAY):
        x, y = target(sight.rules[game], sight.ants[game, player, slot], order)
        out[order] = is_open(sight, game, player, x, y)
    out[STAY] = True


@kernel
def give_order(state: State, game: int, player: int, slot: int, order: int) -> None:
    """Set an ant's order for the next turn. An order into water or food becomes `STAY`."""
    ant = state.ants[game, player, slot]
    x, y = target(state.rules[game], ant, as_index(order))
    if not is_open(state, game, player, x, y):
        order, (x, y) = STAY, target(state.rules[game], ant, STAY)
    ant.order = order
    bits.put(state.layers[game, player, BOOKED], x, y)

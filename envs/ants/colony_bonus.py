"""The training bonus `colony`, which also pays an ant for what only helps the others.

Under the engine's own bonuses, a new ant is a rival for food. In long runs ants therefore learn to stand on
their hill, where they stop all births.
"""

from envs.ants import engine
from envs.ants.state import NOBODY, STEP_X, STEP_Y, State
from envs.core.grid import distance, wrap
from envs.core.kernel import kernel

BLOCKING_PENALTY = 0.05
"""It is taken from an ant that ends a turn on an own hill while there is food in the hive."""
ADVANCE_BONUS = 0.003
"""It is paid for a step towards the nearest known enemy hill, and taken for a step away."""


@kernel
def bonus(state: State, game: int, player: int, slot: int) -> float:
    ant, size = state.ants[game, player, slot], state.rules[game]
    step, hill = state.events[game, player, slot].step, state.cells[game, ant.y, ant.x].hill
    is_home = hill != NOBODY and state.hills[game, hill].owner == player and not state.hills[game, hill].razed
    blocks = is_home and state.players[game, player].hive > 0
    x, y = wrap(ant.x - STEP_X[step], size.cols), wrap(ant.y - STEP_Y[step], size.rows)
    advance = _steps_to_raid(state, game, player, x, y) - _steps_to_raid(state, game, player, ant.x, ant.y)
    return engine.bonus(state, game, player, slot) + ADVANCE_BONUS * advance - BLOCKING_PENALTY * blocks


@kernel
def _steps_to_raid(state: State, game: int, player: int, x: int, y: int) -> int:
    """Water is ignored. If no enemy hill is known, all cells are equally far."""
    size = state.rules[game]
    steps = size.rows + size.cols
    for hill in state.known_hills[game, player, : state.colonies[game, player].hills]:
        if hill.standing and hill.owner:
            steps = min(steps, distance(x, y, hill.x, hill.y, size.cols, size.rows))
    return steps

"""The planes of `overview` for `halite-solo`, whose one unit is its ship."""

from envs.core.kernel import kernel
from envs.core.view import Layout
from envs.halite.config import SoloConfig
from envs.halite.state import State
from envs.halite.views import overview


def state_layout(config: SoloConfig) -> Layout:
    return overview.state_layout(config.rules)


board_layout = state_layout
draw_board = draw_state = overview.draw_state


@kernel
def cell(sight: State, game: int, player: int, slot: int) -> tuple[int, int]:
    ship = sight.ships[game, player, slot]
    return ship.y, ship.x

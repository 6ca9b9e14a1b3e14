"""The view `planes`: eight planes of the 31x31 cells around the ant, for convolutional networks."""

from envs.ants import bits, state
from envs.ants.config import Config
from envs.ants.features import flag_plane
from envs.ants.features.flag_plane import FLAG, FLAGGED_LAYERS, FlagPlanes
from envs.ants.state import STAY, Sight
from envs.core.grid import wrap
from envs.core.grid.layouts import planes_layout, turned_actions
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.kernel.indices import as_index, signed
from envs.core.view import Layout

HIDES_TIME = True

RADIUS = 15
SIDE = 2 * RADIUS + 1

NAMES = ("water", "food", "enemies", "friends", "own hills", "enemy hills", "booked", "age")
OWN_HILLS, ENEMY_HILLS, BOOKED, AGE = (plane * SIDE * SIDE for plane in range(FLAGGED_LAYERS, len(NAMES)))
_MARGIN = RADIUS + 1  # a crop reads one cell beyond its square


def layout(config: Config) -> Layout:
    return planes_layout(NAMES, SIDE, turned_actions(STAY + 1))


def new_canvas(config: Config, games: int) -> FlagPlanes:
    return flag_plane.new_flag_planes(config, games, _MARGIN)


refresh, refresh_for = flag_plane.refresh, flag_plane.refresh_for


@rare_kernel
def observe(sight: Sight, canvas: FlagPlanes, game: int, player: int, slot: int, out: Array) -> None:
    size, flags = sight.rules[game], canvas.flags[game, player]
    x, y = signed(sight.ants[game, player, slot].x), signed(sight.ants[game, player, slot].y)
    middle = (y + _MARGIN) * flags.shape[1] + x + _MARGIN
    for layer in range(FLAGGED_LAYERS):
        flag_plane.crop(flags, middle, layer, RADIUS, out, layer * SIDE * SIDE)
    out[OWN_HILLS:BOOKED] = 0
    for hill in sight.known_hills[game, player, : sight.colonies[game, player].hills]:
        for row in range(wrap(hill.y - y + RADIUS, size.rows), SIDE if hill.standing else 0, size.rows):
            for column in range(wrap(hill.x - x + RADIUS, size.cols), SIDE, size.cols):
                out[(ENEMY_HILLS if hill.owner else OWN_HILLS) + row * SIDE + column] = FLAG
    left = wrap(x - RADIUS, size.cols)
    for row in range(SIDE):
        _copy_row(sight, canvas, game, player, left, wrap(y + row - RADIUS, size.rows), out[row * SIDE :])


@kernel
def _copy_row(sight: Sight, canvas: FlagPlanes, game: int, player: int, x: int, y: int, out: Array) -> None:
    columns = sight.rules[game].cols
    for column in range(SIDE):
        out[BOOKED + column] = FLAG * bits.has(sight.layers[game, player, state.BOOKED], x, y)
        out[AGE + column] = canvas.ages[game, player, as_index(y * columns + x)]
        x = x + 1 if x + 1 < columns else 0

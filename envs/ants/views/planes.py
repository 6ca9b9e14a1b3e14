"""The view `planes`: eight planes of the 31x31 cells around the ant, for convolutional networks."""

from envs.ants import bits, state
from envs.ants.config import Config
from envs.ants.features import flag_plane
from envs.ants.features.flag_plane import FLAGGED_LAYERS, FlagPlanes
from envs.ants.state import Sight
from envs.ants.views import layouts
from envs.ants.views.layouts import FLAG
from envs.core.grid import wrap
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.kernel.indices import as_index, signed
from envs.core.view import Layout

HIDES_TIME = True

RADIUS = 15
SIDE = 2 * RADIUS + 1

PARTS: layouts.Shapes = dict.fromkeys(
    ("water", "food", "enemies", "friends", "own hills", "enemy hills", "booked", "age"), (SIDE, SIDE)
)
OWN_HILLS, ENEMY_HILLS, BOOKED, AGE = layouts.starts(PARTS)[FLAGGED_LAYERS:]

_MARGIN = RADIUS + 1  # a crop reads one cell beyond its square


def layout(config: Config) -> Layout:
    return layouts.layout(PARTS, [], (len(PARTS), SIDE, SIDE))


def new_canvas(config: Config, games: int) -> FlagPlanes:
    return flag_plane.new_flag_planes(config, games, _MARGIN)


refresh = flag_plane.refresh


@rare_kernel
def observe(sight: Sight, canvas: FlagPlanes, game: int, player: int, slot: int, out: Array) -> None:
    size, flags = sight.rules[game], canvas.flags[game, player]
    x, y = signed(sight.ants[game, player, slot].x), signed(sight.ants[game, player, slot].y)
    middle = (y + _MARGIN) * flags.shape[1] + x + _MARGIN
    for layer in range(FLAGGED_LAYERS):
        flag_plane.crop(flags, middle, layer, RADIUS, out, layer * SIDE * SIDE)
    out[OWN_HILLS:BOOKED] = 0
    for index in range(sight.colonies[game, player].hills):
        hill = sight.known_hills[game, player, index]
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

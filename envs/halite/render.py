"""Halite games as pictures and as text."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from envs.core.kernel import Array
from envs.halite.state import AFLOAT, NOBODY, State

_BOARD_PIXELS, _CAPTION_PIXELS = 512, 32
_SEA, _HALITE = np.array([12, 20, 40]), np.array([190, 232, 255])
_PLAYERS = ("#E69F00", "#CC79A7", "#009E73", "#F0E442")  # Okabe and Ito's colour-blind-safe set
_SHADES = " .:-=+*#%"
_RICH = 1000


def draw(state: State, game: int) -> Array:
    """Paint halite as brightness, structures as squares, and ships as discs that fill with cargo."""
    cells = state.cells[game]
    height, width = cells.shape
    size = max(4, _BOARD_PIXELS // max(width, height) // 2 * 2)  # video codecs need even sides
    richness = np.minimum(cells["halite"] / _RICH, 1)[..., None] ** 0.7
    board = Image.fromarray((_SEA + richness * (_HALITE - _SEA)).astype(np.uint8))
    image = Image.new("RGB", (width * size, height * size + _CAPTION_PIXELS), tuple(_SEA))
    image.paste(board.resize((width * size, height * size), Image.Resampling.NEAREST), (0, _CAPTION_PIXELS))
    pen = ImageDraw.Draw(image)

    def box(x: int, y: int) -> tuple[int, int, int, int]:
        left, top = x * size, y * size + _CAPTION_PIXELS
        return left, top, left + size - 1, top + size - 1

    for y, x in np.argwhere(cells["owner"] != NOBODY):
        pen.rectangle(box(x, y), outline=_PLAYERS[cells[y, x].owner % len(_PLAYERS)], width=max(1, size // 5))
    for owner, slot in np.argwhere(state.ships["status"][game] == AFLOAT):
        ship, colour = state.ships[game, owner, slot], _PLAYERS[owner % len(_PLAYERS)]
        pen.ellipse(box(ship.x, ship.y), fill="black", outline=colour, width=max(1, size // 8))
        if ship.cargo:
            angle = 360 * ship.cargo / state.rules[game].max_cargo
            pen.pieslice(box(ship.x, ship.y), -90, angle - 90, fill=colour)
    pen.text((8, 7), _caption(state, game), fill="white", font=ImageFont.load_default(16))
    return np.array(image)


def describe(state: State, game: int) -> str:
    """Two characters a cell: shades for halite, `[0` for player 0's structure, `@0` for its ship."""
    lines = [_caption(state, game)]
    for row in state.cells[game]:
        line = ""
        for cell in row:
            if cell.ships:
                line += f"@{cell.ship_owner:x}"
            elif cell.owner != NOBODY:
                line += f"[{cell.owner:x}"
            else:
                line += 2 * _SHADES[min(len(_SHADES) * cell.halite // _RICH, len(_SHADES) - 1)]
        lines.append(line)
    return "\n".join(lines) + "\n"


def _caption(state: State, game: int) -> str:
    """The turn, then cargo and deliveries of each player that has ships or has delivered."""
    players, cargo = state.players[game], state.ships["cargo"][game] * (state.ships["status"][game] == AFLOAT)
    active = np.flatnonzero(players["ships"] + players["deposited"])
    return (
        f"turn {state.games[game].turn}/{state.rules[game].turn_limit}"
        f"   cargo {' | '.join(str(cargo[owner].sum()) for owner in active)}"
        f"   delivered {' | '.join(str(players[owner].deposited) for owner in active)}"
    )

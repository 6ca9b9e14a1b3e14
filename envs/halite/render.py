"""Halite games as pictures and as text."""

from itertools import cycle

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from envs.core.kernel import Array
from envs.halite.state import AFLOAT, NOBODY, SUNK, State

_BOARD_PIXELS, _CAPTION_PIXELS = 512, 32
_SEA, _HALITE = np.array([12, 20, 40]), np.array([190, 232, 255])
_PLAYERS = ("#E69F00", "#CC79A7", "#009E73", "#F0E442")  # Okabe and Ito's colour-blind-safe set
_WRECK = "#FF4B33"
_SHADES = " .:-=+*#%"
_RICH = 1000


def draw(state: State, game: int) -> Array:
    """A game of one ship."""
    return _picture(state, game, [(_lone_caption(state, game), "white")])


def draw_fleets(state: State, game: int) -> Array:
    """A game of fleets, under each player's bank and number of ships."""
    captions = [(text, _colour(owner)) for owner, text in enumerate(_fleet_captions(state, game))]
    return _picture(state, game, [(_turn(state, game), "white"), *captions])


def describe(state: State, game: int) -> str:
    return _text(state, game, _lone_caption(state, game))


def describe_fleets(state: State, game: int) -> str:
    return _text(
        state, game, f"{_turn(state, game)}   bank (ships) {' | '.join(_fleet_captions(state, game))}"
    )


def _picture(state: State, game: int, captions: list[tuple[str, str]]) -> Array:
    """Paint halite as brightness, shipyards as squares, dropoffs as diamonds, and wrecks as crosses.

    A ship is a disc that fills with cargo, with a white centre while it is inspired.
    """
    cells = state.cells[game]
    height, width = cells.shape
    size = max(4, _BOARD_PIXELS // max(width, height) // 2 * 2)  # video codecs need even sides
    richness = np.minimum(cells["halite"] / _RICH, 1)[..., None] ** 0.7
    board = Image.fromarray((_SEA + richness * (_HALITE - _SEA)).astype(np.uint8))
    image = Image.new("RGB", (width * size, height * size + _CAPTION_PIXELS), tuple(_SEA))
    image.paste(board.resize((width * size, height * size), Image.Resampling.NEAREST), (0, _CAPTION_PIXELS))
    pen = ImageDraw.Draw(image)

    def box(x: int, y: int, margin: float = 0) -> tuple[float, float, float, float]:
        left, top = x * size, y * size + _CAPTION_PIXELS
        return left - margin, top - margin, left + size - 1 + margin, top + size - 1 + margin

    line = max(1, size // 8)
    for player, colour in zip(state.players[game], cycle(_PLAYERS)):
        pen.rectangle(box(player.x, player.y, size // 4), fill=tuple(_SEA), outline=colour, width=2 * line)
    for place in state.dropoffs[game, : state.games[game].dropoffs]:
        left, top, right, bottom = box(place.x, place.y, size // 2)
        x, y, colour = (left + right) / 2, (top + bottom) / 2, _colour(cells[place.y, place.x].owner)
        corners = [(x, top), (right, y), (x, bottom), (left, y)]
        pen.polygon(corners, fill=tuple(_SEA), outline=colour, width=line + 1)
    for owner, slot in np.argwhere(state.ships["status"][game] == AFLOAT):
        ship, colour = state.ships[game, owner, slot], _colour(owner)
        pen.ellipse(box(ship.x, ship.y), fill="black", outline=colour, width=line)
        if ship.cargo:
            angle = 360 * ship.cargo / state.rules[game].max_cargo
            pen.pieslice(box(ship.x, ship.y), -90, angle - 90, fill=colour)
        if ship.inspired:
            pen.ellipse(box(ship.x, ship.y, -3 * size // 8), fill="white")
    for ship in state.ships[game][state.ships["status"][game] == SUNK]:
        left, top, right, bottom = box(ship.x, ship.y)
        for ends in ((left, top, right, bottom), (left, bottom, right, top)):
            pen.line(ends, fill=_WRECK, width=line + 1)

    font, left = ImageFont.load_default(16 if len(captions) <= 3 else 13), 8.0
    for text, colour in captions:
        pen.text((left, _CAPTION_PIXELS // 2), text, fill=colour, font=font, anchor="lm")
        left += pen.textlength(f"{text}    ", font)
    return np.array(image)


def _text(state: State, game: int, caption: str) -> str:
    """Two characters a cell: shades for halite, `[0` for player 0's structure, `@0` for its ship."""
    lines = [caption]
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


def _colour(owner: int) -> str:
    return _PLAYERS[owner % len(_PLAYERS)]


def _turn(state: State, game: int) -> str:
    return f"turn {state.games[game].turn}/{state.rules[game].turn_limit}"


def _fleet_captions(state: State, game: int) -> list[str]:
    return ["out" if fleet.out else f"{fleet.bank:,} ({fleet.ships})" for fleet in state.players[game]]


def _lone_caption(state: State, game: int) -> str:
    """The turn, then cargo and deliveries of each player that has ships or has delivered."""
    players, cargo = state.players[game], state.ships["cargo"][game] * (state.ships["status"][game] == AFLOAT)
    active = np.flatnonzero(players["ships"] + players["deposited"])
    return (
        f"{_turn(state, game)}"
        f"   cargo {' | '.join(str(cargo[owner].sum()) for owner in active)}"
        f"   delivered {' | '.join(str(players[owner].deposited) for owner in active)}"
    )

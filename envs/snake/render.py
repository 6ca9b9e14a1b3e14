"""Snake Master games as scenes and as text."""

import numpy as np

from envs.core import shapes
from envs.core.scene import Kind, Marks, Scene, Tiles
from envs.snake.state import ALIVE, BODY, EMPTY, FOOD, HEAD, WALL, State, as_grid, body, place_of

SYMBOLS = {EMPTY: ".", FOOD: "*", WALL: "#", BODY: "o", HEAD: "@"}

_TILES = Tiles({"ground": "#141C2B", "wall": "#434E63"})
_FOOD = Kind("food", shapes.DOT, "#8BD450")
_BODY = Kind("body", shapes.BODY, listed=False)
_HEAD = Kind("snake", shapes.HEAD, measure="length")


def scene(state: State, game: int) -> Scene:
    """Describe the drawing of one game, for frames and the viewer."""
    rules = state.rules[game]
    marks, snakes = as_grid(rules, state.board[game]), state.snakes[game]
    in_use = np.arange(snakes.shape[1]) < state.players["slots"][game, :, None]
    owners, slots = np.nonzero(in_use & (snakes["status"] == ALIVE))
    living = snakes[owners, slots]
    bodies = [body(state, game, snake) for snake in living]
    x, y = place_of(rules, np.concatenate([living["cell"][:0], *bodies]))

    # Each segment but a head is linked to the one before it.
    lengths = living["length"]
    heads = lengths.cumsum() - lengths
    links = np.delete(np.arange(len(x)), heads)
    dx, dy, necks = np.roll(x, 1) - x, np.roll(y, 1) - y, heads + (lengths > 1)
    heading_x, heading_y = (np.where(lengths > 1, way[necks], 0) for way in (dx, dy))
    units = owners.repeat(lengths - 1), slots.repeat(lengths - 1)
    food_y, food_x = np.nonzero(marks == FOOD)
    return Scene(
        int(rules.width),
        int(rules.height),
        [
            Marks(_FOOD, food_x, food_y, size=0.5),
            Marks(_BODY, x[links], y[links], *units, size=0.6, dx=dx[links], dy=dy[links]),
            Marks(_HEAD, x[heads], y[heads], owners, slots, 0.95, lengths, heading_x, heading_y),
        ],
        _caption(state, game),
        [f"score {player.score}, snakes {player.alive}" for player in state.players[game]],
        ground=(marks == WALL).astype(np.uint8),
        palette=_TILES,
    )


def describe(state: State, game: int) -> str:
    """Write one game as text: a line with the tick and the scores, and then the board."""
    standings = " | ".join(f"{player.score} ({player.alive})" for player in state.players[game])
    caption = f"{_caption(state, game)}   score (snakes) {standings}"
    return "\n".join([caption, *board_lines(state, game), ""])


def board_lines(state: State, game: int) -> list[str]:
    """Write the board in `SYMBOLS`, with one string for each row."""
    marks = as_grid(state.rules[game], state.board[game])
    return ["".join(SYMBOLS[mark] for mark in row) for row in marks.tolist()]


def _caption(state: State, game: int) -> str:
    limit = state.rules[game].turns  # a server's replay has none
    return f"tick {state.games[game].tick}" + f"/{limit}" * bool(limit)

"""Vindinium games as pictures and as text."""

import numpy as np

from envs.core.scene import Kind, Marks, Scene, Tiles
from envs.core.shapes import DARK, LIGHT, RING, Circle, Gauge, Number, Polygon, box
from envs.vindinium import boards
from envs.vindinium.boards import HEROES, MINE, OWNED, TAVERN, WALL
from envs.vindinium.rules.turn import MAX_LIFE
from envs.vindinium.state import State, board_of, places

_PINE = Polygon(((0, -1), (0.55, -0.1), (0.3, -0.1), (0.8, 0.7), (-0.8, 0.7), (-0.3, -0.1), (-0.55, -0.1)))
_HANDLE = Circle(0.5, x=0.45, y=0.2), Circle(0.27, DARK, 0.45, 0.2)
_FOAM = tuple(Circle(0.32, LIGHT, x, -0.55) for x in (-0.55, -0.17, 0.21))
_HILL = Polygon(((-1, 0.8), (-0.25, -0.9), (0.15, -0.15), (0.4, -0.5), (1, 0.8)))
_SHAFT = Circle(0.28, DARK, y=0.4), box(-0.28, 0.4, 0.28, 0.8, DARK)

_GROUND = Tiles({"air": "#2B3342", "wall": "#101B1E"})
_TREE = Kind("tree", (_PINE,), "#21413C", listed=False)
_SPAWN = Kind("spawn", RING)
_TAVERN = Kind("tavern", (*_HANDLE, box(-0.75, -0.5, 0.42, 0.9), *_FOAM), "#F0E442")
_MINE = Kind("mine", (_HILL, *_SHAFT))
_HERO = Kind(
    "hero",
    (Circle(1.1, DARK), Gauge(1, LIGHT), Circle(0.84, DARK), Circle(0.78), Number(0.85)),
    measure="life",
)


def scene(state: State, game: int) -> Scene:
    """Describe the drawing of one game."""
    (tiles, standing), heroes, owners = board_of(state, game), state.heroes[game], np.arange(HEROES)
    (tavern_y, tavern_x), (mine_y, mine_x) = np.nonzero(tiles == TAVERN), np.nonzero(tiles >= MINE)
    (x, y), (spawn_x, spawn_y) = np.transpose(standing), np.transpose(places(state, game, heroes["spawn"]))
    ground = (tiles == WALL).astype(np.uint8)
    tree_y, tree_x = np.nonzero(ground)
    marks = [
        Marks(_TREE, tree_x, tree_y, size=0.85),
        Marks(_SPAWN, spawn_x, spawn_y, owners, size=0.4),
        Marks(_TAVERN, tavern_x, tavern_y, size=0.8),
        Marks(_MINE, mine_x, mine_y, tiles[mine_y, mine_x].astype(int) - OWNED, size=0.9),
        Marks(_HERO, x, y, owners, 0, size=1.1, value=heroes["life"].copy(), full=MAX_LIFE),
    ]
    caption, players = _caption(state, game), _statuses(state, game)
    return Scene(len(tiles), len(tiles), marks, caption, players, ground, _GROUND)


def describe(state: State, game: int) -> str:
    """Write one game as text: a caption, and then the board in the form of a map file."""
    caption = f"{_caption(state, game)}   {' | '.join(_statuses(state, game))}"
    return f"{caption}\n{boards.to_text(board_of(state, game))}"


def _caption(state: State, game: int) -> str:
    return f"move {state.games[game].turn}/{state.games[game].limit}"


def _statuses(state: State, game: int) -> list[str]:
    return [
        f"{hero.gold:,} gold +{hero.mines}, {'crashed' if hero.crashed else f'{hero.life} life'}"
        for hero in state.heroes[game]
    ]

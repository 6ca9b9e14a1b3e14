"""Vindinium games as pictures and as text."""

import numpy as np

from envs.core.scene import Kind, Marks, Scene, Tiles
from envs.core.shapes import DIAMOND, FRAME, GAUGE, RING
from envs.vindinium import boards
from envs.vindinium.boards import HEROES, MINE, OWNED, TAVERN, WALL
from envs.vindinium.rules import MAX_LIFE
from envs.vindinium.state import State, board_of, places

_GROUND = Tiles({"air": "#1B2433", "wall": "#46566B"})
_SPAWN = Kind("spawn", RING)
_TAVERN = Kind("tavern", FRAME, "#F0E442")
_MINE = Kind("mine", DIAMOND)
_HERO = Kind("hero", GAUGE, measure="life")


def scene(state: State, game: int) -> Scene:
    (tiles, standing), heroes, owners = board_of(state, game), state.heroes[game], np.arange(HEROES)
    (tavern_y, tavern_x), (mine_y, mine_x) = np.nonzero(tiles == TAVERN), np.nonzero(tiles >= MINE)
    (x, y), (spawn_x, spawn_y) = np.transpose(standing), np.transpose(places(state, game, heroes["spawn"]))
    marks = [
        Marks(_SPAWN, spawn_x, spawn_y, owners, size=0.4),
        Marks(_TAVERN, tavern_x, tavern_y, size=0.8),
        Marks(_MINE, mine_x, mine_y, tiles[mine_y, mine_x].astype(int) - OWNED, size=0.9),
        Marks(_HERO, x, y, owners, 0, size=0.9, value=heroes["life"].copy(), full=MAX_LIFE),
    ]
    ground = (tiles == WALL).astype(np.uint8)
    return Scene(len(tiles), len(tiles), marks, _turn(state, game), _heroes(state, game), ground, _GROUND)


def describe(state: State, game: int) -> str:
    """A caption, and the board as a map file."""
    return (
        f"{_turn(state, game)}   {' | '.join(_heroes(state, game))}\n{boards.to_text(board_of(state, game))}"
    )


def _turn(state: State, game: int) -> str:
    return f"move {state.games[game].turn}/{state.games[game].limit}"


def _heroes(state: State, game: int) -> list[str]:
    return [
        f"{hero.gold:,} gold +{hero.mines}, {'crashed' if hero.crashed else f'{hero.life} life'}"
        for hero in state.heroes[game]
    ]

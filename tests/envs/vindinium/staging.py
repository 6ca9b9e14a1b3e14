"""Positions from tiny maps."""

import numpy as np

import envs
from envs.core.observer import Observer
from envs.vindinium import boards
from envs.vindinium.referee import Referee
from envs.vindinium.state import cell_at, places, tiles_of


def staged(*rows, spawns=(), **columns):
    """Hero 1 is to move. `columns` set the heroes' fields, and `spawns` are (hero, x, y)."""
    referee = Referee.from_board(boards.parse("\n".join(rows)), 1200)
    for name, values in columns.items():
        referee.state.heroes[name][0] = values
    for hero, x, y in spawns:
        referee.state.heroes[0, hero].spawn = cell_at(referee.state.games[0].stride, x, y)
    return referee


def column(referee, name):
    values = referee.state.heroes[name][0]
    return places(referee.state, 0, values) if name in ("cell", "spawn") else values.tolist()


def rows_of(referee, view="compact", observe=True):
    scenario = envs.scenario("vindinium", view=view)
    return Observer(scenario, config=referee.config, observe=observe).rows(referee.state)


def steps_from(state, game, x, y):
    """Walking distances by y and x, into any tile, by plain relaxation."""
    air = tiles_of(state, game) == boards.AIR
    steps = np.full(air.shape, np.inf)
    steps[y, x], air[y, x] = 0, True
    while True:
        wide = np.pad(np.where(air, steps, np.inf), 1, constant_values=np.inf)
        offered = 1 + np.min([wide[:-2, 1:-1], wide[2:, 1:-1], wide[1:-1, :-2], wide[1:-1, 2:]], axis=0)
        if (steps <= offered).all():
            return steps
        steps = np.minimum(steps, offered)

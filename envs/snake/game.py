"""The `Game` record of `snake`, which the registry points to."""

from envs.core import defaults
from envs.core.game import Game
from envs.core.keyboard import ARROWS, Keyboard
from envs.core.recording import ReplayFormat
from envs.snake import contents, engine, render, replay, split_cost
from envs.snake.config import Config
from envs.snake.state import NO_COMMAND
from envs.snake.views import compact, grid, overview, paths, planes

GAME = Game(
    config=Config,
    engine=engine,
    views={"compact": compact, "paths": paths, "planes": planes, "grid": grid},
    actions=("left", "right", "up", "down", "split"),
    idle=NO_COMMAND,
    scene=render.scene,
    describe=render.describe,
    agents="agents.snake:AGENTS",
    large={"width": 80, "height": 60, "walls": 300, "balance": 1000, "snakes": 20},
    overview=overview.overview,
    boards=overview,
    contents=contents,
    bonuses={"split_cost": split_cost},
    units=defaults.units_in("snakes"),
    pace=8,
    keyboard=Keyboard(
        {way: way for way in ARROWS} | {"space": "split"}, "Arrow keys steer, Space splits", waits=False
    ),
    ranks_by_score=True,
    score_unit=5.0,
    replays=ReplayFormat(replay.SUFFIX, replay.read),
    server="envs.snake.host:Server",
    client="envs.snake.client:play_games",
)

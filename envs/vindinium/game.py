"""The `Game` record of Vindinium, which the registry points to."""

from envs.core import defaults
from envs.core.game import Game
from envs.core.keyboard import COMPASS
from envs.core.recording import Export, ReplayFormat
from envs.vindinium import contents, engine, export, render, replay
from envs.vindinium.config import ARENA_SIZES, Config
from envs.vindinium.views import board, compact, graph, grid, overview, planes

GAME = Game(
    config=Config,
    engine=engine,
    views={"compact": compact, "planes": planes, "board": board, "graph": graph, "grid": grid},
    actions=("north", "south", "east", "west", "stay"),
    scene=render.scene,
    describe=render.describe,
    agents="agents.vindinium:AGENTS",
    overview=overview.overview,
    boards=overview,
    contents=contents,
    units=defaults.units_in("heroes"),
    pace=20,
    keyboard=COMPASS,
    one_unit_each=True,
    in_rounds={"rounds": True},
    ranks_by_score=True,
    score_unit=300.0,
    map_measure=("mines on the board", lambda state: state.games["mines"]),
    map_kinds={
        f"{size}x{size}": {"size": size, "map": None} for size in range(ARENA_SIZES[0], ARENA_SIZES[1] + 1, 6)
    },
    large={"size": ARENA_SIZES[1]},
    replays=ReplayFormat(replay.SUFFIX, replay.read),
    export=Export(replay.SUFFIX, export.write),
    server="envs.vindinium.host:Server",
    client="envs.vindinium.client:play_games",
)

"""The `Game` record of `ants`, which the registry points to."""

from envs.ants import client, colony_bonus, contents, engine, export, host, render, replay
from envs.ants.config import Config
from envs.ants.rules.ending import RAZING_GAIN
from envs.ants.state import GENERATORS, MIXED, STAY
from envs.ants.views import compact, fields, grid, overview, planes
from envs.core import defaults
from envs.core.game import Game
from envs.core.keyboard import COMPASS
from envs.core.recording import Export, ReplayFormat
from envs.core.wire import Wire

GAME = Game(
    config=Config,
    engine=engine,
    views={"compact": compact, "fields": fields, "grid": grid, "planes": planes},
    actions=("north", "south", "east", "west", "stay"),
    idle=STAY,
    scene=render.scene,
    describe=render.describe,
    agents="agents.ants:AGENTS",
    overview=overview.overview,
    bonuses={"colony": colony_bonus},
    boards=overview,
    contents=contents,
    units=defaults.units_in("ants"),
    ranks_by_score=True,
    score_unit=RAZING_GAIN,
    map_measure=("water, % of the map", overview.water_shares),
    map_kinds={kind: {"maps": kind, "map": None} for kind in GENERATORS[:MIXED]},
    large={"size": "contest", "players": 10},
    keyboard=COMPASS,
    replays=ReplayFormat(replay.SUFFIX, replay.read),
    export=Export(replay.SUFFIX, export.write),
    wire=Wire(host.Host, client.Client),
)

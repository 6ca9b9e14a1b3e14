"""The records that tell the rest of the project about Halite: `GAME` for fleets, `SOLO_GAME` for one ship."""

from envs.core import defaults
from envs.core.game import Game
from envs.core.keyboard import COMPASS
from envs.core.recording import Export, ReplayFormat
from envs.core.wire import Wire
from envs.halite import (
    client,
    combat_bonus,
    contents,
    engine,
    export,
    host,
    render,
    replay,
    solo_contents,
    solo_engine,
)
from envs.halite.config import FleetConfig, SoloConfig
from envs.halite.features import units
from envs.halite.rules import maps
from envs.halite.state import STAY
from envs.halite.views import (
    compact,
    grid,
    overview,
    planes,
    solo_compact,
    solo_grid,
    solo_overview,
    solo_planes,
    tactics,
)

GAME = Game(
    config=FleetConfig,
    engine=engine,
    views={"compact": compact, "tactics": tactics, "grid": grid, "planes": planes},
    actions=("north", "south", "east", "west", "stay", "construct", "spawn"),
    idle=STAY,
    scene=render.scene,
    describe=render.describe,
    agents="agents.halite:FLEET",
    overview=overview.overview,
    bonuses={"combat": combat_bonus},
    boards=overview,
    contents=contents,
    units=units.of_rows,
    score_unit=1000.0,
    map_measure=("mean halite per cell", maps.mean_halite),
    large={"size": 64, "players": 4},
    map_kinds={f"{n}x{n}": {"size": n, "width": n, "height": n} for n in maps.CONTEST_SIDES},
    replays=ReplayFormat(".hlt", replay.read),
    export=Export(".hlt", export.write),
    wire=Wire(host.Host, client.Client),
)

SOLO_GAME = Game(
    config=SoloConfig,
    engine=solo_engine,
    views={"compact": solo_compact, "grid": solo_grid, "planes": solo_planes},
    actions=("north", "south", "east", "west", "stay"),
    scene=render.solo_scene,
    describe=render.solo_describe,
    agents="agents.halite:SOLO",
    overview=overview.overview,
    boards=solo_overview,
    contents=solo_contents,
    units=defaults.units_in("ships"),
    lone_unit=True,
    keyboard=COMPASS,
    score_unit=GAME.score_unit,
    map_measure=GAME.map_measure,
    replays=GAME.replays,
    export=Export(".hlt", export.write_solo),
    wire=Wire(host.SoloHost, client.SoloClient),
)

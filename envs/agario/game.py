"""The `Game` record of Agario, which the registry points to."""

from envs.agario import contents, engine, orders, render, replay
from envs.agario.client import Client
from envs.agario.config import Config
from envs.agario.features import units
from envs.agario.host import Host
from envs.agario.views import compact, entities, grid, overview, planes
from envs.core.game import Game
from envs.core.keyboard import Keyboard
from envs.core.recording import ReplayFormat
from envs.core.wire import Wire

_HEADINGS = {"right": "east", "down+right": "SE", "down": "south", "down+left": "SW"}
_HEADINGS |= {"left": "west", "up+left": "NW", "up": "north", "up+right": "NE"}
_KEYBOARD = Keyboard(
    {
        arrows + key: command + heading
        for arrows, heading in _HEADINGS.items()
        for key, command in {"": "", "+space": "split ", "+w": "eject "}.items()
    },
    "Arrow keys steer, Space splits, W ejects",
    waits=False,
)

GAME = Game(
    config=Config,
    engine=engine,
    views={"compact": compact, "planes": planes, "entities": entities, "grid": grid},
    actions=orders.ACTIONS,
    controls=orders.CONTROLS,
    one_mortal_unit_each=True,
    scene=render.scene,
    describe=render.describe,
    agents="agents.agario:AGENTS",
    overview=overview.overview,
    boards=overview,
    contents=contents,
    units=units.of_rows,
    replays=ReplayFormat(".log", replay.read),
    wire=Wire(Host, Client, needs={"repeat": 1}),
    keyboard=_KEYBOARD,
    keyframes=50,
    ranks_by_score=True,
    score_unit=10.0,
    large={"ticks": 25_000, "repeat": 1},
    map_measure=("speed factor", lambda state: state.rules["speed_factor"].copy()),
)

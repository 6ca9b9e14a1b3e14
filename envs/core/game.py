"""The game contract: all that the core, the adapters, the trainers and the reports know of a game."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, Protocol, TypeAlias

from envs.core.kernel import Array
from envs.core.keyboard import Keyboard
from envs.core.recording import Export, ReplayFormat
from envs.core.rows import Rows
from envs.core.scene import Scene
from envs.core.view import Layout
from envs.core.wire import Wire

State: TypeAlias = Any  # a NamedTuple of arrays, each with a leading game axis
Sight: TypeAlias = Any  # the arrays of a State that hold what players may know
Canvas: TypeAlias = Any  # a view's own NamedTuple of arrays

NO_UNIT = -1


class Engine(Hashable, Protocol):
    """A module with a game's rules. All but the first three functions are kernels.

    A unit lives in a slot of its player. The slot of a unit that ends keeps its last gain and
    position until the next `play`, and a new unit may take it only in that `play` or a later one.
    An engine whose number of seats never varies may state it as `SEATS`, which compiles to faster code.
    One whose sight does not tell the time left says `HIDES_TIME = True`, which holds for all its views.
    `first_slot`, `steer`, `bonus` and `is_time_up` may be left out.
    """

    def seats(self, config: Any) -> int:
        """The number of players that agents control."""

    def new_state(self, config: Any, games: int, slots: int) -> State:
        """Allocate games with room for `slots` units a player. More slots only lengthen axes."""

    def sight(self, state: State) -> Sight:
        """Select what views and agents may read."""

    def reset(self, state: State, game: int, seed: int) -> None:
        """Start a game. It depends on the config and the seed alone."""

    def slots_needed(self, state: State, game: int) -> int:
        """Enough slots a player for the next `play`, or in a new state for `reset`."""

    def first_slot(self, state: State, game: int, player: int) -> int:
        """The first slot that holds a unit, or held one before the last `play`; or any earlier one."""

    def slots_used(self, state: State, game: int, player: int) -> int:
        """One more than the last slot that holds a unit, or held one before the last `play`."""

    def unit_id(self, state: State, game: int, player: int, slot: int) -> int:
        """The living unit's id, never reused in a game, or `NO_UNIT`."""

    def must_act(self, state: State, game: int, player: int, slot: int) -> bool:
        """Whether this living unit decides now."""

    def mask(self, sight: Sight, game: int, player: int, slot: int, out: Array) -> None:
        """Write which actions are legal; at least one always is."""

    def order(self, state: State, game: int, player: int, slot: int, action: int) -> None:
        """Take a unit's action for the next `play`. A masked action does nothing.

        In a game with a `wire` it may be `NO_ANSWER`.
        """

    def steer(self, state: State, game: int, player: int, slot: int, control: Array) -> None:
        """Like `order` for a continuous action: a float64 from -1 to 1 for each of `Game.controls`."""

    def play(self, state: State, game: int) -> None:
        """Carry out the orders."""

    def gain(self, state: State, game: int, player: int, slot: int) -> float:
        """The score that a unit earned in the last `play`."""

    def bonus(self, state: State, game: int, player: int, slot: int) -> float:
        """What a unit did in the last `play` that is worth a reward in training but is no score."""

    def potential(self, state: State, game: int, player: int, slot: int) -> float:
        """The score that a unit is about to earn, for shaping."""

    def player_potential(self, state: State, game: int, player: int) -> float:
        """The score that a player is about to earn. A game with a `lone_unit` needs none."""

    def is_over(self, state: State, game: int) -> bool: ...

    def is_time_up(self, state: State, game: int) -> bool:
        """Whether the turn limit has ended the game. A view that hides the time needs it."""

    def turns(self, state: State, game: int) -> int: ...

    def score(self, state: State, game: int, player: int) -> int: ...

    def rank(self, state: State, game: int, player: int) -> int:
        """1 is first. Tied players share the better rank."""


class View(Hashable, Protocol):
    """A module that turns sights into observations. `refresh` and `observe` are kernels.

    One that does not show the time left says `HIDES_TIME = True`. The game's turn limit then truncates.
    """

    def layout(self, config: Any) -> Layout: ...

    def new_canvas(self, config: Any, games: int) -> Canvas:
        """Allocate what the view prepares once a turn for all units."""

    def refresh(self, sight: Sight, canvas: Canvas, game: int, new_game: bool) -> None:
        """Bring the canvas up to date, after each `reset` and each `play`."""

    def observe(self, sight: Sight, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
        """Write a unit's whole observation into the flat array `out`."""


@dataclass(frozen=True, kw_only=True)
class GameRules:
    """How a game is played: all that a batch needs."""

    config: type
    """A frozen dataclass of the game's settings. Its defaults are the scenario's."""
    engine: ModuleType
    """The module that fulfils the `Engine` protocol."""
    views: dict[str, ModuleType]
    """The modules that fulfil the `View` protocol, by name. One must be called "compact"."""
    actions: tuple[str, ...]
    """The names of the numbered actions."""
    controls: tuple[str, ...] = ()
    """The names of the numbers in a continuous action, if the engine has `steer`."""
    bonuses: dict[str, ModuleType] = field(default_factory=dict)
    """Modules whose `bonus` kernel can replace the engine's, by name."""
    units: Callable[[Sight, Rows], Array] | None = None
    """Copies the record of each row's unit from a sight. `envs.core.defaults.units_in` fits most games."""
    lone_unit: bool = False
    """Whether there is one player, whose one unit decides at every step until the game ends."""
    one_unit_each: bool = False
    """Whether each player has one unit for the whole game, in slot 0 and with the player's seat as its id."""
    in_rounds: Mapping[str, Any] = field(default_factory=dict)
    """For a turn-based game, the settings that make one step a full round, as the Parallel API needs."""


@dataclass(frozen=True, kw_only=True)
class GameDisplay:
    """How a game is shown, replayed and played by a person."""

    scene: Callable[[State, int], Scene]
    """Takes a state and a game's index, and describes the picture of that game."""
    describe: Callable[[State, int], str]
    """Takes a state and a game's index, and writes that game as text."""
    pace: int = 15
    """How many steps a second the viewer shows, and a person plays in real time."""
    keyboard: Keyboard | None = None
    """The keys with which a person plays, if a person can."""
    keyframes: int = 0
    """For a game whose floats vary between machines, how many steps lie between a replay's copies of them."""


@dataclass(frozen=True, kw_only=True)
class GameExperiments:
    """What training, evaluation and benchmarks need to know of a game."""

    agents: str
    """The "module:attribute" of the scenario's built-in agents."""
    overview: Callable[[State, int], Array]
    """Gives a whole game to a centralised critic: float32 from 0 up, in a shape that the config fixes."""
    score_unit: float = 1.0
    """The size of a typical large gain. Trainers divide rewards by it."""
    map_measure: tuple[str, Callable[[State], Array]] | None = None
    """A name, and a function that gives one number for each game's map. Reports plot scores against it."""
    map_kinds: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The settings that choose each kind of map, by name. A league plays all kinds unless one is set."""
    large: Mapping[str, Any] = field(default_factory=dict)
    """The settings of the contest's largest kind of game, for benchmarks."""


@dataclass(frozen=True, kw_only=True)
class GameContest:
    """How a game works with the bots, servers and replay files of the original contest."""

    replays: ReplayFormat | None = None
    """How to read the games that the contest's own engine recorded."""
    export: Export | None = None
    """How to write a game for the contest's own viewer."""
    wire: Wire | None = None
    """The contest's protocol on standard input and output."""
    server: str | None = None
    """For a contest that was played over HTTP, the "module:attribute" of its `envs.core.hosting.Service`."""
    client: str | None = None
    """For such a contest, the "module:attribute" of its `envs.core.hosting.Client`."""


@dataclass(frozen=True, kw_only=True)
class Game(GameContest, GameExperiments, GameDisplay, GameRules):
    """What a line of the registry points to. It takes the fields of its four parts as keywords."""

"""The game contract: all that the core, the adapters, the trainers and the reports know of a game."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, Protocol, TypeAlias

from envs.core.grid.drawing import Drawing
from envs.core.kernel import Array
from envs.core.keyboard import Keyboard
from envs.core.recording import Export, ReplayFormat
from envs.core.rng import Key
from envs.core.rows import Rows
from envs.core.scene import Scene
from envs.core.view import Layout
from envs.core.wire import Wire

State: TypeAlias = Any  # a NamedTuple of arrays, each with a leading game axis
Sight: TypeAlias = Any  # the arrays of a State that hold what players may know
Canvas: TypeAlias = Any  # a view's own NamedTuple of arrays

NO_UNIT = -1


class Engine(Hashable, Protocol):
    """A module with a game's rules. All functions except `seats`, `new_state` and `sight` are kernels.

    The functions share these arguments: `state` is the NamedTuple of arrays that `new_state` returned, `game`
    is an index into their first axis, `player` is a seat, and `slot` is the index of a unit among its
    player's.

    When a unit ends, its slot keeps its last gain and position until the next `play`. A new unit may take the
    slot only in that `play` or a later one.

    `first_slot`, `steer`, `bonus`, `is_time_up`, `determinize`, `copy_game` and the pair `own_gain` and
    `own_potential` are optional. An engine whose number of seats never varies may state it as `SEATS`, which
    compiles to faster code. An engine whose sight does not show the time left sets `HIDES_TIME = True`, which
    then holds for all its views.
    """

    def seats(self, config: Any) -> int:
        """Return the number of players that agents control."""

    def new_state(self, config: Any, games: int, slots: int) -> State:
        """Allocate games with room for `slots` units for each player. More slots may only lengthen axes."""

    def sight(self, state: State) -> Sight:
        """Return a NamedTuple of those arrays of the state that views and agents may read."""

    def reset(self, state: State, game: int, seed: int) -> None:
        """Start a game. The start must depend only on the config and the seed."""

    def slots_needed(self, state: State, game: int) -> int:
        """Return how many slots each player needs for the next `play`, or in a new state for `reset`."""

    def first_slot(self, state: State, game: int, player: int) -> int:
        """Return a slot before which there is no unit, and was none before the last `play`."""

    def slots_used(self, state: State, game: int, player: int) -> int:
        """Return one more than the last slot that holds a unit, or held one before the last `play`."""

    def unit_id(self, state: State, game: int, player: int, slot: int) -> int:
        """Return the id of the living unit in this slot, or `NO_UNIT`. Ids are never reused in a game."""

    def must_act(self, state: State, game: int, player: int, slot: int) -> bool:
        """Return whether this living unit decides now."""

    def mask(self, sight: Sight, game: int, player: int, slot: int, out: Array) -> None:
        """Write which actions are legal into `out`: bool, shape `(actions,)`. At least one must be."""

    def order(self, state: State, game: int, player: int, slot: int, action: int) -> None:
        """Take a unit's action for the next `play`. A masked action does nothing.

        In a game with a `wire`, the action may also be `NO_ANSWER`.
        """

    def steer(self, state: State, game: int, player: int, slot: int, control: Array) -> None:
        """Like `order`, for a continuous action: float64 from -1 to 1, shape `(controls,)`."""

    def play(self, state: State, game: int) -> None:
        """Carry out the orders, and so play one step."""

    def gain(self, state: State, game: int, player: int, slot: int) -> float:
        """Return the score that a unit earned in the last `play`."""

    def bonus(self, state: State, game: int, player: int, slot: int) -> float:
        """Return a training reward for what a unit did in the last `play`. It is not part of the score."""

    def potential(self, state: State, game: int, player: int, slot: int) -> float:
        """Return the score that a unit is about to earn, for potential-based reward shaping."""

    def own_gain(self, state: State, game: int, player: int, slot: int) -> float:
        """Replace `gain` while the engine's bonuses are on, if some unit's `gain` is that of its team."""

    def own_potential(self, state: State, game: int, player: int, slot: int) -> float:
        """Replace `potential` whenever `own_gain` replaces `gain`."""

    def player_potential(self, state: State, game: int, player: int) -> float:
        """Return the score that a player is about to earn. A game with a `lone_unit` may leave this out."""

    def is_over(self, state: State, game: int) -> bool:
        """Return whether the game has ended."""

    def is_time_up(self, state: State, game: int) -> bool:
        """Return whether the turn limit has ended the game. A view that hides the time needs this."""

    def turns(self, state: State, game: int) -> int:
        """Return how many turns have been played."""

    def score(self, state: State, game: int, player: int) -> int:
        """Return a player's score so far."""

    def rank(self, state: State, game: int, player: int) -> int:
        """Return a player's rank, where 1 is first. Tied players share the better rank."""

    def determinize(self, sight: Sight, game: int, player: int, state: State, into: int, key: Key) -> bool:
        """Make game `into` of `state` one that agrees with what `player` knows, and draw the rest from `key`.

        It reads no other player's part of `sight`. It returns False if `state` has too few slots. Without
        this kernel, a simulator starts a game from a drawn seed and copies the whole sight over it.
        """

    def copy_game(self, target: State, into: int, source: State, game: int) -> None:
        """Copy a game between states with the same slots, faster than by copying all of every array."""


class View(Hashable, Protocol):
    """A module that turns sights into observations. All functions but `layout` and `new_canvas` are kernels.

    `refresh_for` and `show_orders` are optional, and only save time. A view that does not show the time left
    sets `HIDES_TIME = True`. The game's turn limit then counts as a truncation.
    """

    def layout(self, config: Any) -> Layout:
        """Return the shape, dtype and meaning of one observation."""

    def new_canvas(self, config: Any, games: int) -> Canvas:
        """Allocate the canvas: a NamedTuple of the arrays that `refresh` prepares once for all units."""

    def refresh(self, sight: Sight, canvas: Canvas, game: int, new_game: bool) -> None:
        """Bring the canvas up to date. It is called after each `reset` and each `play`."""

    def observe(self, sight: Sight, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
        """Write a unit's whole observation into `out`, which has the shape `(layout.size,)`."""

    def refresh_for(self, sight: Sight, canvas: Canvas, game: int, new_game: bool, players: range) -> None:
        """Like `refresh`, in a game in which only these players observe."""

    def show_orders(
        self, sight: Sight, canvas: Canvas, game: int, player: int, slot: int, out: Array
    ) -> None:
        """Update what `observe` wrote for a unit earlier in this turn, for the orders that were given since.

        Where units decide one by one, they can then all be observed while their game is in the CPU's cache.
        """


class Boards(Hashable, Protocol):
    """A module that draws whole games as planes. All functions except the two layouts are kernels.

    The two that draw put the planes of `player` first, and write with the kernels of
    `envs.core.grid.drawing`. If `follows` is true, `out` holds the drawing of the game's previous step, with
    its marks erased. Otherwise it is all zeros.
    """

    def board_layout(self, config: Any) -> Layout:
        """Return the names and the shape of the planes that `draw_board` draws."""

    def state_layout(self, config: Any) -> Layout:
        """Return the names and the shape of the planes that `draw_state` draws."""

    def draw_board(self, sight: Sight, game: int, player: int, out: Drawing, follows: bool) -> None:
        """Draw all that a player may know of a game."""

    def draw_state(self, state: State, game: int, player: int, out: Drawing, follows: bool) -> None:
        """Draw a game with nothing hidden."""

    def cell(self, sight: Sight, game: int, player: int, slot: int) -> tuple[int, int]:
        """Return the y and the x of a living unit on those planes."""


class Contents(Protocol):
    """A module that turns a game into plain values and back, so that users can write their own positions."""

    def read(self, state: State) -> dict[str, Any]:
        """Return what is on the board in game 0, as new lists, arrays, texts and numbers by name."""

    def write(self, config: Any, state: State, contents: Mapping[str, Any], given: Collection[str]) -> State:
        """Return a state of one game with these contents, or raise `InputError` if they are impossible.

        `state` holds a new game, and may be changed and returned. `contents` has every entry of `read`:
        those named in `given` are the user's, and the others are that game's. Later games are reset in the
        result, so its settings must stay as they are.
        """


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
    boards: ModuleType | None = None
    """The module that fulfils the `Boards` protocol, which a batch's `boards`, `states` and `cells` need."""
    contents: ModuleType | None = None
    """The module that fulfils the `Contents` protocol, which a position of the user's own needs."""
    lone_unit: bool = False
    """Whether there is one player, whose one unit decides at every step until the game ends."""
    one_unit_each: bool = False
    """Whether each player has one unit for the whole game, in slot 0 and with the player's seat as its id."""
    one_mortal_unit_each: bool = False
    """Like `one_unit_each`, for a unit that may die before the game ends."""
    idle: int = 0
    """What the engine's `order` gets for a unit that nobody plays. It need not be one of `actions`."""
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
    ranks_by_score: bool = False
    """Whether a rank is always 1 plus the number of higher scores. A league then checks its stored ranks."""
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

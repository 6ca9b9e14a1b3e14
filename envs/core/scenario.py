"""A game together with checked settings."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, cast

from envs.core.errors import InputError, unknown
from envs.core.game import Boards, Engine, Game, Sight, View
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.settings import build, check_kept, field_names
from envs.core.settings.options import Options
from envs.core.view import Layout


@dataclass(frozen=True)
class Scenario:
    """A game together with checked settings. `envs.scenario` makes one."""

    name: str
    """The name under which it is registered."""
    source: str
    """The "module:attribute" of the `Game`."""
    config: Any
    """The game's own settings, as an instance of `Game.config`."""
    options: Options
    """The settings that every scenario has, such as the view and the reward schedule."""
    given: frozenset[str] = field(compare=False)
    """The names of the settings that were given, as opposed to left at their defaults."""

    @classmethod
    def create(cls, name: str, source: str, settings: Mapping[str, Any]) -> "Scenario":
        """Check the settings of the `Game` at `source`, and make a scenario of them."""
        game: Game = resolve_name(source)
        own, common = field_names(game.config), field_names(Options)
        for key in settings:
            if key not in own and key not in common:
                raise unknown(f"{name} setting", key, own + common)
        config: Any = build(game.config, {key: settings[key] for key in own if key in settings})
        check_kept(config, settings)
        options = build(Options, {key: settings[key] for key in common if key in settings})
        if options.view not in game.views:
            raise unknown(f"{name} view", options.view, game.views)
        if options.continuous and not game.controls:
            raise InputError(f"{name} has no continuous actions")
        if options.bonus is not None and options.bonus not in game.bonuses:
            raise unknown(f"{name} bonus", options.bonus, game.bonuses)
        if options.bonus is not None and not options.bonuses:
            raise InputError(
                f"bonus={options.bonus} needs a weight beside it: bonus={options.bonus},bonuses=1"
            )
        if options.bonuses and options.bonus is None and not hasattr(game.engine, "bonus"):
            raise InputError(f"{name} has no training bonuses")
        scenario = cls(name, source, config, options, frozenset(settings))
        if scenario.hides_time and not hasattr(game.engine, "is_time_up"):
            raise InputError(
                f"the view {options.view!r} hides the time, so {name} needs is_time_up(state, game)"
            )
        return scenario

    def units(self, sight: Sight, rows: Rows) -> Array:
        """Return a copy of the record of each row's unit: a record array of shape `(rows,)`."""
        if (units := self.game.units) is None:
            raise InputError(f"{self.name} does not say where its units are: give its Game the field `units`")
        return units(sight, rows)

    def replace(self, /, **settings: Any) -> "Scenario":
        """Return this scenario with some settings changed."""
        kept = {key: value for key, value in self.settings.items() if key in self.given}
        if not settings.keys() <= set(common := field_names(Options)):
            return self.create(self.name, self.source, kept | settings)
        # Options leave the config alone, even one that `with_config` gave.
        options = {key: value for key, value in kept.items() if key in common} | settings
        checked = self.create(self.name, self.source, options).options
        return Scenario(self.name, self.source, self.config, checked, self.given | settings.keys())

    def seen_by(self, options: Mapping[str, Any]) -> "Scenario":
        """Return this scenario with the view that an agent's `options` ask for, by default of one frame."""
        return self.replace(**{"frames": 1, **options})

    def with_config(self, config: Any) -> "Scenario":
        """Return this scenario with any config that its engine takes. Its `spec` may not make it again."""
        return Scenario(self.name, self.source, config, self.options, self.given)

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting, as keywords that make this scenario again."""
        return asdict(self.config) | asdict(self.options)

    @property
    def spec(self) -> str:
        """The shortest text that makes this scenario again."""
        defaults = self.create(self.name, self.source, {}).settings
        changed = [f"{key}={value}" for key, value in self.settings.items() if value != defaults[key]]
        return f"{self.name}:{','.join(changed)}" if changed else self.name

    @property
    def game(self) -> Game:
        """The game's definition."""
        return resolve_name(self.source)

    @property
    def engine(self) -> Engine:
        """The module with the game's rules."""
        return cast(Engine, self.game.engine)

    @property
    def view(self) -> View:
        """The module of the chosen view."""
        return cast(View, self.game.views[self.options.view])

    @property
    def boards(self) -> Boards:
        """The module that draws whole games as planes."""
        if self.game.boards is None:
            raise InputError(f"{self.name} does not draw whole boards: give its Game the field `boards`")
        return cast(Boards, self.game.boards)

    @property
    def hides_time(self) -> bool:
        """Whether observations lack the time left, so that the game's turn limit truncates."""
        return any(getattr(module, "HIDES_TIME", False) for module in (self.engine, self.view))

    @cached_property
    def seats(self) -> int:
        """The number of players that agents control."""
        return self.engine.seats(self.config)

    @property
    def frame_size(self) -> int:
        """How many numbers one observation has, before frames are stacked."""
        return self.layout.size // self.options.frames

    @cached_property
    def layout(self) -> Layout:
        """The layout of the units' observations, with frames stacked."""
        return self.view.layout(self.config).stacked(self.options.frames)

    @cached_property
    def board_layout(self) -> Layout:
        """The layout of one player's board in `Batch.boards`. Its `parts` name the planes."""
        return self.boards.board_layout(self.config)

    @cached_property
    def state_layout(self) -> Layout:
        """The layout of one game in `Batch.states`. Its `parts` name the planes."""
        return self.boards.state_layout(self.config)

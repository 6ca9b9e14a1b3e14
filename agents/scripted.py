"""The base of the bots that are kernels."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from pkgutil import resolve_name
from typing import Any, ClassVar, get_args, get_type_hints

import msgspec
import numpy as np

from agents.loading import built_in
from agents.store import Stored
from envs.core.errors import InputError, unknown
from envs.core.game import Sight
from envs.core.kernel import Array, record
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.settings import build

KIND = "bot"
"""The `Stored.kind` of a bot's tuned parameters."""


@dataclass(frozen=True)
class Search:
    """The range to tune a parameter in, ends included: `Annotated[int, between(0, 99), Search(5, 20)]`."""

    low: float
    high: float


class _Tuned(msgspec.Struct):
    bot: str | None
    """Its built-in name, if it has one."""
    parameters: dict[str, Any]


class ScriptedBot(ABC):
    """A bot whose `Parameters`, a frozen dataclass of numbers and switches, can be set by name."""

    Parameters: ClassVar[type]
    MEMORY: ClassVar[Any] = record()
    """What it remembers for each game and player."""

    parameters: Array
    """The parameters as a record for each game, so that one batch can play many variants."""
    memory: Any
    """By game and player. A bot that remembers more puts it all here, in a NamedTuple."""

    def __init__(self, scenario: Scenario, /, **settings: Any) -> None:
        self.scenario = scenario
        self.settings: Any = build(self.Parameters, settings)
        self.variants: Sequence[Any] = [self.settings]
        """The `Parameters` that `start` deals out, each to an equal run of neighbouring games."""

    @property
    def options(self) -> Mapping[str, Any]:
        return {}

    def start(self, games: int) -> None:
        variants = np.array(list(map(astuple, self.variants)), record(**get_type_hints(self.Parameters)))
        self.parameters = variants[np.arange(games) * len(variants) // games]
        self.memory = np.zeros((games, self.scenario.seats), self.MEMORY)

    @abstractmethod
    def act(self, sight: Sight, rows: Rows) -> Array:
        """Return one action for each row."""

    @classmethod
    def search_ranges(cls) -> dict[str, Search]:
        """The parameters that declare a `Search`."""
        hints = get_type_hints(cls.Parameters, include_extras=True)
        return {
            name: note for name, hint in hints.items() for note in get_args(hint) if isinstance(note, Search)
        }

    @property
    def built_in_name(self) -> str | None:
        source = f"{type(self).__module__}:{type(self).__qualname__}"
        return next((name for name, known in built_in(self.scenario).items() if known == source), None)

    def stored_settings(self, parameters: Any) -> dict[str, Any]:
        """The `Stored.settings` of this bot with other `Parameters`."""
        return msgspec.structs.asdict(_Tuned(self.built_in_name, asdict(parameters)))

    @classmethod
    def from_stored(cls, scenario: Scenario, stored: Stored, /, **settings: Any) -> "ScriptedBot":
        """Make a bot with stored parameters: of this subclass, or on the base the built-in that is named."""
        try:
            tuned = msgspec.convert(stored.settings, _Tuned)
        except msgspec.ValidationError as error:
            raise InputError(f"the stored bot is damaged: {error}") from None
        kind = _built_in_bot(scenario, tuned.bot) if cls is ScriptedBot else cls
        return kind(scenario, **(tuned.parameters | settings))


def _built_in_bot(scenario: Scenario, name: str | None) -> type[ScriptedBot]:
    if name is None:
        raise InputError("its bot is not built in: load it with from_stored() of the bot's own class")
    sources = {key: source for key, source in built_in(scenario).items() if isinstance(source, str)}
    if name not in sources:
        raise unknown(f"{scenario.name} bot", name, sources)
    kind = resolve_name(sources[name])
    if not (isinstance(kind, type) and issubclass(kind, ScriptedBot)):
        raise InputError(f"{name!r} is no scripted bot")
    return kind

"""Checks a user's game, view or bonus against the contract, since Numba's own errors are hard to read."""

import dataclasses
import inspect
from collections.abc import Collection
from types import ModuleType

import numpy as np

from envs.core import defaults
from envs.core.errors import InputError
from envs.core.game import Boards, Contents, Engine, Game, View
from envs.core.settings import field_names
from envs.core.settings.options import Options

_GAMES = 11  # a length that no other axis is likely to have


def check_game(game: object) -> None:
    if not isinstance(game, Game):
        raise InputError(f"expected an envs.core.game.Game, got {type(game).__name__}")
    _check_config(game.config)
    optional = [
        "first_slot",
        "bonus",
        "is_time_up",
        "determinize",
        "copy_game",
        *["own_gain", "own_potential"] * (not hasattr(game.engine, "own_gain")),
        *["steer"] * (not game.controls),
        *["player_potential"] * game.lone_unit,
    ]
    _check_functions("the engine", game.engine, Engine, optional)
    _check_state(game)
    if Options.view not in game.views:
        raise InputError(f"one of its views must be named {Options.view!r}, which is the default")
    for name, view in game.views.items():
        check_view(name, view)
    for name, bonus in game.bonuses.items():
        check_bonus(name, bonus)
    if game.boards is not None:
        _check_functions("`boards`", game.boards, Boards)
    if game.contents is not None:
        _check_functions("`contents`", game.contents, Contents)


def check_view(name: str, view: ModuleType) -> None:
    _check_functions(f"the view {name!r}", view, View, ["refresh_for", "show_orders"])


def check_bonus(name: str, bonus: ModuleType) -> None:
    _check_function(f"the bonus {name!r}", bonus, Engine, "bonus")


def _check_config(config: type) -> None:
    if not dataclasses.is_dataclass(config):
        raise InputError("its config must be a dataclass")
    for name, field in inspect.signature(config).parameters.items():
        if field.default is field.empty:
            raise InputError(f"its config's field {name!r} needs a default")
        if name in field_names(Options):
            raise InputError(f"its config's field {name!r} is a setting of every scenario: rename it")


def _check_functions(role: str, module: ModuleType, protocol: type, optional: Collection[str] = ()) -> None:
    for name in vars(protocol):
        if not name.startswith("_") and (name not in optional or hasattr(module, name)):
            _check_function(role, module, protocol, name)


def _check_function(role: str, module: ModuleType, protocol: type, name: str) -> None:
    if not isinstance(module, ModuleType):
        raise InputError(f"{role} must be a module, got {type(module).__name__}")
    _, *arguments = inspect.signature(getattr(protocol, name)).parameters
    try:
        inspect.signature(getattr(module, name)).bind(*arguments)
    except (AttributeError, TypeError):
        hint = "; envs.core.defaults has a simple one" if hasattr(defaults, name) else ""
        raise InputError(
            f"{role}, {module.__name__}, needs a function {name}({', '.join(arguments)}){hint}"
        ) from None


def _check_state(game: Game) -> None:
    state = game.engine.new_state(game.config(), _GAMES, 1)
    if not hasattr(state, "_fields"):
        raise InputError(f"new_state must return a NamedTuple of arrays, got {type(state).__name__}")
    for name, array in state._asdict().items():
        if not isinstance(array, np.ndarray) or array.shape[:1] != (_GAMES,):
            raise InputError(f"the state's {name!r} must be an array whose first axis is the game")
    sight = game.engine.sight(state)
    if not hasattr(sight, "_fields") or not all(_is_part_of(state, array) for array in sight):
        raise InputError(
            "sight must return a NamedTuple of the state's own arrays: a copy would never change"
        )


def _is_part_of(state: tuple[np.ndarray, ...], array: object) -> bool:
    return any(array is own or np.may_share_memory(array, own) for own in state)

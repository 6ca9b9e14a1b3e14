"""Turn an agent's name into an agent. The other functions tell the forms of a name apart."""

import copy
import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from agents import store
from agents.external.agent import ContestBot
from agents.models.function import from_function
from envs.core.agent import Agent
from envs.core.errors import InputError, naming, unknown
from envs.core.scenario import Scenario
from envs.core.settings import as_name, parse_spec

_IN_EVERY_GAME = {"random": "agents.random:RandomAgent"}
KINDS = {
    "bot": "agents.scripted:ScriptedBot",
    "network": "agents.networks.agent:NetworkAgent",
    "svm": "agents.svm:SvmAgent",
}
"""The class that plays each `Stored.kind`."""
LABELLED = re.compile(r"([^:=/]+)=(.+)", re.DOTALL)
"""LABEL=AGENT, which commands take to show an agent under another name."""
SB3 = "sb3:"
"""The prefix of a saved Stable-Baselines3 model. Loading one runs its pickles, so no bare path does that."""
_IMPORT = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_][\w.]*")


def built_in(scenario: Scenario) -> Mapping[str, str | Path]:
    """Return a scenario's built-in agents by name, each as a `module:attribute` or a weights file."""
    return _IN_EVERY_GAME | resolve_name(scenario.game.agents)


def scenario_entry(name: str, scenario: Scenario) -> Any:
    """Return a scenario's entry in a dict of `agents/GAME/__init__.py`, such as `RECIPES`, or `None`."""
    return getattr(resolve_name(scenario.game.agents.partition(":")[0]), name, {}).get(scenario.name)


def is_command(name: str) -> bool:
    """Return whether a name has the form `exec:COMMAND`."""
    return name.lstrip().startswith("exec:")


def is_import(name: str) -> bool:
    """Return whether a name has the form `module:attribute`."""
    return _IMPORT.fullmatch(name) is not None and not name.startswith(SB3)


def runs_code(name: str) -> bool:
    """Return whether a name has a form that runs a command, imports a module or unpickles a file."""
    return is_command(name) or is_import(name) or name.startswith(SB3)


def needs_consent(name: str, scenario: Scenario) -> bool:
    """Return whether loading a name may run code that is not ours, which no file may ask for."""
    return runs_code(name) and not (is_import(name) and base_name(name) in built_in(scenario))


def model_file(name: str) -> Path | None:
    """Return the file of a name that stands for an SB3 or ONNX model, if there is one."""
    if name.startswith(SB3):  # SB3 adds the suffix when it saves
        paths = (existing_path(name.removeprefix(SB3) + suffix) for suffix in ("", ".zip"))
        return next((path for path in paths if path and path.is_file()), None)
    path = existing_path(name) if name.endswith(".onnx") and not is_command(name) else None
    return path if path and path.is_file() else None


def existing_path(name: str) -> Path | None:
    """Return the file or folder that a name stands for, if there is one."""
    with suppress(OSError, ValueError, RuntimeError):  # too long, no valid text, or of an unknown user
        if name.strip() and (path := Path(name).expanduser()).exists():
            return path
    return None


def load(name: str | os.PathLike[str], scenario: Scenario) -> Agent:
    """Make an agent for a scenario.

    Args:
        name: One of these forms:

            - a built-in agent with optional settings, such as `"rule:return_at=900"`;
            - a run directory or a weights file;
            - a file of `eval.export`, whose name ends in `.onnx`;
            - `"sb3:FILE"`, for a saved Stable-Baselines3 model;
            - the `"module:attribute"` of an agent, of a class or function that takes the scenario, or of a
              function that takes observations and masks;
            - `"exec:COMMAND"`, for a bot that speaks the contest's protocol on standard input and output.
        scenario: The scenario that the agent will play, from `envs.scenario`.

    Returns:
        A new agent. Call its `start` before its first `act`.

    Raises:
        InputError: The name is unknown, a setting is not allowed, or the file is damaged or was made for
            another scenario.
    """
    name = str(as_name(name))
    check_name(name, scenario)
    if is_command(name):
        return ContestBot.from_name(scenario, name)
    known = built_in(scenario)
    if base_name(name) in known:
        key, settings = parse_spec(name)
        source = known[key]
        if isinstance(source, Path):
            return _load_stored(source, scenario, settings)
        return resolve_name(source)(scenario, **settings)
    if model := model_file(name):
        with naming(model):
            return _load_model(model, scenario, name.startswith(SB3))
    path = existing_path(name)
    if path and path.suffix == ".zip" and path.is_file():
        raise InputError(f"{name} holds pickles if it is an SB3 model: if you trust it, name it {SB3}{name}")
    return _load_stored(path, scenario, {}) if path else _load_imported(name, scenario)


def check_name(name: str, scenario: Scenario, others: Iterable[str] = ()) -> None:
    """Refuse a name that has none of the forms of `load`, and is none of the caller's `others`."""
    known = [*built_in(scenario), *others]
    if name.startswith(SB3):
        if not model_file(name):
            raise InputError(f"{name.removeprefix(SB3)!r} is no file, as {SB3}FILE needs")
        return
    if base_name(name) in known or is_command(name) or is_import(name) or existing_path(name):
        return
    if is_import(imported := name.rpartition(":")[0]):
        raise InputError(f"{imported} takes no settings in its name: name a function that sets them")
    if "*" in name:
        raise InputError(f"{name}: only a comparison or a league takes a pattern, and then as LABEL=PATTERN")
    if len(Path(name).parts) > 1:
        raise InputError(f"{name}: no such run directory or weights file")
    raise unknown(f"{scenario.name} agent", base_name(name), known)


def base_name(name: str) -> str:
    """Return a name without its settings."""
    return name.partition(":")[0].strip()


def overrides(name: str, scenario: Scenario) -> Mapping[str, str]:
    """Return the settings in the name of a built-in agent. Other names have none."""
    return parse_spec(name)[1] if base_name(name) in built_in(scenario) else {}


def _load_stored(path: Path, scenario: Scenario, settings: Mapping[str, Any]) -> Agent:
    stored = store.load(path)
    if stored.scenario != scenario.name:
        raise InputError(f"{path} was made for the scenario {stored.scenario!r}, not {scenario.name!r}")
    with naming(path):
        if stored.kind not in KINDS:
            raise unknown("kind of agent", stored.kind, KINDS)
        return resolve_name(KINDS[stored.kind]).from_stored(scenario, stored, **settings)


def _load_model(path: Path, scenario: Scenario, is_pickled: bool) -> Agent:
    if is_pickled:
        return resolve_name("agents.models.sb3:SB3Agent")(path, scenario)
    if find_spec("onnxruntime") is None:
        raise InputError("playing it needs onnxruntime, of the extra [onnx]")
    return resolve_name("agents.models.onnx:OnnxAgent").from_file(path, scenario)


def _load_imported(name: str, scenario: Scenario) -> Agent:
    try:
        found = resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise InputError(f"cannot load the agent {name!r}: {error}") from None
    if isinstance(found, Agent) and not isinstance(found, type):
        return _copied(name, found)
    agent = _call_factory(name, found, scenario) if callable(found) else found
    if not isinstance(agent, Agent):
        raise InputError(f"{name!r} is no agent: it needs `options`, `start(games)` and `act(sight, rows)`")
    return agent


def _copied(name: str, agent: Agent) -> Agent:
    """Copy an imported agent, so that one that is named twice does not share its memory."""
    try:
        return copy.deepcopy(agent)
    except (TypeError, RuntimeError, copy.Error) as error:
        raise InputError(f"{name!r} cannot be copied: name a function that makes it ({error})") from None


def _call_factory(name: str, factory: Callable[..., Any], scenario: Scenario) -> Any:
    """Check the signature first, so that an error inside the user's own code keeps its traceback."""
    if _takes(factory, 1):
        return factory(scenario)
    if _takes(factory, 2) and not isinstance(factory, type):
        return from_function(factory, scenario)
    raise InputError(f"{name!r} must take the scenario as its one argument, or else observations and masks")


def _takes(function: Callable[..., Any], arguments: int) -> bool:
    try:
        with suppress(ValueError):  # some built-ins have no signature
            inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    return True

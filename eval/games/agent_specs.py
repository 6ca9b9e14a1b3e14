"""Load the agents that a command names, and record what identifies each of them."""

import glob
import hashlib
import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, is_dataclass
from pathlib import Path
from typing import Any

from agents import loading, store
from agents.external.agent import ContestBot
from envs.core.agent import Agent
from envs.core.errors import InputError, naming
from envs.core.match.opponents import DEFAULT, load_opponents
from envs.core.scenario import Scenario
from envs.core.settings import as_name
from eval.cli.terminal import NOT_TEXT

MAX_ENTRANTS, MAX_AGENTS = 50, 1000


@dataclass(frozen=True)
class Origin:
    """What identifies an agent in reports, leagues and journals."""

    agent: str
    """The name that loads it."""
    settings: dict[str, Any]
    """A bot's parameters, or the settings in the header of a weights file."""
    command: str | None = None
    """The command that makes its weights file again."""
    sha256: str | None = None
    """The checksum of that file."""


@dataclass(frozen=True)
class Entrant:
    """One loaded agent, or a group of runs of one recipe. `origins` and `labels` follow `agents`."""

    name: str
    agents: tuple[Agent, ...]
    origins: tuple[Origin, ...]
    labels: tuple[str, ...] = ()
    """What reports call each agent: its label or name, or in a group LABEL=RUN."""


def with_bot_settings(scenario: Scenario, names: Sequence[str]) -> Scenario:
    """Add the settings that contest bots need, if `names` has such a bot and the user has not set them."""
    names = list(map(as_name, names))
    agents = [labelled[2] if (labelled := loading.LABELLED.fullmatch(name)) else name for name in names]
    if (wire := scenario.game.wire) is None or not any(map(loading.is_command, agents)):
        return scenario
    return scenario.replace(**{key: value for key, value in wire.needs.items() if key not in scenario.given})


def load(scenario: Scenario, names: Sequence[str]) -> list[Entrant]:
    """Load agents by name.

    Args:
        scenario: What they will play.
        names: Names as `agents.load` takes them, or "LABEL=AGENT". Agents under one label form a group, and
            AGENT may then be a pattern of paths, such as "ppo=runs/ppo-*".

    Returns:
        An entrant for each label, or name without one, in the order given.
    """
    if isinstance(names, str | os.PathLike) or not names:
        raise InputError(f"expected a list of one or more agents, got {names!r}")
    names = list(map(as_name, names))
    members: dict[str, list[str]] = {}
    for name in names:
        label, agents = _parse(name, scenario)
        if label in members and label in names:
            raise InputError(f"{label!r} is listed twice: give one of them another label, as in again=AGENT")
        members.setdefault(label, []).extend(agents)
    if len(members) > MAX_ENTRANTS:
        raise InputError(f"{len(members):,} agents and groups are too many: the limit is {MAX_ENTRANTS}")
    if (count := sum(map(len, members.values()))) > MAX_AGENTS:
        raise InputError(f"{count:,} runs are too many: the limit is {MAX_AGENTS:,}")
    return [load_entrant(scenario, label, agents) for label, agents in members.items()]


def opponents(scenario: Scenario, names: Sequence[str] = ()) -> Entrant:
    """Load the agents of the other seats: one for all, one for each, or by default `rule`.

    A name may have a label, as for `load`, but opponents form no groups.
    """
    if isinstance(names, str | os.PathLike):
        raise InputError(f"expected a list of opponents, got {names!r}")
    names = [_printable(as_name(name)) for name in names] or ([DEFAULT] if scenario.seats > 1 else [])
    loaded = {name: _load_opponent(scenario, name) for name in dict.fromkeys(names)}
    agents, origins, labels = zip(*map(loaded.__getitem__, names), strict=True) if names else ((), (), ())
    return Entrant(", ".join(labels), tuple(load_opponents(agents, scenario)), origins, labels)


def _load_opponent(scenario: Scenario, name: str) -> tuple[Agent, Origin, str]:
    label, matches = _parse(name, scenario)
    if len(matches) > 1:
        raise InputError(f"{name} matches {len(matches)} runs, and an opponent is one agent")
    agent = load_opponents(matches, scenario)[0]
    return _labelled(agent, label), _origin(scenario, matches[0], agent), label


def _labelled(agent: Agent, label: str) -> Agent:
    """Let a contest bot report its faults under its label."""
    if isinstance(agent, ContestBot):
        agent.name = label
    return agent


def _parse(name: str, scenario: Scenario) -> tuple[str, list[str]]:
    """Return the label and the agents that one argument stands for."""
    labelled = loading.LABELLED.fullmatch(_printable(name))
    if not _stands_for_agents(labelled[2] if labelled else name, scenario):
        _check_label(name, scenario)
    if not labelled or loading.existing_path(name):
        return name, [name]
    label, agent = labelled.groups()
    is_file = loading.existing_path(agent) or loading.model_file(agent)
    if loading.is_command(agent) or is_file or glob.escape(agent) == agent:
        return label, [agent]
    if not (matches := _matches(agent.removeprefix(loading.SB3))):
        raise InputError(f"{agent} matches no run directory or weights file")
    if agent.startswith(loading.SB3):
        return label, [loading.SB3 + _printable(match) for match in matches]
    return label, [_as_file(_printable(match), scenario) for match in matches]


def _check_label(name: str, scenario: Scenario) -> None:
    """Refuse an argument that would be LABEL=AGENT, but for the characters in its label."""
    for sign in () if loading.existing_path(name) else re.finditer("=", name):
        if _stands_for_agents(name[sign.end() :], scenario):
            raise InputError(
                f"{name} names no agent, and {name[: sign.start()]!r} cannot be a label: "
                "a label has one or more characters, and none of : = /"
            )


def _stands_for_agents(name: str, scenario: Scenario) -> bool:
    """Whether a name without a label has a form that loads, or is a pattern that matches something."""
    with suppress(InputError):
        loading.check_name(name, scenario)
        return True
    return bool(_matches(name))


def _matches(pattern: str) -> list[str]:
    return sorted(glob.glob(os.path.expanduser(pattern)))  # noqa: PTH111, PTH207 (may be absolute)


def _as_file(path: str, scenario: Scenario) -> str:
    """A path that a pattern matched stays a path, even if it looks like a command, import or built-in."""
    is_built_in = loading.base_name(path) in loading.built_in(scenario)
    return f"./{path}" if is_built_in or loading.needs_consent(path, scenario) else path


def _printable(name: str) -> str:
    if not isinstance(name, str) or NOT_TEXT.search(name):
        raise InputError(f"an agent's name must be printable text, got {name!r}")
    return name


def load_entrant(scenario: Scenario, label: str, names: list[str]) -> Entrant:
    """Load the agents of one label, and refuse any that appears twice."""
    agents, origins = [], []
    seen: list[object] = []
    labels = tuple(f"{label}={name}" if len(names) > 1 else label for name in names)
    for name, shown in zip(names, labels, strict=True):
        agent = _labelled(loading.load(name, scenario), shown)
        with naming(name):
            scenario.seen_by(agent.options)
        origin = _origin(scenario, name, agent)
        if (same := identity(origin, scenario)) in seen:
            raise InputError(
                f"the group {label!r} holds one agent twice: {names[seen.index(same)]} and {name}"
            )
        seen.append(same)
        agents.append(agent)
        origins.append(origin)
    return Entrant(label, tuple(agents), tuple(origins), labels)


def identity(origin: Origin, scenario: Scenario) -> object:
    """Return a value that is equal for two origins of one agent, even if its weights file was moved."""
    if origin.sha256:
        return origin.sha256, loading.overrides(origin.agent, scenario)
    return origin.agent, origin.settings


def sampling_notes(named: Iterable[tuple[str, Origin]]) -> list[str]:
    """Return a sentence for a report, which names the agents that sample their actions, if there are any."""
    names = list(dict.fromkeys(name for name, origin in named if origin.settings.get("choice") == "sample"))
    return [f"Actions are sampled from the policy for: {', '.join(names)}."] if names else []


def code_checksum(name: str) -> str:
    """Hash a loaded agent's own module, or the files that its command names. It is empty for others."""
    words: list[str] = []
    if loading.is_command(name):
        with suppress(ValueError):
            program, *arguments = shlex.split(name)
            words = [program.rpartition(":")[2], *arguments]
    elif loading.is_import(name):
        words = [getattr(sys.modules.get(name.partition(":")[0]), "__file__", None) or ""]
    checksums = []
    for path in filter(os.path.isfile, filter(None, map(loading.existing_path, words))):
        with suppress(OSError), path.open("rb") as file:
            checksums.append(hashlib.file_digest(file, "sha256").hexdigest()[:16])
    return "".join(checksums)


def _origin(scenario: Scenario, name: str, agent: Agent) -> Origin:
    if loading.is_command(name):
        return Origin(name, {})
    if model := loading.model_file(name):
        return Origin(name, dict(agent.options), sha256=store.sha256(model))
    source = loading.built_in(scenario).get(loading.base_name(name)) or loading.existing_path(name)
    own: Any = getattr(agent, "settings", None) if source else None
    settings = asdict(own) if is_dataclass(type(own)) else {}
    if not isinstance(source, Path):
        return Origin(name, settings)
    stored = store.load(source)
    settings = settings if loading.overrides(name, scenario) else stored.settings
    return Origin(name, settings, stored.command, store.sha256(source))

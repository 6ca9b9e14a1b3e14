"""Carries out the manual's commands. No shell is started, and no program but ours runs.

Each of our commands goes through its own parser. The quick kinds then run, scaled down, and the others
have their scenario, agents and seeds loaded. `python -m tests.docs.shell PAGE` does so for one page.
"""

import io
import os
import re
import runpy
import shlex
import shutil
import sys
import tomllib
from contextlib import ExitStack, redirect_stdout, suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import envs
from agents import loading, store
from envs.core import seeds
from eval.cli import command
from eval.games import agent_specs
from tests import ROOT
from tests.docs import manual
from train.runs import cli
from train.runs.run import Run

QUICK = {"eval.ab", "eval.arena", "eval.compare", "eval.watch"}
QUICK |= {"train.dqn", "train.ga", "train.imitate", "train.ppo", "train.svm"}
CHECKED_BEFORE_THEIR_RUN = {"train.paper", "train.suite", "train.sweep"}

TURNS = 30
SMALL = {
    "steps": 256,
    "learning_starts": 100,
    "games": 2,
    "rollout": 128,
    "validations": 1,
    "validation_games": 2,
    "final_games": 0,
    "population": 4,
    "generations": 1,
    "rows": 50,
}
"""The most that a setting of such a name may be."""

_AGENTS = ("agents", "opponents", "agent", "bot", "bots", "candidate", "baseline", "teacher", "play_on")
_NO_AGENT_TO_LOAD = re.compile(r"self|human|(.*=)?runs/.*|my_\w+:.*")
_RUNS = {command: command.run, cli: cli.run}
_SCENARIOS = {}
"""By folder, as a command that resumes names no scenario."""


class _Started(Exception):
    pass


def run_page(page):
    """In the working directory, and in order, as later commands use the files of earlier ones."""
    for words, shown in manual.commands_in_blocks(page):
        if not _is_ours(words) or words[2] not in QUICK or _reaches_outside(words):
            check(words)
        elif shown:
            with redirect_stdout(io.StringIO()) as printed:
                _call(words, lambda action, config: action(config))
            lines = [line.split() for line in printed.getvalue().splitlines()]
            assert not [line for line in shown if line.split() not in lines], printed.getvalue()
        else:
            _run_small(words)


def check(words):
    """Check a command without carrying it out."""
    program = Path(words[0]).name
    if _is_ours(words):
        if "--resume" in words:  # the run was only checked, so there is none
            _call([*words[:3], *("--out" if word == "--resume" else word for word in words[3:])], _can_resume)
            return
        _call(words, _stop_at_its_run if words[2] in CHECKED_BEFORE_THEIR_RUN else _load_what_it_names)
    elif program == "tensorboard":
        from tensorboard.program import TensorBoard

        TensorBoard().configure(words)
    elif "pytest" in (program, *words[2:3]):
        assert all((ROOT / word.partition("::")[0]).exists() for word in words if word.startswith("tests"))
    elif program == "pip":
        project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        for extras in re.findall(r"(?:\.|contestgym|\.whl)\[(.*?)\]", " ".join(words)):
            assert set(extras.split(",")) <= project["optional-dependencies"].keys()
    elif words[:2] == ["python", "-m"]:
        assert find_spec(words[2])
    for word in words:
        if word.removeprefix("exec:").startswith("python -m "):
            check(shlex.split(word.removeprefix("exec:")))


def _is_ours(words):
    return Path(words[0]).name == "python" and words[1] == "-m" and re.match(r"(eval|train)\.", words[2])


def _reaches_outside(words):
    """Whether it needs a bot, a cluster or a person."""
    return any("exec:" in word or word.startswith("--ray") or word == "human" for word in words)


def _call(words, stand_in):
    """Run the module as `python -m` does, with `stand_in(action, config)` in place of its action."""
    source = Path(find_spec(words[2]).origin)
    assert re.search(r"\b(command|cli)\.(run|main)\(", source.read_text(encoding="utf-8")), source

    def diverted(run):
        return lambda *args: run(*args[:-1], lambda config: stand_in(args[-1], config))

    with ExitStack() as stack:
        for module in command, cli:
            stack.enter_context(mock.patch.object(module, "run", diverted(_RUNS[module])))
        stack.enter_context(mock.patch.object(sys, "argv", words[2:]))
        try:
            runpy.run_path(str(source), run_name="__main__")
        except SystemExit as stop:
            is_verdict = words[2] == "eval.ab" and stop.code != command.BAD_INPUT
            assert not stop.code or is_verdict, shlex.join(words)


def _can_resume(_, config):
    assert hasattr(config, "resume")


def _load_what_it_names(_, config):
    settings, names = vars(config), []
    for field in _AGENTS:
        value = settings.get(field) or ()
        names += [value] if isinstance(value, str) else value
    names = [name for name in names if not _NO_AGENT_TO_LOAD.fullmatch(name)]
    specs = settings.get("env") or "halite-solo"
    for spec in [specs] if isinstance(specs, str) else specs:
        scenario = agent_specs.with_bot_settings(envs.scenario(spec), names)
        for name in names:
            agent_specs.load(scenario, [name])
    if isinstance(settings.get("seeds"), str):
        seeds.parse(config.seeds)


def _stop_at_its_run(action, config):
    with mock.patch.object(Run, "__init__", side_effect=_Started), suppress(_Started):
        action(replace(config, jobs=None, ray=None))


def _run_small(words):
    _provide_own_run(words)

    def run(action, config):
        _provide_own_files(config)
        action(_scaled_down(config))

    _call(words, run)


def _scaled_down(config):
    settings = vars(config)
    changes = {"open": False, "debug": False, "jobs": 1}
    if isinstance(settings.get("games"), bool):
        changes["games"] = False
    if settings.get("seeds"):
        changes["seeds"] = "1-2"
    if settings.get("player"):
        changes["player"] = "0"
    if not settings.get("resume"):
        unused = {"games", "rollout"} if settings.get("replays") else set()
        names = (settings.keys() & SMALL.keys()) - unused
        changes = {name: min(settings[name], SMALL[name]) for name in names} | changes
        if settings.get("env") and not settings.get("replays") and "turns=" not in config.env:
            changes["env"] = f"{config.env}{',' if ':' in config.env else ':'}turns={TURNS}"
    return replace(config, **{name: value for name, value in changes.items() if name in settings})


def _provide_own_run(words):
    """`runs/my-...` after --resume or --config is a run that the reader made with the same command."""
    own = re.search(r"--(?:resume|config) (runs/my-[\w-]+)", " ".join(words))
    if own and not Path(own[1]).exists():
        _run_small([*words[:3], "--out", own[1]])


def _provide_own_files(config):
    """Elsewhere it is the reader's agent, played here by the shipped one. Readers also bring replays."""
    settings = vars(config)
    if resumed := settings.get("resume"):
        scenario = _SCENARIOS.get(resumed) or envs.scenario("halite-solo")
    else:
        scenario = _SCENARIOS[Path(str(settings["out"]))] = envs.scenario(config.env or "halite-solo")
    for folder in map(Path, re.findall(r"runs/my-[\w-]+", str([settings.get(name) for name in _AGENTS]))):
        if not folder.exists():
            folder.mkdir(parents=True)
            shutil.copy(loading.built_in(scenario)["ppo"], folder / store.BEST)
    if settings.get("replays"):
        provide_replays(config.replays, scenario)
    if settings.get("file") and not config.file.exists():
        _run_small(["python", "-m", "eval.watch", "--env", "halite:turns=130", "--out", str(config.file)])


def provide_replays(folder, scenario):
    """The sample of the contest's own replays, or else a game of ours in that format."""
    sample = ROOT / "tests" / "parity" / "sample" / scenario.name.partition("-")[0] / "replays"
    if sample.is_dir():
        shutil.copytree(sample, folder, dirs_exist_ok=True)
    else:
        folder.mkdir(exist_ok=True)
        file = folder / f"game{scenario.game.export.suffix}"
        _run_small(["python", "-m", "eval.watch", "--env", scenario.name, "--out", str(file)])


def plugins(page):
    """What the page exports. A process loads its plugins once, so such a page needs its own."""
    exports = [word for words, _ in manual.commands_in_blocks(page) if words[0] == "export" for word in words]
    return dict(word.split("=") for word in exports if word.startswith(envs.registry.PLUGINS))


if __name__ == "__main__":
    os.environ.update(plugins(sys.argv[1]))
    run_page(sys.argv[1])

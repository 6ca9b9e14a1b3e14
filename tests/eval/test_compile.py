import subprocess
import sys

import numba
import psutil
import pytest

import envs
from envs.core.errors import InputError
from envs.core.kernel import Compiled, kernel
from envs.core.kernel.cache import only_cached
from eval.precompiling import alongside, tasks

USES = """
import gymnasium, envs, agents
from eval.games import play
scenario = envs.scenario("snake:turns=5")
play(scenario, agents.load("random", scenario), [1], opponents="random")
games = gymnasium.make_vec("envs:contestgym/Snake-v0", 3, opponents="random")
games.reset()
games.step(games.action_space.sample())
envs.parallel_env("snake:players=3").reset()
batch, simulator = envs.batch("snake", position={"food": [(3, 3)]}), envs.simulator("snake", games=5)
simulator.determinize(batch.sight, 0, 1, seed=batch.rows.dice[0])
simulator.load(batch.position(), into=[1, 2])
simulator.copy([0, 0, 1, 1, 2])
simulator.step([0] * len(simulator.rows))
simulator.rollout(3)
simulator.ranks
"""


@pytest.mark.slow
def test_after_compiling_ahead_nothing_is_left_to_compile(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    flags = ["--env", "snake", "--agents", "random", "--views", "compact", "--no-training", "--jobs", "1"]
    done = subprocess.run([sys.executable, "-m", "eval.compile", *flags], capture_output=True, text=True)
    assert (
        done.stdout.splitlines()[-2:] == ["4 of 4: random in snake", "All is compiled."] and not done.stderr
    )
    compiled = set(tmp_path.rglob("*.nbc"))
    subprocess.run([sys.executable, "-c", USES], check=True)
    assert compiled and set(tmp_path.rglob("*.nbc")) == compiled


def test_by_default_every_view_and_agent_of_every_scenario_is_a_task():
    labels = {task.label for stage in tasks.stages((), None, None, True) for task in stage}
    assert labels >= {"ants with the view fields", "planner in agario", "the trainers in halite-solo"}


@pytest.mark.parametrize(("names", "views"), [(["rul"], None), (None, ["plane"])])
def test_a_misspelt_name_is_refused_before_any_work(names, views):
    with pytest.raises(InputError, match="did you mean"):
        tasks.stages(["snake"], names, views, False)


def helpers():
    """The arguments of each process that compiles alongside this one."""
    lines = [child.cmdline() for child in psutil.Process().children() if child.status() != "zombie"]
    return [words[words.index(alongside.__name__) + 2 :] for words in lines if alongside.__name__ in words]


def test_agents_are_compiled_alongside_only_while_a_command_compiles(monkeypatch):
    monkeypatch.setattr(alongside, "available_cores", lambda: 2)
    envs.batch("ants")
    with alongside.alongside(envs.scenario("ants:turns=9"), ["ppo", "mine=greedy:x=1", "exec:bot", "my:Bot"]):
        assert not helpers()
        for _ in range(2):
            Compiled(eval("lambda: 1"), "a game")()
        assert helpers() == [["ants", "fields", "rule", "ppo", "greedy"]]
    assert not helpers()


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_for_a_game_that_was_never_compiled_the_other_process_starts_at_once(monkeypatch):
    monkeypatch.setattr(alongside, "available_cores", lambda: 2)
    scenario = envs.scenario("snake")
    monkeypatch.setattr(scenario.engine, "reset", kernel(eval("lambda state, game, seed: None")))
    with alongside.alongside(scenario, ["a-typo"]):
        assert helpers() == [["snake", "compact", "rule"]]


@pytest.mark.parametrize("name", envs.registry.SOURCES)
def test_the_kernels_that_are_compiled_alongside_are_those_that_the_step_calls(name):
    envs.batch(name)
    with only_cached():
        alongside.compile_parts(envs.scenario(name))


@pytest.mark.parametrize("name", envs.registry.SOURCES)
def test_rule_can_be_compiled_before_its_game(name):
    batch = alongside.Batch(scenario := envs.scenario(name), 1, observe=False)
    bot = alongside.agents.load("rule", scenario)
    bot.start(1)
    assert len(bot.act(batch.sight, batch.rows)) == 0

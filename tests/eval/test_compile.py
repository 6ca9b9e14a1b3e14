import subprocess
import sys

import psutil
import pytest

import envs
from envs.core.errors import InputError
from envs.core.kernel import Compiled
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
"""


@pytest.mark.slow
def test_after_compiling_ahead_nothing_is_left_to_compile(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    flags = ["--env", "snake", "--agents", "random", "--views", "compact", "--no-training", "--jobs", "1"]
    done = subprocess.run([sys.executable, "-m", "eval.compile", *flags], capture_output=True, text=True)
    assert (
        done.stdout.splitlines()[-2:] == ["3 of 3: random in snake", "All is compiled."] and not done.stderr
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


def test_bots_are_compiled_alongside_only_while_a_command_compiles(monkeypatch):
    def helpers():
        lines = [child.cmdline() for child in psutil.Process().children() if child.status() != "zombie"]
        return [words[-3:] for words in lines if alongside.__name__ in words]

    monkeypatch.setattr(alongside, "available_cores", lambda: 2)
    with alongside.alongside(envs.scenario("ants:turns=9"), ["mine=greedy:x=1", "ppo", "exec:bot", "my:Bot"]):
        assert not helpers()
        for _ in range(2):
            Compiled(eval("lambda: 1"), "a game")()
        assert helpers() == [["ants", "rule", "greedy"]]
    assert not helpers()


@pytest.mark.parametrize("name", envs.registry.SOURCES)
def test_rule_can_be_compiled_before_its_game(name):
    batch = alongside.Batch(scenario := envs.scenario(name), 1, observe=False)
    bot = alongside.agents.load("rule", scenario)
    bot.start(1)
    assert len(bot.act(batch.sight, batch.rows)) == 0

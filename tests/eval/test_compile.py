import subprocess
import sys

import pytest

from envs.core.errors import InputError
from eval import precompiling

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
    labels = {task.label for stage in precompiling.stages((), None, None, True) for task in stage}
    assert labels >= {"ants with the view fields", "planner in agario", "the trainers in halite-solo"}


@pytest.mark.parametrize(("names", "views"), [(["rul"], None), (None, ["plane"])])
def test_a_misspelt_name_is_refused_before_any_work(names, views):
    with pytest.raises(InputError, match="did you mean"):
        precompiling.stages(["snake"], names, views, False)

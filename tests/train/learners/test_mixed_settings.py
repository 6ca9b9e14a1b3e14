import json

import pytest

from envs.core.errors import InputError
from tests.train import runs
from tests.train.runs import SOLO, train

pytestmark = pytest.mark.usefixtures("toys")


def test_mixed_settings_share_the_games_and_all_reach_the_buffer(tmp_path):
    config = runs.config("ppo", env="toy:turns=5", mix=("toy:turns=9,players=3",), games=5, out=tmp_path)
    loops = []
    runs.ppo.train(config, loops.append)
    collector = loops[0].collector
    assert [(match.games, match.scenario.seats) for match in collector.matches] == [(3, 2), (2, 3)]
    assert {5, 9} <= {turns for *_, turns in collector.recent}
    assert len({seed for match in collector.matches for seed in match.seeds}) == 5


def test_env_takes_several_settings_on_the_command_line(tmp_path, capsys):
    flags = ["--steps", 500, "--games", 4, "--rollout", 64, "--validation-games", 2, "--final-games", 0]
    assert runs.command("ppo", "--env", SOLO, f"{SOLO},size=40", *flags, "--out", tmp_path) == 0
    assert json.loads((tmp_path / "config.json").read_text())["config"]["mix"] == [f"{SOLO},size=40"]
    assert f"{SOLO} and {SOLO},size=40: " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("toy", "not another scenario"),
        (f"{SOLO},win_reward=3", "not in rewards"),
        (f"{SOLO},gamma=0.5", "not in rewards"),
    ],
)
def test_settings_that_one_network_cannot_share_are_refused(other, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        train("ppo", tmp_path / "run", mix=(other,))
    assert not (tmp_path / "run").exists()

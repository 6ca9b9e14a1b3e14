import numpy as np
import pytest

from envs.core.errors import InputError
from eval.conformance.random_play import legal
from tests.train import runs
from tests.train.runs import curve, train, weights
from train.learners.central_critic import CentralCritic
from train.learners.collector import Collector
from train.learners.learner import Learner, training_scenario


def test_a_unit_is_credited_with_all_that_its_team_earns_until_the_game_ends():
    """With gamma and lambda 1, and a critic that has not learnt yet, an advantage is the score to come."""
    settings = {"gamma": 1.0, "gae_lambda": 1.0, "shaping": 0.0, "bonuses": 0.0, "critic": "central"}
    config = runs.config("ppo", env="halite:turns=20", games=3, **settings)
    learner = Learner(config, training_scenario(config))
    collector = Collector.for_learner(learner, 10_000)
    critic, match, games = CentralCritic(config, learner, collector), collector.match, np.arange(3)
    collector.start(0)
    rows, finals = [], {}
    for _ in range(70):
        banks, first = (
            match.state.players["bank"][games, match.seats],
            collector.buffer.count - len(match.rows),
        )
        rows += [(first + at, match.seeds[game], banks[game]) for at, game in enumerate(match.rows.game)]
        critic.watch()
        collector.step(legal(match.rows))
        finals |= dict(zip(match.finished.seed, match.finished.score, strict=True))
    indices, to_come = np.array([(at, finals[seed] - bank) for at, seed, bank in rows if seed in finals]).T
    advantages, _ = critic.learn(indices, 0.0, np.random.default_rng(0))
    assert advantages == pytest.approx(to_come * learner.scenario.options.reward_scale, abs=0.1)
    assert to_come.min() < -2000


@pytest.mark.parametrize("env", ["halite:turns=20", "snake:turns=20", "ants:turns=20"])
def test_the_teams_advantage_changes_what_is_learnt_by_its_weight(env, tmp_path):
    def run(name, **settings):
        return train("ppo", tmp_path / name, env=env, games=4, steps=600, validations=1, **settings)

    light, heavy = run("light", critic="central"), run("heavy", critic="central", team_weight=1.0)
    assert weights(light) != weights(heavy)
    assert curve(heavy, "train/team_explained_variance")


def test_a_game_without_teams_is_refused(tmp_path):
    with pytest.raises(InputError, match="needs teams"):
        train("ppo", tmp_path, critic="central")

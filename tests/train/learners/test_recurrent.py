import numpy as np
import pytest
import torch

import agents
import envs
from envs.core import seeds
from envs.core.errors import InputError
from envs.core.match import Match
from eval.games import play
from eval.viewer.playback import Playback
from tests.envs import cues
from tests.train import runs
from tests.train.runs import train
from train.learners.collector import Collector
from train.learners.learner import Learner, training_scenario
from train.learners.rollout import Rollout

pytestmark = pytest.mark.usefixtures("toys")


def scores(run, spec, games=32):
    scenario = envs.scenario(spec)
    return play(scenario, agents.load(str(run), scenario), seeds.validation_seeds(games)).scores


@pytest.mark.parametrize(
    ("trainer", "settings"),
    [("ppo", {"rollout": 1024}), ("dqn", {"n_steps": 1, "buffer_size": 5000})],
)
def test_only_a_network_with_memory_wins_a_game_that_needs_it(trainer, settings, tmp_path):
    settings |= {"env": "cues", "steps": 25_000, "batch_size": 256, "learning_rate": 1e-2, "validations": 1}
    with cues.registered():
        gru, mlp = (train(trainer, tmp_path / name, network=name, **settings) for name in ("gru", "mlp"))
        assert (scores(gru, "cues") == cues.BEST).all()
        assert scores(mlp, "cues").mean() < 0.6 * cues.BEST


@pytest.mark.parametrize("length", [1, 3, 100])
def test_sequences_give_each_row_once_with_the_logits_that_it_was_played_with(length):
    config = runs.config("ppo", env="toy", network="gru", sequence_length=length, games=4)
    learner, rng = Learner(config, training_scenario(config)), np.random.default_rng(0)
    torch.nn.init.normal_(learner.network.head.weight)
    collector = Collector.for_learner(learner, 2000)
    collector.start(0)
    for _ in range(2):
        rollout = Rollout(learner, collector, 900)
        while not rollout.is_full:
            rollout.step(
                [(rng.random(masks.shape) * masks.numpy()).argmax(1) for _, masks in rollout.predict()]
            )
        rollout.finish(0.9, 0.9)
        again, played = np.full(len(rollout.logits), np.nan), rollout.logits[:, 0].numpy()
        for rows, observations, _, _, recall in rollout.batches(200, 1, rng):
            assert np.isnan(again[rows]).all()
            again[rows] = learner.network(observations, recall)[0][:, 0].detach()
        assert again == pytest.approx(played, abs=1e-4)


@pytest.fixture
def restless(tmp_path):
    """A barely trained agent, whose choices hang on its memory."""
    agent = agents.load(str(train("ppo", tmp_path, env="toy", network="gru")), envs.scenario("toy"))
    agent.network.head.weight.normal_(generator=torch.Generator().manual_seed(0))[:, :16] = 0
    agent.temperature = None
    return agent


def test_a_game_does_not_depend_on_the_others_in_its_batch_or_on_earlier_ones(restless):
    games, restless.temperature = seeds.validation_seeds(6), 1.0
    together = play(restless.scenario, restless, games).scores
    assert [
        play(restless.scenario, restless, [seed]).scores[0].tolist() for seed in games
    ] == together.tolist()
    assert len(np.unique(together)) > 1


def test_a_snapshot_holds_an_opponents_memory(restless):
    match = Match(restless.scenario, 3, restless)
    match.reset(seeds.FIRST_VALIDATION_SEED)

    def go_on(steps):
        return [match.step(np.zeros(len(match.rows), np.int64))[2].scores.tolist() for _ in range(steps)]

    go_on(10)
    snapshot = match.snapshot()
    first = go_on(60)
    match.restore(snapshot)
    assert go_on(60) == first


def test_the_viewer_explains_the_choice_that_was_made_and_changes_no_later_one(restless):
    plain = Playback.start(restless.scenario, [restless], 1).finish()
    playback = Playback.start(restless.scenario, [restless], 1)
    while not playback.is_over:
        own, *_ = decisions = playback.decide(explain=True)
        if own.chosen is not None:
            assert [np.nanargmax(why.values) for why in own.explanations] == own.chosen.numbers.tolist()
        playback.play(decisions)
    assert list(playback.replay().scores) == list(plain.scores)


def test_random_symmetries_are_refused_under_a_memory(tmp_path):
    with pytest.raises(InputError, match="augment"):
        train("ppo", tmp_path, network="gru", symmetry="augment")

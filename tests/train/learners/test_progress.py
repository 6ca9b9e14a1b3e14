"""What a run shows and keeps while it trains."""

import numpy as np
import pytest
import torch

import agents
import envs
from agents import store
from tests.train import runs
from tests.train.runs import SOLO, curve, stopped, train
from train import dqn, ppo
from train.learners import loop
from train.runs.checkpoint import CHECKPOINT

pytestmark = pytest.mark.usefixtures("toys")


def values(run, tag):
    return np.array([value for _, value in curve(run, f"train/{tag}")])


def test_ppo_logs_what_stable_baselines3_logs(tmp_path):
    run = train("ppo", tmp_path, env="toy", epochs=4, learning_rate=0.03, steps=5000)
    assert 0 < values(run, "approx_kl").max() < 1 and values(run, "approx_kl").min() > -1e-6
    assert 0 < values(run, "clip_fraction").max() < 1
    assert values(run, "entropy_loss") == pytest.approx(-values(run, "exploration"))
    assert 0 < values(run, "explained_variance").max() <= 1
    assert (values(run, "value_loss") > 0).all() and (values(run, "gradient_norm") > 0).all()
    assert len(values(run, "policy_gradient_loss"))


def test_the_mean_q_value_comes_to_the_discounted_sum_of_rewards(tmp_path):
    settings = {"gamma": 0.5, "shaping": 0, "steps": 16_000, "games": 64, "learning_rate": 0.03}
    run = train("dqn", tmp_path, env="grazing:players=1,max_episode_steps=3", **settings)
    assert values(run, "mean_q")[-10:].mean() == pytest.approx(2, abs=0.3)


def test_progress_is_printed_before_the_first_validation(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(loop, "FIRST_LINE_SECONDS", 0)
    train("ppo", tmp_path, quiet=False, validations=1)
    first, *_, last = (line for line in capsys.readouterr().out.splitlines() if line.startswith("step "))
    assert "steps/s" in first and "validation" not in first and "validation" in last


def test_ppos_checkpoint_holds_no_rollout_that_it_has_learnt_from(tmp_path):
    with stopped(0.5):
        train("ppo", tmp_path, view="planes", rollout=2048, steps=8192, batch_size=2048, validations=1)
    assert (tmp_path / CHECKPOINT).stat().st_size < 2048 * envs.scenario(SOLO, view="planes").layout.size / 4


def test_self_play_keeps_the_network_of_every_validation(tmp_path):
    run = train("ppo", tmp_path, env="toy", opponents=("self",))
    versions = sorted((run / loop.VERSIONS).iterdir())
    steps = [step for step, _ in curve(run, "score/validation")]
    assert [store.load(path).settings["steps"] for path in versions] == steps
    assert agents.load(versions[0], envs.scenario("toy")).options["view"] == "compact"


def test_the_barrier_pushes_as_hard_on_a_sure_choice_and_spares_what_is_ruled_out():
    logits = torch.tensor([[0.0, -12.0, -30.0], [0.0, -1e9, -1e9]], requires_grad=True)
    ppo.log_barrier(logits.log_softmax(1)).backward()
    assert logits.grad.numpy() == pytest.approx(np.array([[2, -2, 0], [0, 0, 0]]), abs=1e-4)


def test_epsilon_explores_most_where_an_action_is_seldom_open():
    is_open = np.array([[True, False, True]] + [[True, True, False]] * 99)
    mixed = dqn.with_epsilon(np.eye(3, dtype=np.float32)[[0] * 100], is_open, 0.001)
    assert mixed.sum(1) == pytest.approx(1) and not mixed[~is_open].any()
    assert mixed[:, 1].sum() == pytest.approx(mixed[:, 2].sum())


@pytest.mark.parametrize("network", ["centred", "cnn", "paper"])
def test_a_new_network_scales_each_plane_by_its_own_range(network, tmp_path):
    run = train("ppo", tmp_path, view="planes", network=network, steps=128, validations=1)
    agent = agents.load(run, envs.scenario(SOLO))
    inputs = []
    first = next(layer for layer in agent.network.modules() if isinstance(layer, torch.nn.Conv2d))
    first.register_forward_pre_hook(lambda _, given: inputs.append(given[0].amax((0, 2, 3))))
    agent.network(torch.tensor([255, 250, 1], dtype=torch.uint8).repeat_interleave(33 * 33)[None])
    assert inputs[0] == pytest.approx(inputs[0][0].item())


def test_without_a_pool_self_play_learns_from_every_seat(tmp_path):
    seats = set()
    config = runs.config("ppo", env="toy:players=3", opponents=("self",), pool_size=0, out=tmp_path)
    ppo.train(
        config, lambda run: seats.update(zip(run.collector.rows.game, run.collector.rows.player, strict=True))
    )
    assert len(seats) == 3 * config.games
    assert len(list((tmp_path / loop.VERSIONS).iterdir())) == config.validations

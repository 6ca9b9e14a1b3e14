from dataclasses import replace

import numpy as np
import pytest
import torch

import agents
import envs
from agents import store
from agents.networks import Network, NetworkSpec, pose
from agents.networks import agent as network
from envs.core.errors import InputError
from envs.core.grid import DX, DY
from envs.core.observer import Observer
from envs.halite.referee import Referee
from eval import comparison


def saved(path, spec, body="mlp", temperature=None):
    scenario = envs.scenario(spec)
    model = Network(NetworkSpec(body, (32,)), scenario.layout, len(scenario.game.actions))
    model.initialise(1.0, torch.Generator().manual_seed(2))
    agent = network.NetworkAgent(scenario, model, standard_pose=True, temperature=temperature)
    settings, arrays = agent.to_stored(steps=0)
    store.save(path, store.Stored(network.KIND, scenario.name, settings, "", arrays))
    return str(path)


@pytest.mark.parametrize(
    ("spec", "body"),
    [
        ("halite-solo:turns=60", "mlp"),
        ("halite-solo:turns=20,view=planes", "cnn"),
        ("halite:turns=20", "mlp"),
    ],
)
@pytest.mark.parametrize("temperature", [None, 1.0])
def test_a_network_plays_the_same_for_any_batch_size_and_threads(spec, body, temperature, tmp_path):
    name, results, before = saved(tmp_path / "net", spec, body, temperature), set(), torch.get_num_threads()
    for batch_size, threads in ((1, 1), (7, 2), (64, 1)):
        torch.set_num_threads(threads)
        result = comparison.compare(
            envs.scenario(spec), [name], range(1, 10), batch_size=batch_size, threads=threads
        )
        results.add(result.entries[0].scores.tobytes())
    torch.set_num_threads(before)
    assert len(results) == 1


def test_a_sampling_network_draws_legal_actions_by_their_probabilities(tmp_path):
    batch = envs.batch("halite-solo", 2000, 500_000)
    agent = agents.load(saved(tmp_path / "net", "halite-solo", temperature=1.0), batch.scenario)
    actions = agent.act(batch.sight, batch.rows)
    probabilities = np.nan_to_num([each.values for each in agent.explain(batch.sight, batch.rows, actions)])
    assert batch.rows.mask[np.arange(2000), actions].all()
    assert np.bincount(actions, minlength=5) / 2000 == pytest.approx(probabilities.mean(0), abs=0.04)
    assert np.mean(actions == probabilities.argmax(1)) < 0.5


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("halite", "made for the scenario 'halite-solo', not 'halite'"),
        ("halite-solo:view=planes", "trained with view=compact, and the scenario has view=planes"),
        ("halite-solo:frames=2", "trained with frames=1, and the scenario has frames=2"),
    ],
)
def test_weights_for_another_scenario_or_view_are_refused(spec, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        agents.load(saved(tmp_path / "net", "halite-solo"), envs.scenario(spec))


@pytest.mark.parametrize(
    ("settings", "arrays", "cause"),
    [
        ({"shape": [5]}, {}, r"a view of shape \(5,\)"),
        ({"design": {"body": "mlp", "hidden": [4096, 4096]}}, {}, "do not fit"),
        ({}, {"head.bias": np.full(6, np.nan, np.float32)}, "not all finite"),
    ],
)
def test_weights_that_contradict_their_header_are_refused(settings, arrays, cause, tmp_path):
    name = saved(path := tmp_path / "net", "halite-solo")
    stored = store.load(path)
    store.save(path, replace(stored, settings=stored.settings | settings, arrays=stored.arrays | arrays))
    with pytest.raises(InputError, match=cause):
        agents.load(name, envs.scenario("halite-solo"))


def seen(scenario, world, marks, action=None):
    """The row of a ship on mark 1 whose shipyard is on mark 2, after any step."""
    (x, y), home = (np.argwhere(marks == mark)[0, ::-1] for mark in (1, 2))
    if action is not None:
        x, y = (x + DX[action]) % 32, (y + DY[action]) % 32
    game = Referee(scenario.config.rules, 0)
    game.stage(world, [home], [0], [(0, x, y, 700)])
    return Observer(scenario).rows(game.state)


@pytest.mark.parametrize("view", envs.scenario("halite-solo").game.views)
@pytest.mark.parametrize("ship", [(3, 30), (14, 9)])
def test_the_symmetry_tables_are_those_of_the_turned_world(view, ship):
    scenario = envs.scenario("halite-solo", view=view)
    symmetries, masks = scenario.layout.symmetries, np.ones((1, 5), bool)
    world, marks = np.random.default_rng(0).integers(0, 1000, (32, 32)), np.zeros((32, 32), int)
    marks[ship], marks[8, 5] = 1, 2
    poses = set()
    for index, (flips, turns) in enumerate(np.ndindex(2, 4)):
        turned = [np.rot90(plane.T if flips else plane, turns) for plane in (world, marks)]
        for action in range(4):
            real = symmetries.actions[index, action]
            assert pose.transform_actions(symmetries, index, real) == action
            before = seen(scenario, world, marks, real).observation.reshape(1, -1).copy()
            expected, _ = pose.transform(symmetries, np.array([index]), before, masks)
            assert (seen(scenario, *turned, action).observation.reshape(1, -1) == expected).all()
        poses.add(pose.Posed(scenario.layout, seen(scenario, *turned), True).observations.tobytes())
    assert len(poses) == 1

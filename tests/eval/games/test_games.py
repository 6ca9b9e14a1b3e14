import numpy as np
import pytest

import agents
import envs
from eval import games
from eval.viewer import record
from tests.envs import toy


def test_games_of_unequal_length_give_the_same_results_at_batch_1_7_and_64():
    with toy.registered():
        scenario = envs.scenario("toy:energy=0")
        alone, *batched = (
            games.play(scenario, agents.load("random", scenario), range(1, 81), batch_size=size)
            for size in (1, 7, 64)
        )
        batch = envs.batch(scenario.spec, 80, seed=1, autoreset=False)
        bot = agents.load("random", scenario)
        for _ in range(15):
            batch.step(bot.act(batch.sight, batch.rows))
    assert 0 < batch.live.sum() < 80
    for outcomes in batched:
        assert np.array_equal(outcomes.scores, alone.scores) and np.array_equal(outcomes.ranks, alone.ranks)


@pytest.mark.parametrize("spec", ["halite:turns=60"])
def test_evaluated_and_recorded_networks_take_no_masked_action(spec, monkeypatch, one_torch_thread):
    scenario = envs.scenario(spec)
    agent, masks = agents.load("ppo", scenario), []
    act = agent.act

    def watched(sight, rows):
        actions = act(sight, rows)
        masks.extend(zip(rows.mask[np.arange(len(rows)), actions], rows.mask.all(axis=1), strict=True))
        return actions

    monkeypatch.setattr(agent, "act", watched)
    games.play(scenario, agent, [500_000])
    taken_is_legal, all_are_legal = np.transpose(masks)
    assert taken_is_legal.all() and not all_are_legal.all()

    recorded = np.frombuffer(record(scenario, ["ppo", "clone"], seed=500_000).actions, "<i4")
    batch = envs.batch(spec, seed=500_000, autoreset=False)
    while count := len(batch.rows):
        actions, recorded = recorded[:count], recorded[count:]
        assert batch.rows.mask[np.arange(count), actions].all()
        batch.step(actions)
    assert not len(recorded)


def test_each_agent_sees_the_frames_that_its_own_options_name():
    class Looker:
        options, shapes = {"view": "compact"}, set()

        def start(self, games):
            pass

        def act(self, sight, rows):
            self.shapes.add(rows.observation.shape[1:])
            return rows.mask.argmax(axis=1)

    games.play(envs.scenario("halite:turns=5,frames=2"), Looker(), [1], opponents="ppo")
    assert Looker.shapes == {envs.scenario("halite").layout.shape}
    assert len(envs.batch("halite:frames=2", games=1, opponents="ppo").rows) == 1

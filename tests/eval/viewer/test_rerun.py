import msgspec
import numpy as np
import pytest

import envs
from agents import loading
from envs.core.match.memory import memory_of
from eval.viewer import Playback, play_on, record, rerun

AGENTS = [(name, agent) for name in envs.registry.names() for agent in loading.built_in(envs.scenario(name))]


@pytest.mark.parametrize(("name", "agent"), [*AGENTS, ("toy", "rule")])
def test_every_built_in_agent_repeats_its_decision_and_explains_without_a_trace(name, agent):
    scenario = envs.scenario(name, turns=24)
    replay = record(scenario, [agent], seed=2)
    moment = rerun(replay, turn=replay.steps // 2 + 1, seat=0)
    assert moment.matches and np.array_equal(moment.actions, moment.recorded)
    assert np.array_equal(moment.decide(), moment.recorded)
    assert moment.explanations or not scenario.source.startswith("envs.")

    quiet, talkative = (Playback.start(scenario, [agent], seed=2) for _ in range(2))
    while not quiet.is_over:
        quiet.play(quiet.decide())
        talkative.play(talkative.decide(explain=True))
    assert talkative.replay() == replay
    memories = (memory_of(playback.players[0].agent).items() for playback in (quiet, talkative))
    for (key, ours), (_, theirs) in zip(*memories, strict=True):
        assert np.array_equal(ours, theirs) or ours.tobytes() == theirs.tobytes(), key


@pytest.mark.parametrize("agent", ["dqn", "ppo"])
def test_a_networks_best_value_is_its_action_in_every_pose(agent):
    playback = Playback.start(envs.scenario("halite-solo:turns=100"), [agent], seed=4)
    while not playback.is_over:
        (decision,) = decisions = playback.decide(explain=True)
        values = decision.explanations[0].values
        assert np.nanargmax(values) == playback.play(decisions).numbers[0]
        assert np.array_equal(np.isfinite(values), decision.rows.mask[0])
        assert agent == "dqn" or np.nansum(values) == pytest.approx(1)


def test_the_fleets_most_appealing_move_is_its_action():
    playback, moves = Playback.start(envs.scenario("halite"), [], seed=4), 0
    while playback.turn < 80:
        (decision,) = decisions = playback.decide(explain=True)
        for why, action in zip(decision.explanations, playback.play(decisions).numbers, strict=True):
            if why.values is not None and np.isfinite(why.values).any():
                assert why.values[action] == np.nanmax(why.values)
                moves += 1
    assert moves > 500


def test_another_agent_is_told_apart_from_the_record():
    replay = record(envs.scenario("halite-solo:turns=60"), ["rule"])
    moments = [rerun(replay, turn, agents=["random"]) for turn in range(20, 26)]
    assert any(not moment.matches and "NOT as recorded" in str(moment) for moment in moments)


def test_playing_on_keeps_the_past_and_changes_the_future(scenario):
    replay = record(scenario, ["random"], seed=2)
    turn = replay.steps // 3
    same = play_on(replay, turn, "random", seat=0)
    assert msgspec.structs.replace(same, names=replay.names) == replay
    other = play_on(replay, turn, "rule", seat=0)
    assert other.names[0] == "random, then rule" and other.actions != replay.actions
    pictures = [scenario.game.describe(rerun(game, turn, 0).playback.state, 0) for game in (replay, other)]
    assert pictures[0] == pictures[1]


def test_a_rival_that_stands_in_while_playing_on_is_named():
    replay = record(envs.scenario("halite:turns=24"), ["ga"])
    assert play_on(replay, 9, "idle", 1, ["random"]).names == ["ga, then random", "rule, then idle"]
    assert play_on(replay, 9, "idle", 1, ["ga"]).names == ["ga", "rule, then idle"]


@pytest.mark.parametrize(
    ("turn", "seat", "cause"),
    [(0, None, "begins at turn 1"), (30, None, "ends at turn 30"), (5, 1, "seat=1 is not allowed")],
)
def test_turns_and_seats_outside_the_game_are_refused(turn, seat, cause):
    with pytest.raises(envs.InputError, match=cause):
        rerun(record(envs.scenario("halite-solo:turns=30")), turn, seat)

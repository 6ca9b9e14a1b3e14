"""Every game with a protocol on standard input and output, from both of its ends."""

import psutil
import pytest

import agents
import envs
from eval import games
from eval.games import agent_specs
from tests.envs.wires import over_the_wire

GLANCER = "tests.envs.wires:Glancer"
NAMES = [name for name in envs.registry.names() if envs.scenario(name).game.wire]


@pytest.fixture(params=NAMES)
def scenario(request):
    return agent_specs.with_bot_settings(envs.scenario(request.param, turns=24), ["exec:bot"])


def test_a_bot_that_reads_only_messages_sees_what_it_sees_in_a_batch(scenario):
    boards = []
    for agent in agents.load(GLANCER, scenario), over_the_wire(GLANCER, scenario):
        match = envs.batch(scenario.spec, games=2, seed=3, seat=scenario.seats - 1, autoreset=False)
        agent.start(2)
        match.invite(agent)
        while match.live.any():
            match.step(agent.act(match.sight, match.rows))
        boards.append([scenario.game.describe(match.state, game) for game in range(2)])
    assert not agent.take_faults()
    assert boards[0] == boards[1]


def test_the_baseline_plays_from_messages_without_a_fault(scenario):
    agent = over_the_wire("rule", scenario)
    games.play(scenario, agent, [1], threads=1)
    assert not agent.take_faults()


@pytest.mark.parametrize(
    "bot", ["echo last words >&2", "echo last words >&2; cat /dev/zero", "echo last words >&2; yes nonsense"]
)
def test_a_broken_bot_is_put_out_and_its_games_end(scenario, bot):
    before, agent = psutil.Process().children(), agents.load(f"exec:patience=100:{bot}", scenario)
    outcomes, faults = games.play(scenario, agent, [1, 2], threads=1), agent.take_faults()
    assert len(faults) == 2 * scenario.seats
    assert {fault.stderr for fault in faults} == {"last words\n"}
    assert not outcomes.won.any() or scenario.seats == 1
    assert set(psutil.Process().children()) <= set(before)

import numpy as np
import pytest

import agents
import envs
from envs.ants.client import Client
from envs.core.errors import InputError
from eval import games

SCENARIO = envs.scenario("ants:turns=5")
SETUP = ["turn 0", "loadtime 9000", "turntime 1000", "rows 20", "cols 31", "player_seed -5", "ready"]


def bot(answer, ending=":"):
    loop = f"case $word in ready) echo GO;; go) {answer};; end) {ending};; esac"
    return agents.load(f"exec:patience=100:while read -r word rest; do {loop}; done", SCENARIO)


def test_invalid_lines_cost_nothing_and_the_end_is_announced(tmp_path):
    agent = bot("echo nonsense; echo o 999 0 n; echo ' Go '", f"cat >>{tmp_path}/end")
    outcomes = games.play(SCENARIO, agent, [1], threads=1)
    assert not agent.take_faults() and (outcomes.scores == 1).all()
    assert (tmp_path / "end").read_text().count("status survived") == 2


def test_a_bot_that_exits_is_dropped():
    agent = bot("exit")
    outcomes = games.play(SCENARIO, agent, [1], threads=1)
    assert [fault.turn for fault in agent.take_faults()] == [1, 1]
    assert (outcomes.scores == 0).all() and (outcomes.opponent_scores == 3).all()


def test_the_time_limits_are_the_engines():
    assert Client(SCENARIO.config, iter(SETUP)).limits[:2] == (9, 1)
    with pytest.raises(InputError, match="turntime"):
        Client(SCENARIO.config, iter(["turntime soon", *SETUP[3:]]))


@pytest.mark.parametrize(("heard", "row"), [(True, 4), (False, 5)])
def test_an_ant_keeps_its_id_whether_or_not_its_order_came_in_time(heard, row):
    client = Client(SCENARIO.config, iter(SETUP))
    first = client.show(["turn 1", "a 5 5 0", "go"], True).ants[0, 0, 0].copy()
    assert client.answer(np.array([0]), np.array([0])) == "o 5 5 n\ngo\n"
    later = client.show(["turn 2", f"a {row} 5 0", "go"], heard).ants[0, 0, 0]
    assert (later.id, later.y) == (first.id, row)


def test_a_message_without_end_is_refused():
    with pytest.raises(InputError, match="without 'ready'"):
        Client(SCENARIO.config, iter(lambda: "turn 0", None))

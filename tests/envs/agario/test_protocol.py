import json

import pytest

import agents
import envs
from envs.agario import protocol
from envs.agario.client import Client
from envs.agario.host import Host
from envs.agario.state import COAST, MOVE, SPLIT
from envs.core.errors import InputError
from envs.core.match.agent_runner import AgentRunner
from envs.core.wire import Fault
from eval import games
from eval.games import agent_specs

SCENARIO = envs.scenario("agario:repeat=1,ticks=30")
ENEMY = {"T": "P", "Id": "4.1", "X": 1, "Y": 1, "M": 40, "R": 12}
SECOND_STEERS = """read -r line; while read -r line; do
    case $line in *'"Mine":[{"Id":"2"'*) echo '{"X":9e300,"Y":0}';; *) echo '{"X":1}';; esac
done"""


def opening():
    host = Host(SCENARIO.config, 0, 0, 1)
    return host.prompt(envs.batch(SCENARIO.spec, seed=1).state).splitlines()


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ('{"X":1.5,"Y":2,"Split":true,"Eject":true}', (1.5, 2, SPLIT)),
        ('{"X":true,"Y":[2],"Split":1}', (0, 0, MOVE)),
        ('{"Debug":"lost"}', (0, 0, COAST)),
    ],
)
def test_an_answer_is_read_as_the_server_reads_it(line, command):
    assert protocol.read_command(line) == command


@pytest.mark.parametrize(
    "line",
    [
        "",
        "[1]",
        '{"X":NaN,"Y":1}',
        json.dumps({"X": 1, "Y": 1, "S": "x" * 3000}),
        json.dumps({"X": 10**400, "Y": 1}),
    ],
    ids=len,
)
def test_text_that_is_no_object_is_a_fault(line):
    with pytest.raises(Fault):
        protocol.read_command(line)


def test_a_bot_without_a_target_coasts_beside_one_that_steers():
    bot = agents.load(f"exec:patience=100:{SECOND_STEERS}", SCENARIO)
    batch = envs.batch(SCENARIO.spec, seed=1, autoreset=False)
    batch.invite(bot)
    before = batch.state.own[["x", "y"]][0, :, 0].tolist()
    while batch.live[0]:
        batch.step(bot.act(batch.sight, batch.rows))
    after = batch.state.own[["x", "y"]][0, :, 0].tolist()
    assert [old != new for old, new in zip(before, after, strict=True)] == [False, True, False, False]
    assert not bot.take_faults()


def test_a_contest_bot_needs_a_turn_for_each_tick():
    with pytest.raises(InputError, match="agario:repeat=1"):
        agents.load("exec:bot", envs.scenario("agario"))
    assert (
        agent_specs.with_bot_settings(envs.scenario("agario"), ["rule", "own=exec:bot"]).spec
        == "agario:repeat=1"
    )
    assert agent_specs.with_bot_settings(envs.scenario("agario"), ["rule"]).spec == "agario"


def test_an_agent_that_decides_every_fourth_tick_scores_the_same_over_the_wire():
    turns, ticks = (envs.scenario("agario", players=1, ticks=800, repeat=repeat) for repeat in (4, 1))
    batch, host = envs.batch(ticks.spec, seed=2, autoreset=False), Host(ticks.config, 0, 0, 2)
    client = None
    while batch.live[0]:
        lines = iter(host.prompt(batch.state).splitlines())
        if client is None:
            client = Client(turns.config, lines)
            told = turns.with_config(client.config)
            runner = AgentRunner(told, agents.load("rule", told), 0, seed=2)
        state = client.show(message := client.read(lines), True)
        answer = client.idle(message) if state is None else client.answer(None, runner.decide(state)[1])
        batch.step(host.actions(batch.state, [answer], batch.rows.slot))
    assert batch.finished.score == games.play(turns, agents.load("rule", turns), [2]).scores > 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda constants, view: constants.pop("VISCOSITY"), "lack VISCOSITY"),
        (lambda constants, view: constants.update(MAX_FRAGS_CNT=17), "max_fragments"),
        (lambda constants, view: view["Mine"][0].update(Id="5"), "a view"),
        (lambda constants, view: view["Mine"][0].update(M=0), "a view"),
        (lambda constants, view: view.update(Mine=view["Mine"] * 17), "a view"),
        (lambda constants, view: view.update(Objects=[{"T": "F", "X": 1, "Y": 1}] * 3000), "3000 food"),
        (lambda constants, view: view.update(Objects=[ENEMY] * 17), "over 16 fragments"),
        (lambda constants, view: view.update(Objects=[ENEMY | {"Id": view["Mine"][0]["Id"]}]), "bot's id"),
    ],
)
def test_a_damaged_message_is_refused(change, cause):
    messages = list(map(json.loads, opening()))
    change(*messages)
    lines = map(json.dumps, messages)
    with pytest.raises(InputError, match=cause):
        client = Client(SCENARIO.config, lines)
        client.show(client.read(lines), True)


def test_a_dead_player_still_answers():
    client = Client(SCENARIO.config, iter(opening()))
    message = client.read(iter(['{"Mine":[],"Objects":[]}']))
    assert client.show(message, True) is None
    assert protocol.read_command(client.idle(message))[2] == MOVE

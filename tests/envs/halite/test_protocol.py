import numpy as np
import pytest

import agents
import envs
from envs.core.errors import InputError
from envs.core.wire import Fault
from envs.halite.client import Client
from envs.halite.config import Config, FleetConfig
from envs.halite.host import Host
from envs.halite.protocol import Setup, Update
from envs.halite.referee import Referee
from envs.halite.state import CONSTRUCT, SPAWN, STAY
from eval import games
from tests import ROOT
from tests.envs.wires import over_the_wire

TRANSCRIPT = ROOT / "tests/parity/sample/halite/protocol/two-players.txt"
SMALL = Config(width=8, height=6, turns=9, starting_bank=7000)


def said(sign):
    return [line[2:] for line in TRANSCRIPT.read_text().splitlines() if line.startswith(sign)]


def unordered(update):
    return (
        update.turn,
        [(bank, sorted(ships), rest) for bank, ships, rest in update.fleets],
        sorted(update.cells),
    )


def test_a_bot_is_told_what_the_official_engine_told_it():
    referee, host, official = Referee(SMALL, 3), Host(SMALL, 0, 0, 3), iter(said("<"))
    assert host.openings(referee.state)[0].splitlines() == said("<")[:11]
    setup = Setup.read(official)
    for own, other in zip(said(">")[1:], ["g", "g m 0 w", "", "m 2 n", "", "m 0 s", "m 3 n"], strict=True):
        ours = Update.read(iter(host.prompt(referee.state).splitlines()), setup)
        assert unordered(ours) == unordered(Update.read(official, setup))
        assert host.farewell(referee.state) is None
        referee.play([own, other])
    assert host.farewell(referee.state) == ""


@pytest.fixture
def position():
    """Ships 0 and 1 are player 0's, and 0 is on its shipyard. The bank pays for one dropoff."""
    referee = Referee(SMALL, 3)
    ships = [(0, 2, 3, 0), (0, 0, 0, 0), (1, 4, 4, 0)]
    referee.stage(np.zeros((6, 8), int), [(2, 3), (5, 3)], [4500, 0], ships)
    return referee


@pytest.mark.parametrize(
    "line",
    ["", "g", "c 1", "m0nm1o", "g m 1 e", "c", "g g", "c 0", "g c 1", "m 2 n", "m 7 n", "m 0 n m 0 n", "?"],
)
def test_an_answer_is_a_fault_exactly_when_the_referee_terminates_its_player(position, line):
    try:
        Host(SMALL, 0, 0, 3).actions(position.state, [line], np.arange(3))
        is_fault = False
    except Fault:
        is_fault = True
    position.play([line, ""])
    assert is_fault == position.state.players[0, 0].terminated


def test_our_answer_leaves_out_the_orders_that_would_be_a_fault(position):
    host = Host(SMALL, 0, 0, 3)
    lines = iter((host.openings(position.state)[0] + host.prompt(position.state)).splitlines())
    client = Client(SMALL, lines)
    client.show(client.read(lines), True)
    assert client.answer(np.arange(3), np.array([SPAWN, CONSTRUCT, CONSTRUCT])) == "g\n"
    assert client.answer(np.arange(3), np.array([CONSTRUCT, SPAWN, CONSTRUCT])) == "c 1\n"
    assert client.answer(np.arange(3), np.array([0, 2, STAY])) == "m 0 e\n"


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("halite-solo", "rule"),
        ("halite-solo:turns=80", "dqn"),
        ("halite:turns=260", "rule"),
        ("halite:turns=260,players=4", "expert"),
        ("halite:turns=60,players=4,size=40", "random"),
        ("halite:turns=80", "ppo"),
    ],
)
def test_an_agent_scores_the_same_over_the_wire(spec, name):
    scenario = envs.scenario(spec)
    remote = over_the_wire(name, scenario)
    direct, relayed = (
        games.play(scenario, one, [7], threads=1) for one in (agents.load(name, scenario), remote)
    )
    assert not remote.take_faults()
    assert relayed.scores.tolist() == direct.scores.tolist()
    assert relayed.opponent_scores.tolist() == direct.opponent_scores.tolist()


@pytest.mark.parametrize(
    ("at", "line", "cause"),
    [
        (0, "turn 0", "not Halite's constants"),
        (1, "2 2", "do not fit its map"),
        (3, "1 8 3", "do not fit its map"),
        (5, "1 2 3", "a row of the map"),
        (17, "1 8 3 0", "a ship"),
        (17, "1 -1 3 0", "a ship"),
        (16, "2 1 0 6000", "a player"),
    ],
)
def test_a_damaged_message_is_refused(at, line, cause):
    lines = iter([*said("<")[:at], line, *said("<")[at + 1 :]])
    with pytest.raises(InputError, match=cause):
        client = Client(SMALL, lines)
        client.read(lines), client.read(lines)


def test_a_map_that_the_scenario_cannot_show_is_refused():
    with pytest.raises(InputError, match="does not fit the scenario: width=8"):
        Client(FleetConfig(), iter(said("<")))

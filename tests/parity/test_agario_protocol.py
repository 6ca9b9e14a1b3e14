"""Our host says to bots what the original server said, and takes their answers as it did."""

import json
from itertools import groupby

import pytest

from envs.agario import protocol
from envs.agario.host import Host
from envs.agario.referee import Referee
from envs.agario.state import COAST, EJECT, MOVE, SPLIT
from envs.core.wire import Fault
from tests.parity import agario


def command_of(line):
    return None if line is None else (*line[:2], SPLIT if line[2] else EJECT if line[3] else MOVE)


def test_the_dialogue_is_the_originals(agario_dialogue):
    first, *lines, _ = agario.read(agario_dialogue)
    config = agario.config_of(first)
    referee, hosts = Referee(config, first["seed"]), [Host(config, 0, player, 0) for player in range(4)]
    constants, disconnected = lines[0]["to_bot"] + "\n", set()
    for tick, group in groupby(lines[4:], lambda line: line["tick"]):
        group = sorted(group, key=lambda line: line["player"])
        for host, line in zip(hosts, group, strict=True):
            ours = host.prompt(referee.state)
            assert ours.startswith(constants) == (tick == 0)
            ours, theirs = ours.removeprefix(constants), line["to_bot"]
            if tick == 0:
                assert ours == theirs + "\n"
            elif agario.HAS_THE_RECORDINGS_MATHS:
                assert json.loads(ours) == json.loads(theirs)
            elif tick < 100:
                close = json.loads(theirs, parse_float=lambda text: pytest.approx(float(text), abs=1e-6))
                assert json.loads(ours) == close
            try:
                command = protocol.read_command(line["from_bot"])
            except Fault:
                disconnected.add(host)
            is_silent = host in disconnected or command[2] == COAST
            assert (None if is_silent else command) == command_of(line["command"])
        referee.play([line["command"] for line in group])

"""Both ends of a game's protocol in one process, and checks on other processes."""

import time
import zlib

import numpy as np
import psutil

import agents
from agents.external.agent import ContestBot
from envs.core.match.agent_runner import AgentRunner


class Glancer:
    """Its choice changes with any byte of the observation. It needs no dice, as some wires tell no seed."""

    def __init__(self, scenario):
        self.options = {"view": scenario.options.view}

    def start(self, games):
        pass

    def act(self, sight, rows):
        legal = map(np.flatnonzero, rows.mask)
        return [own[zlib.crc32(seen) % len(own)] for own, seen in zip(legal, rows.observation, strict=True)]


class Loopback:
    """A link to one of our agents, which learns of the game from the messages alone."""

    stderr = ""

    def __init__(self, scenario, name):
        self.scenario, self.name, self.client = scenario, name, None

    def cpu_seconds(self):
        return None

    def ask(self, message, ends_answer, seconds):
        lines = iter(message.splitlines())
        answer = "" if self.client else self._greet(lines)
        if not answer:
            update = self.client.read(lines)
            if (state := self.client.show(update, True)) is None:
                answer = self.client.idle(update)
            else:
                rows, actions = self.runner.decide(state)
                answer = self.client.answer(rows.slot, actions)
        assert next(lines, None) is None
        *body, last = answer.splitlines()
        assert ends_answer(last) and not any(map(ends_answer, body))
        return [*body, last]

    def close(self, farewell=""):
        assert not farewell or self.client.read(iter(farewell.splitlines())) is None

    def _greet(self, lines):
        self.client = client = self.scenario.game.wire.client(self.scenario.config, lines)
        told = self.scenario.with_config(client.config)
        self.runner = AgentRunner(told, agents.load(self.name, told), client.player, client.seed)
        return client.hello(self.name)


def over_the_wire(name, scenario):
    return ContestBot(scenario, name, lambda: Loopback(scenario, name), games=1)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True

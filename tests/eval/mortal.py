"""Agents and calls that end the worker which runs them. They keep count in files of the working directory."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from agents.halite.solo.rule import RuleBot


def die_once():
    with suppress(FileExistsError):
        Path("died").touch(exist_ok=False)
        os._exit(9)


def sleep(name):
    Path(name).write_text(str(os.getpid()))
    time.sleep(600)


class Once(RuleBot):
    """Plays like `rule`, but the first worker to get to its tenth turn dies."""

    turns = 0

    def act(self, sight, rows):
        self.turns += 1
        if self.turns == 10:
            die_once()
        return super().act(sight, rows)


class Wild(RuleBot):
    def act(self, sight, rows):
        return super().act(sight, rows) + 99


class Locked(RuleBot):
    def __init__(self, scenario):
        super().__init__(scenario)
        self.lock = threading.Lock()

"""The agent that a network or an SVM learns to imitate."""

from dataclasses import dataclass

from agents import loading
from envs.core.agent import Agent
from envs.core.errors import InputError
from envs.core.match.memory import memory_of, memory_restorer
from envs.core.scenario import Scenario
from train.runs.checkpoint import State


def load_teacher(name: str, scenario: Scenario) -> Agent:
    if loading.is_command(name):
        raise InputError("a contest bot cannot be the --teacher: learn from its --replays")
    return loading.load(name, scenario)


def with_view_of(teacher: Agent, scenario: Scenario) -> Scenario:
    """A teacher that reads a view passes it on to its clone."""
    shared = scenario.seen_by(teacher.options) if teacher.options else scenario
    if "frames" in scenario.given and (frames := shared.options.frames) != scenario.options.frames:
        raise InputError(f"the teacher reads frames={frames}, and its clone must see the same")
    return shared


@dataclass
class TeacherMemory:
    """What a teacher remembers about its games, as a part of a checkpoint."""

    teacher: Agent
    games: int

    def state(self) -> State:
        return dict(memory_of(self.teacher))

    def restore(self, state: State) -> None:
        self.teacher.start(self.games)
        memory_restorer(self.teacher, state)()

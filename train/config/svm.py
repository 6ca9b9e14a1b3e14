"""The settings of the support vector machine."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from envs.core.errors import InputError
from envs.core.settings import between
from train.config import RunConfig


@dataclass(frozen=True)
class SvmConfig(RunConfig):
    """The settings of `train.svm`."""

    TRAINER = "svm"
    AGENTS = ("teacher",)
    ADJUSTABLE = ("final_games",)

    teacher: str | None = None
    """The agent that plays the demonstrations, on training seeds; genetic unless there are --replays."""
    replays: Path | None = None
    """A replay of the contest's engine, or a folder of them, to learn from in place of a teacher."""
    player: str | None = None
    """Whom to follow in the replays: a name, with or without its version, or an id; by default winners."""
    games: Annotated[int, between(1, 100_000)] = 200
    """Games that the teacher plays, or the most replays to use. Held-out games count."""
    hold_out: Annotated[int, between(0, 100_000)] = 5
    """Keep one game in this many out of the fit, to measure accuracy; 0 keeps none out."""
    turns: Annotated[int, between(1, 1_000_000)] = 150
    """Learn from this many first turns of each game."""
    rows: Annotated[int, between(2, 20_000)] = 1000
    """Decisions drawn for the fit, each used in every rotation. Time grows with the square of this."""
    penalty: Annotated[float, between(0.001, 10_000)] = 0.3
    """The SVM's C: what a wrong decision costs, before the classes are balanced."""
    gamma: Annotated[float, between(0.000001, 100)] = 1 / 78
    """The RBF kernel's gamma."""
    validation_games: Annotated[int, between(1, 100_000)] = 100
    """Games on validation seeds, whose score is the one to choose these flags by."""

    def check_used(self, named: Collection[str] = ()) -> None:
        self.check_no_reward()
        if self.replays is not None and self.teacher is not None:
            raise InputError("give either --replays or --teacher, not both")
        if self.replays is None and self.player is not None:
            raise InputError("--player picks a player of --replays, and none are given")
        if self.hold_out == 1:
            raise InputError("--hold-out 1 would leave no game to learn from")

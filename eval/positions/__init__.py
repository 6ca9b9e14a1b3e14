"""Positions from replays, where an environment or a simulator can start. Begin with `from_replay`."""

import os
from pathlib import Path
from typing import Annotated

from envs.core.errors import InputError
from envs.core.position import Position
from envs.core.settings import between, check
from eval.viewer import official_replays
from eval.viewer.playback import Playback
from eval.viewer.replay import MAX_STEPS, SUFFIX, Replay


def from_replay(replay: Replay | str | os.PathLike[str], turn: int) -> Position:
    """Return the position of a recorded game after so many turns.

    Args:
        replay: One of our replays, the path of its `.cgr` file, or the path of a contest's own replay.
        turn: The game's own count of turns, as the viewer shows it.
    """
    turn = check("turn", turn, Annotated[int, between(0, MAX_STEPS)])
    if isinstance(replay, Replay) or Path(replay).suffix.lower() == SUFFIX:
        playback = Playback.of(replay if isinstance(replay, Replay) else Replay.load(replay))
        scenario, states, foreign = playback.scenario, playback.states(), False
    else:
        scenario, recording = official_replays.read(Path(replay))
        states, foreign = recording.states(), True
    turns = []
    for state in states:
        turns.append(int(scenario.engine.turns(state, 0)))
        if turns[-1] == turn:
            return Position(scenario, state, foreign=foreign)
    raise InputError(f"the replay has no turn {turn}: it runs from {turns[0]} to {turns[-1]}")

"""Replays the original Agario engine's traces on ours."""

import gzip
import json
import math
import platform
from dataclasses import asdict
from itertools import pairwise

import numpy as np

from envs.agario.config import CONTEST_NAMES, Config
from envs.agario.position import COLUMNS, Position
from envs.agario.referee import Referee
from envs.agario.rules import ending

STEP_BOUND, TRACE_BOUND = 1e-9, 1e-6
HAS_THE_RECORDINGS_MATHS = (platform.machine(), platform.libc_ver()) == ("aarch64", ("glibc", "2.36"))


def read(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.decode("utf-8-sig").splitlines() if line.strip()]


def config_of(first):
    return Config(repeat=1, **{setting: first["config"][key] for key, setting in CONTEST_NAMES.items()})


def referee_at(config, line):
    return Referee(config, position=Position(**line["state"]))


def seen(state):
    """What each player is shown. A sight tells no food's id, so food goes by its place."""
    return [
        {
            "food": state.seen_food[0, player, : counts.food].tolist(),
            "ejections": state.seen_ejections["id"][0, player, : counts.ejections].tolist(),
            "fragments": [
                [each.owner + 1, each.number] for each in state.enemies[0, player, : counts.enemies]
            ],
        }
        for player, counts in enumerate(state.counts[0])
    ]


def expect(where, referee, line, bound):
    ours, theirs = asdict(referee.position), line["state"]
    for name in ("tick", "next_id", "scores"):
        assert ours[name] == theirs[name], f"{where}: {name} is {ours[name]}, not {theirs[name]}"
    for name, columns in COLUMNS.items():
        assert len(ours[name]) == len(theirs[name]), (
            f"{where}: {len(ours[name])} {name}, not {len(theirs[name])}"
        )
        errors = (np.array(ours[name], float) - np.array(theirs[name], float)).reshape(-1, len(columns))
        for column, error in zip(columns, errors.T, strict=True):
            if bound and "angle" in column:
                error = (error + math.pi) % math.tau - math.pi
            assert (abs(error) <= bound).all(), f"{where}: the {name}' {column} is off by {error}"
    places = {number: (x, y) for number, x, y in theirs["food"]}
    expected = [each | {"food": [places[number] for number in each["food"]]} for each in line["seen"]]
    assert seen(referee.state) == expected, f"{where}: the players see other things"


def replay(name, lines, bound=TRACE_BOUND):
    """Play a trace in one run. From a game's start the seed draws what appears, and else the trace does."""
    first, *ticks, last = lines
    config, origin = config_of(first), first["config"]["origin"]
    is_seeded = origin["kind"] == "start"
    referee = Referee(config, origin["seed"]) if is_seeded else referee_at(config, first)
    expect(f"{name}, line 1", referee, first, bound)
    for number, line in enumerate(ticks, 2):
        referee.play(line["commands"], None if is_seeded else line["chance"] or {})
        if "state" in line:
            expect(f"{name}, line {number}", referee, line, bound)
    result = last["result"]
    assert referee.is_over == result["finished"], f"{name}: the game's end differs"
    assert referee.position.scores == result["scores"], f"{name}: the scores differ"
    assert [ending.rank(referee.state, 0, player) for player in range(4)] == result["ranks"]


def replay_each_step(name, lines, bound=STEP_BOUND):
    config = config_of(lines[0])
    for number, (before, line) in enumerate(pairwise(lines[:-1]), 2):
        referee = referee_at(config, before)
        referee.play(line["commands"], line["chance"] or {})
        expect(f"{name}, line {number} alone", referee, line, bound)


def dialogue_states(lines):
    """Play the commands that took effect on the original server. Yields the referee at each tick."""
    referee, commands = Referee(config_of(lines[0]), lines[0]["seed"]), {}
    yield referee
    for line in lines[1:]:
        if "tick" in line:
            commands[line["player"]] = line["command"]
        if len(commands) == 4:
            referee.play([commands.pop(player) for player in range(1, 5)])
            yield referee


def expect_like(logged, played):
    """Returns whether the fragments' motion is right too: a log omits it after a merge and in a dead stop."""
    assert (logged.tick, list(logged.scores), logged.food) == (played.tick, played.scores, played.food)
    has_motion = True
    for name, columns in list(COLUMNS.items())[:-1]:
        ours, theirs = (
            np.array(getattr(each, name), float).reshape(-1, len(columns)) for each in (logged, played)
        )
        assert ours.shape == theirs.shape, f"tick {played.tick}: the number of {name} differs"
        for column, is_near in zip(columns, (abs(ours - theirs) <= STEP_BOUND).all(axis=0), strict=True):
            if name == "fragments" and column in ("speed", "angle"):
                has_motion &= is_near
            else:
                assert is_near, f"tick {played.tick}: the {name}' {column} differs"
    return has_motion

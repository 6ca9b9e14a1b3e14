import copy
from pathlib import Path

import pytest

from envs.agario import replay
from envs.agario.position import Position
from envs.agario.referee import Referee
from tests.parity import agario

SAMPLE = Path(__file__).parent / "sample" / "agario"

needs_the_recordings_maths = pytest.mark.skipif(
    not agario.HAS_THE_RECORDINGS_MATHS, reason="a last bit of sin, cos or atan2 may differ here"
)


def test_each_step_and_the_whole_trace_are_within_bounds(agario_trace):
    lines = agario.read(agario_trace)
    agario.replay_each_step(agario_trace.name, lines)
    agario.replay(agario_trace.name, lines)


@needs_the_recordings_maths
def test_trace_matches_to_the_last_bit(agario_trace):
    agario.replay(agario_trace.name, agario.read(agario_trace), bound=0)


@needs_the_recordings_maths
def test_whole_game_matches_to_the_last_bit(agario_whole_game):
    agario.replay(agario_whole_game.name, agario.read(agario_whole_game), bound=0)


def test_a_seed_gives_the_originals_start(agario_starts):
    lines = agario.read(agario_starts)
    assert lines
    for number, line in enumerate(lines, 1):
        referee = Referee(agario.config_of(line), line["config"]["origin"]["seed"])
        agario.expect(f"{agario_starts.name}, line {number}", referee, line, 0)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda line: line["state"]["fragments"][0].__setitem__(2, line["state"]["fragments"][0][2] + 1e-5),
        lambda line: line["state"]["scores"].__setitem__(1, 9999),
        lambda line: line["state"]["fragments"].pop(),
        lambda line: line["seen"][0]["fragments"].append([2, 99]),
    ],
)
def test_the_checker_names_the_line_that_differs(spoil):
    lines = copy.deepcopy(agario.read(SAMPLE / "073-melee.jsonl.gz"))
    spoil(lines[3])
    for check in (agario.replay, agario.replay_each_step):
        with pytest.raises(AssertionError, match="line 4"):
            check("trace", lines)


@needs_the_recordings_maths
def test_the_servers_game_has_its_scores(agario_dialogue):
    lines = agario.read(agario_dialogue)
    *_, referee = agario.dialogue_states(lines)
    assert referee.position.scores == list(lines[-1]["scores"].values())


def test_a_log_gives_the_positions_of_its_game(agario_log):
    """Where the game's dialogue lies beside the log, the rules play it for comparison."""
    log = replay.read(agario_log)
    states, dialogue = log.states(), agario_log.with_name(agario_log.name.replace(".log", ".jsonl"))
    if dialogue.exists() and agario.HAS_THE_RECORDINGS_MATHS:
        has_motion = []
        for referee in agario.dialogue_states(agario.read(dialogue)):
            has_motion.append(agario.expect_like(Position.of(state := next(states)), referee.position))
        assert sum(has_motion) > 0.95 * len(has_motion)
    else:
        *_, state = states
    assert (state.games[0].tick, state.players["score"][0].tolist()) == (log.config.ticks, log.scores)

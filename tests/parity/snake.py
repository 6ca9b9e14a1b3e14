"""Replays traces of the original Snake Master server, and runs of its learning code."""

import math

import numpy as np

from agents.snake.online import network
from envs.core.kernel import Compiled
from envs.snake.config import Config
from envs.snake.protocol import COMMANDS
from envs.snake.referee import Referee
from envs.snake.render import board_lines
from envs.snake.state import DEAD, MARK_SCALE, NO_COMMAND, body, listed_slots, place_of
from tests.parity.halite import expect

TOLERANCE = 1e-9

_choose, _remember, _correct = map(Compiled, (network.choose, network.remember, network.correct))


def replay(name, lines):
    first, *ticks = lines
    settings = {key: value for key, value in first["config"].items() if key not in ("rules", "players")}
    joined = first["config"]["players"]
    seats = joined + sum(line["commands"]["join"] for line in ticks)
    referee = Referee(Config(players=1, **settings), seats=max(1, seats), starts=first["chance"]["starts"])
    for player in range(joined):
        assert referee.join(player)
    compare(f"{name}, set-up", referee, joined, first)

    for line in ticks:
        commands = line["commands"]
        referee.feed(line["chance"]["starts"])
        for player in commands["leave"]:
            referee.leave(player)
        for player in range(joined, joined := joined + commands["join"]):
            assert referee.join(player)
        for player, text in enumerate(commands["moves"]):
            referee.command(player, text)
        referee.tick()
        compare(f"{name}, tick {line['state']['tick']}", referee, joined, line)


def compare(where, referee, joined, line):
    state = referee.state
    players = [
        {
            "left": bool(owner.left),
            "score": int(owner.score),
            "snakes": [
                written(state, state.snakes[0, player, slot]) for slot in listed_slots(state, 0, player)
            ],
        }
        for player, owner in enumerate(state.players[0, :joined])
    ]
    ours = {"tick": state.games[0].tick, "board": board_lines(state, 0), "players": players}
    expect(where, ours, line["state"])
    expect(where, {"draws": state.games[0].draws}, {"draws": len(line["chance"]["starts"])})


def written(state, snake):
    return {
        "body": np.column_stack(place_of(state.rules[0], body(state, 0, snake))).tolist(),
        "energy": int(snake.energy),
        "dir": None if snake.command == NO_COMMAND else COMMANDS[snake.command],
        "dead": bool(snake.status == DEAD),
    }


def relearn(name, lines):
    first, *moves, last = lines
    rates, history = network.RATES[first["config"]["schedule"]], np.zeros(1, network.HISTORY)[0]
    *inputs, bias = first["weights"]
    weights, outputs = np.array(inputs).T.copy(), np.zeros(len(bias))
    for number, move in enumerate(moves):
        view = np.rint(np.array(move["view"]) / MARK_SCALE).astype(np.int8)
        action = _choose(weights, view, outputs)
        if number == 0:  # the original loses its bias at its first update, and ours never has one
            outputs[:] = [
                network.sigmoid(math.log(o / (1 - o)) + b) for o, b in zip(outputs, bias, strict=True)
            ]
            action = outputs.argmax()
        np.testing.assert_allclose(outputs, move["outputs"], 0, TOLERANCE, err_msg=f"{name}, move {number}")
        expect(f"{name}, move {number}", {"action": action}, move)
        _remember(history, view, action)
        _correct(weights, history, rates, move["target"])
    np.testing.assert_allclose(weights.T, last["weights"][:-1], 0, TOLERANCE, err_msg=f"{name}, last weights")

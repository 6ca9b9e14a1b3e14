import numpy as np
import pytest

import agents
import envs
from agents.snake.online import network
from agents.snake.online.bot import TARGETS
from envs.snake.state import ATE, FOOD, SPLIT, step
from eval.games import play
from tests.envs.snake.boards import crowded


def learner(batch, name="online"):
    agent = agents.load(name, batch.scenario)
    agent.start(batch.games)
    return agent


class ByTheBook:
    """The article's learner for one player, told each outcome by the engine."""

    def __init__(self, weights, rates):
        self.weights, self.rates, self.histories, self.targets = weights.copy(), rates, {}, []

    def outputs(self, view):
        return 1 / (1 + np.exp(-self.weights @ view))

    def choose(self, snake, view):
        action = self.outputs(view).argmax()
        self.histories[snake] = [(view, action), *self.histories.get(snake, [])][:8]
        return action

    def correct(self, snake, target):
        self.targets.append(target)
        for rate, (view, action) in zip(self.rates, self.histories[snake], strict=False):
            output = self.outputs(view)[action]
            self.weights[action] += rate * (target - output) * output * (1 - output) * view


def target(before, after):
    if after.event == ATE:
        return 0.99
    if after.cell == before.cell:
        return 0.01 if before.length == 1 else 0.1
    return 0.2 if before.energy <= 1 else 0.5


@pytest.mark.parametrize(
    ("credit", "rates"),
    [
        ("none", [0.2]),
        ("constant", [0.2] * 8),
        ("linear", np.linspace(0.3, 0.08125, 8)),
        ("halving", [0.5, 0.25, 0.125, 0.0625, 0.03125, 0.015625, 0.0078125, 0.00390625]),
    ],
)
def test_it_learns_as_the_article_says(credit, rates):
    batch = crowded(1, 0, players=1, snakes=8, width=30, height=24, balance=200)
    agent, guesses = learner(batch, f"online:credit={credit}"), []
    book = before = board = None
    for _ in range(70):
        rows, snakes = batch.rows, batch.state.snakes[0, 0]
        actions = agent.act(batch.sight, rows)
        book = book or ByTheBook(agent.memory.weights[0, 0], rates)
        for snake, slot in zip(batch.closed.id, batch.closed.slot, strict=True):
            # Where a snake starved is a guess, which the food that it leaves makes a good one.
            cell, move = before[slot].cell, snakes[slot].command
            could = move < SPLIT and board[cell + step(batch.state.rules[0], int(move))] > 0
            moved = could and batch.state.board[0, cell] != FOOD
            book.correct(snake, 0.2 if moved else 0.01 if before[slot].length == 1 else 0.1)
            guesses.append(book.targets[-1] == target(before[slot], snakes[slot]))
        for row, (snake, slot) in enumerate(zip(rows.id, rows.slot, strict=True)):
            if not rows.first[row]:
                book.correct(snake, target(before[slot], snakes[slot]))
            assert actions[row] == book.choose(snake, rows.observation[row] / 100)
        before, board = snakes.copy(), batch.state.board[0].copy()
        batch.step(actions)
    np.testing.assert_allclose(agent.memory.weights[0, 0], book.weights, 0, 1e-9)
    assert np.mean(guesses) > 0.8
    assert set(book.targets) == set(TARGETS)


def test_each_game_and_player_starts_from_its_own_weights_and_a_new_game_forgets():
    batch = crowded(2, 0, turns=20)
    agent = learner(batch)
    agent.act(batch.sight, batch.rows)
    first = agent.memory.weights.copy()
    assert len(np.unique(first.reshape(4, -1), axis=0)) == 4
    assert -0.5 <= first.min() < -0.49 and 0.49 < first.max() < 0.5 and np.allclose(first, first.round(3))
    for _ in range(10):
        batch.step(agent.act(batch.sight, batch.rows))
    assert not np.array_equal(agent.memory.weights, first)
    agent.act(batch.sight, batch.reset(500_000)[0])
    assert np.array_equal(agent.memory.weights, first)


def test_a_half_that_outlives_its_parent_keeps_the_network():
    batch = envs.batch("snake", seed=1, players=1, start_length=2, energy=1)
    agent = learner(batch)
    agent.act(batch.sight, batch.rows)
    first = agent.memory.weights.copy()
    rows = batch.step([SPLIT])[0]
    assert rows.first.tolist() == [True]
    agent.act(batch.sight, rows)
    assert (agent.memory.weights != first).any(axis=3).sum() == 1


def test_it_explains_its_choice_by_its_outputs():
    batch = crowded(1, 0)
    agent = learner(batch)
    batch.step(agent.act(batch.sight, batch.rows))
    actions = agent.act(batch.sight, batch.rows)
    explained = agent.explain(batch.sight, batch.rows, actions)
    assert [each.values.argmax() for each in explained] == actions.tolist()
    assert "corrected towards" in explained[0].text


def test_with_twenty_snakes_it_beats_random():
    scenario = envs.scenario("snake", snakes=20)
    outcomes = play(scenario, agents.load("online", scenario), range(500_000, 500_008), opponents="random")
    assert outcomes.scores.mean() > 5 * outcomes.opponent_scores.mean()


def test_the_schedules_are_the_only_choices():
    with pytest.raises(envs.InputError, match=", ".join(network.RATES)):
        agents.load("online:credit=log", envs.scenario("snake"))

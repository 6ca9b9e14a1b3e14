"""Actions recorded beforehand, so that a timed pass plays real games and spends nothing on deciding."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

import agents
from envs.api.roster import name_of
from envs.core import seeds
from envs.core.batch import Batch
from envs.core.kernel import Array
from envs.core.match import Match
from envs.core.match.opponents import DEFAULT
from envs.core.scenario import Scenario

STREAM = 0
"""The stream of training seeds that every pass plays."""
OPPONENTS = "random"
"""The usual opponents in the interfaces that play one seat."""


@dataclass(frozen=True)
class ActionLog:
    """The actions of a batch, step by step, until each of its games has ended once."""

    actions: list[Array]
    """For each step, the action of each row."""
    rows: list[Array]
    """For each step, the `Rows.info` that the actions answer."""
    opponents: str = OPPONENTS
    """Who played the other seats, if the actions are those of one."""

    @property
    def steps(self) -> int:
        """The number of decisions."""
        return sum(map(len, self.actions))

    @property
    def most_units(self) -> int:
        """The most units of one player that decide in one step of a single game."""
        return max(int(np.bincount(rows["player"], minlength=1).max()) for rows in self.rows)

    def repeated(self, copies: int) -> "ActionLog":
        """Return the actions for a batch that holds each game `copies` times."""
        return ActionLog([np.tile(actions.astype(np.int16), copies) for actions in self.actions], [])

    def by_decision(self, games: int) -> Array:
        """Return the actions with shape (decisions, games), for as long as every game has decisions."""
        game, actions = np.concatenate([rows["game"] for rows in self.rows]), np.concatenate(self.actions)
        counts = np.bincount(game, minlength=games)
        indices = counts.cumsum() - counts + np.arange(counts.min())[:, None]
        return actions[game.argsort(kind="stable")][indices]

    def by_agent(self) -> dict[str, list[int]]:
        """Return the actions of a single game by the name of their PettingZoo agent."""
        units = defaultdict(list)
        for rows, actions in zip(self.rows, self.actions, strict=True):
            for row, action in zip(rows, actions.tolist(), strict=True):
                units[name_of(row["player"], row["id"])].append(action)
        return units


def first_seeds(games: int) -> Array:
    """Return the seeds of the games that every measurement starts with."""
    return seeds.training_seeds(STREAM, games)


def record(
    scenario: Scenario,
    games: int,
    player: str = DEFAULT,
    *,
    one_seat: bool = False,
    opponents: str = OPPONENTS,
) -> ActionLog:
    """Record an agent's actions in every seat, or with `one_seat` in one seat against `opponents`."""
    agent = agents.load(player, scenario)
    if one_seat and scenario.seats > 1:
        batch: Batch = Match(scenario, games, opponents, threads=1, observe=False)
    else:
        batch = Batch(scenario, games, threads=1, observe=False)
    log, ended = ActionLog([], [], opponents), np.zeros(games, np.bool_)
    agent.start(games)
    rows = batch.reset(first_seeds(games))[0]
    while not ended.all():
        log.rows.append(rows.info.copy())
        log.actions.append(batch.checked(agent.act(batch.sight, rows) if len(rows) else []))
        rows, _, finished = batch.step(log.actions[-1])
        ended[finished.game] = True
    return log

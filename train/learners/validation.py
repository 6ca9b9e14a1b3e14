"""Playing the validation games with the network that is being trained."""

import copy
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from agents.networks.agent import NetworkAgent
from envs.core import seeds
from eval.games import play
from train.learners.learner import Learner
from train.runs.run import format_score


class Means(NamedTuple):
    """The means of the validation games. Mixed scenarios count equally."""

    merit: float
    """What decides between networks: the score, or against opponents the share of all scores."""
    score: float
    won: float


class Validation:
    """Tries both the best action and sampling, because a unit that plays its best can walk in circles.

    Args:
        learner: The network, and the settings and opponents of its validation.
        fractions: More metrics from 0 to 1, by TensorBoard tag, to show beside the scores.
    """

    def __init__(self, learner: Learner, fractions: Mapping[str, float]) -> None:
        best, sampled = play_validation(learner, learner.agent(), learner.agent(samples=True))
        self.samples = sampled.merit > best.merit
        """Whether sampling did better. All else is about the better way to play."""
        self.score, score, won = sampled if self.samples else best
        self.metrics = {
            "score/validation": score,
            "score/validation_best_action": best.score,
            "score/validation_sampled": sampled.score,
        }
        choice = "sampled actions" if self.samples else "its best action"
        self.text = f"validation score {format_score(score)} with {choice}"
        if learner.validation_opponents[0]:
            self.metrics |= {"score/validation_share": self.score, "score/validation_win_rate": won}
            self.text += f", {self.score:.1%} of all scores, {won:.0%} won"
        for name, fraction in fractions.items():
            self.metrics[name] = fraction
            self.text += f", {re.sub('[/_]', ' ', name)} {fraction:.1%}"


def play_validation(learner: Learner, *agents: NetworkAgent) -> list[Means]:
    """Return the means of each agent. The processes of a group share the games out, and all get the result.

    A process plays as few of the agents as it can, because a turn of a few games takes long for each of them.
    """
    config, group = learner.config, learner.group
    games, sums = (
        seeds.validation_seeds(config.validation_games),
        np.zeros((len(agents), len(learner.scenarios), 4)),
    )
    shares = np.arange(len(agents) * len(games)) * group.size // (len(agents) * len(games))
    for agent, own, rows in zip(agents, shares.reshape(len(agents), -1) == group.index, sums, strict=True):
        for scenario, opponents, row in zip(
            learner.scenarios, learner.validation_opponents, rows, strict=True
        ):
            if own.any():
                player = copy.copy(agent)
                player.scenario = scenario
                outcomes = play(scenario, player, games[own], opponents=opponents, threads=config.threads)
                merits = outcomes.shares if opponents else outcomes.scores
                row[:] = merits.size, merits.sum(), outcomes.scores.sum(), outcomes.won.sum()
    totals = group.gathered(sums.ravel()).sum(0).reshape(sums.shape)
    return [Means(*means) for means in (totals[..., 1:] / totals[..., :1]).mean(1).tolist()]

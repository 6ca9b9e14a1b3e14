"""Playing the validation games with the network that is being trained."""

import re
from collections.abc import Mapping

from agents.networks.agent import NetworkAgent
from envs.core import seeds
from eval.games import Outcomes, play
from train.learners.learner import Learner
from train.runs.run import format_score


class Validation:
    """Tries both the best action and sampling, because a unit that plays its best can walk in circles.

    Args:
        learner: The network, and the settings and opponents of its validation.
        fractions: More metrics from 0 to 1, by TensorBoard tag, to show beside the scores.
    """

    def __init__(self, learner: Learner, fractions: Mapping[str, float]) -> None:
        best, sampled = (play_validation(learner, learner.agent(samples)) for samples in (False, True))
        self.samples = sampled[0] > best[0]
        """Whether sampling did better. All else is about the better way to play."""
        self.score, outcomes = sampled if self.samples else best
        score, won = outcomes.scores.mean(), outcomes.won.mean()
        self.metrics = {
            "score/validation": score,
            "score/validation_best_action": best[1].scores.mean(),
            "score/validation_sampled": sampled[1].scores.mean(),
        }
        choice = "sampled actions" if self.samples else "its best action"
        self.text = f"validation score {format_score(score)} with {choice}"
        if learner.validation_opponents:
            self.metrics |= {"score/validation_share": self.score, "score/validation_win_rate": won}
            self.text += f", {self.score:.1%} of all scores, {won:.0%} won"
        for name, fraction in fractions.items():
            self.metrics[name] = fraction
            self.text += f", {re.sub('[/_]', ' ', name)} {fraction:.1%}"


def play_validation(learner: Learner, agent: NetworkAgent) -> tuple[float, Outcomes]:
    """Return the mean score, or against opponents the mean share of all scores, and the games."""
    config, opponents = learner.config, learner.validation_opponents
    games = seeds.validation_seeds(config.validation_games)
    outcomes = play(learner.scenario, agent, games, opponents=opponents, threads=config.threads)
    return float((outcomes.shares if opponents else outcomes.scores).mean()), outcomes

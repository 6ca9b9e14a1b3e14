"""Hand what a parser has accepted to the kernels."""

import numba
from hypothesis import strategies as st

import agents
import envs
from envs.core.batch import Batch
from envs.core.match.agent_runner import AgentRunner
from eval.conformance.random_play import legal


def views(spec):
    """The default view, or all where they cost no compilation."""
    scenario = envs.scenario(spec)
    return st.sampled_from(list(scenario.game.views) if numba.config.DISABLE_JIT else [scenario.options.view])


def play_a_little(scenario, agent=None):
    """A few steps, by default of random actions."""
    batch = Batch(scenario.seen_by(agent.options) if agent else scenario, 1, threads=1)
    batch.reset(1)
    if agent:
        agent.start(1)
    for _ in range(5):
        batch.step(agent.act(batch.sight, batch.rows) if agent and len(batch.rows) else legal(batch.rows))
    scenario.game.scene(batch.state, 0)


class Onlooker:
    """Plays as `rule` does, and has the scenario's view written too."""

    def __init__(self, scenario):
        self._rule = agents.load("rule", scenario)
        self.options, self.start, self.act = {"view": scenario.options.view}, self._rule.start, self._rule.act


def runner(scenario, player, seed):
    return AgentRunner(scenario, Onlooker(scenario), player, seed)

"""Starting training games at different turns."""

import numpy as np

from envs.core.agent import Agent
from envs.core.batch import Batch
from envs.core.kernel import Array


def give_head_starts(match: Batch, seeds: Array, agent: Agent) -> Array:
    """Start games on these seeds, let `agent` play each for a while, and return their numbers of steps.

    The head starts are spread evenly over the length of a game. Games that start together also end
    together, so the learner would otherwise see one phase of the game at a time.
    """

    def advance(hold: Array) -> int:
        actions, moving = match.rows.mask.argmax(axis=1), ~hold[match.rows.game]
        if moving.any():  # a planner would search again each time that it saw a game on hold
            rows = match.rows[moving]
            chosen = match.checked(agent.act(match.sight, rows), len(rows))
            if chosen.ndim > 1:
                actions = np.zeros((len(moving), chosen.shape[1]))
            actions[moving] = chosen
        return len(match.step(actions, hold)[2])

    games, length = np.arange(match.games), 1
    agent.start(match.games)
    match.reset(seeds)
    while not advance(games > 0):
        length += 1
    match.reset(seeds)
    head_starts = games * length // match.games
    for step in range(head_starts.max()):
        advance(head_starts <= step)
    return head_starts

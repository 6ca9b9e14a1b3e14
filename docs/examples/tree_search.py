"""Search ahead with `snapshot` and `restore`: python tree_search.py

A snapshot holds the whole game, so this is fair only in a game without hidden information or randomness.
"""

import gymnasium as gym
import numpy as np


def best_action(env, depth):
    """Return the largest sum of rewards within `depth` steps, and the first action on the way to it."""
    start, outcomes = env.snapshot(), []
    for action in np.flatnonzero(env.action_masks()):
        _, reward, terminated, _, _ = env.step(action)
        later = best_action(env, depth - 1)[0] if depth > 1 and not terminated else 0
        outcomes.append((reward + later, action))
        env.restore(start)
    return max(outcomes)


def play(seed, turns, depth):
    """Return the score of one game. Shaping makes the search value undelivered cargo at half its worth."""
    env = gym.make("envs:contestgym/HaliteSolo-v0", turns=turns, shaping=0.5, gamma=1).unwrapped
    env.reset(seed=seed)
    terminated = False
    while not terminated:
        _, _, terminated, _, info = env.step(best_action(env, depth)[1])
    return info["score"]


if __name__ == "__main__":
    for depth in 1, 3, 5:
        print(f"Depth {depth} delivers {play(500_000, 8, depth)} halite in 8 turns.")

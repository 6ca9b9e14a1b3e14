import multiprocessing

import gymnasium as gym
import numpy as np

import envs  # noqa: F401

ID, WORKERS, GAMES = "contestgym/HaliteSolo-v0", 4, 250


def test_a_thousand_unseeded_games_on_forked_workers_differ_and_record_their_seeds():
    """Forked workers inherit any generator's state, and start at the same time."""
    games, context = gym.make_vec(ID, GAMES), multiprocessing.get_context("fork")
    games.reset()
    results, together = context.Queue(), context.Barrier(WORKERS)

    def start():
        together.wait()
        observations, info = gym.make_vec(ID, GAMES).reset()
        results.put((info["game_seed"], observations))

    workers = [context.Process(target=start, daemon=True) for _ in range(WORKERS)]
    for worker in workers:
        worker.start()
    started = [results.get(timeout=120) for _ in workers]
    for worker in workers:
        worker.join()

    # Two of 1,000 random 32-bit seeds meet once in 8,600 runs.
    assert len(np.unique(np.vstack([observations for _, observations in started]), axis=0)) >= 999
    for seeds, observations in started:
        assert np.array_equal(games.reset(seed=seeds.tolist())[0], observations)

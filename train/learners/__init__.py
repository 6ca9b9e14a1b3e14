"""The parts from which `train.ppo`, `train.dqn` and `train.imitate` are put together.

Read one of those three first, since the algorithms are there. Here, `learner` holds the network and its
`optimiser`, and `collector` plays games into a `buffer`, which computes GAE and n-step returns. `rollout` is
an on-policy stretch of that buffer, `opponent_pool` is the opponent of self-play, and `loop` does the
logging, `validation` and checkpoints around each iteration. `launch` starts the processes of a data-parallel
run, and `group` is what they exchange, on one machine through `shared_memory`.
"""

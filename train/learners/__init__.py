"""The parts from which `train.ppo`, `train.dqn` and `train.imitate` are put together.

Read one of those three first, since the algorithms are there. Here, `learner` holds the network and its
`optimiser`, `collector` plays games into a `buffer`, `rollout` is an on-policy stretch of that buffer, and
`loop` does the logging, `validation` and checkpoints around each iteration.
"""

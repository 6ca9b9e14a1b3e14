"""The race of our DQN and PPO against those of Stable-Baselines3 (SB3), behind `train.race`.

Begin with `run`. `ours` and `sb3_baseline` each train an entrant, and `clock` times and validates both alike.
`arithmetic` counts their matrix products.
"""

"""What all games share.

Begin with `game`, the contract that each game fulfils, then `rows` and `agent`, and then `batch`, which steps
games. `match` seats agents in a batch. `kernel` has all that touches Numba, `scene` and `shapes` describe
pictures, and `settings` checks users' input. `wire`, `hosting` and `recording` are what the contests'
protocols and replay formats have in common.
"""

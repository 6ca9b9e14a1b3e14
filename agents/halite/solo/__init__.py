"""The bots of `halite-solo`, each of which steers one ship.

Begin with `rule`, the simplest. `rule`, `genetic` and `svm` are the bots of the paper "Mastering Halite with
Reinforcement Learning", and share the movement in `steering`. `planner` searches the whole game.
"""

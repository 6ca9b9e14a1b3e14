"""Agents that play a model from outside: a `function`, a file of Stable-Baselines3 (`sb3`) or an `onnx` one.

Begin with `function`, which is the smallest. All get their observations as Gymnasium gives them.
"""

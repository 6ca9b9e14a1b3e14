"""Agents in other libraries' loops, and other libraries' models as agents.

Begin with `policy`, which gives an agent the `predict` of Stable-Baselines3, and learns from `environments`
what an environment waits for. The other way round, `function`, `sb3` and `onnx` make agents.
"""

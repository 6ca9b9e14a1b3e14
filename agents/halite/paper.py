"""The experiment of "Mastering Halite with Reinforcement Learning", as data for `train.paper`."""

_UNSHAPED = {"shaping": 0.0, "validation_games": 100, "gamma": 0.98}
_DQN, _PPO = (
    {"steps": 1_500_000},
    {"steps": 3_000_000, "games": 256, "rollout": 8192, "gae_lambda": 0.9, "learning_rate": 1.5e-3},
)
_LONG_RETURNS = {
    "games": 64,
    "rollout": 8192,
    "gae_lambda": 0.98,
    "entropy_weight": 0.003,
    "learning_rate": 2e-3,
}

SCHEDULES = {
    **{name: _UNSHAPED | {"reward": name} for name in ("immediate", "interval", "delayed")},
    "immediate/dqn": _DQN,
    "immediate/ppo": _PPO,
    "interval/dqn": _DQN | {"gamma": 0.99, "n_steps": 25},
    "interval/ppo": _PPO | {"games": 128, "gae_lambda": 1.0, "entropy_weight": 0.0, "learning_rate": 3e-3},
    "delayed/dqn": _DQN | {"gamma": 1.0, "n_steps": 15, "temperature": 0.3, "buffer_size": 200_000},
    "delayed/ppo": _PPO | _LONG_RETURNS | {"gamma": 1.0},
}
"""A preset for each reward schedule. The later the pay, the further a return has to look."""

_BRIEFLY = {"steps": 100_000, "validations": 4, "validation_games": 16}

STUDY = {
    "title": "Mastering Halite with Reinforcement Learning, reproduced",
    "trained": ("ga", "svm", "dqn", "ppo"),
    "scripted": ("rule", "genetic", "planner"),
    "published": {
        "rule": ("rule", 6024),
        "genetic": ("GA", 7356),
        "ga": ("GA", 7356),
        "svm": ("SVM", 5968),
        "dqn": ("DQN, from its plot", 6500),
    },
    "sources": (
        "The paper prints no scores. Those of its GA, rule and SVM bots come from playing them again on seeds"
        " 1-500; its DQN cannot be played again, so that score is read from its plot."
        " Here genetic has the paper's genes, and ga evolves them afresh. dqn and ppo are the default runs,"
        " on the compact view with a shaped reward. The paper's figures 2 and 3 are the score against mean"
        " halite and the moving average, further down."
    ),
    "quick": {
        "ga": {"generations": 20, "validation_games": 50},
        "svm": {"games": 20, "rows": 200, "validation_games": 16},
        "dqn": _BRIEFLY,
        "ppo": _BRIEFLY | {"steps": 200_000},
        "planner": {"width": 20},
    },
}

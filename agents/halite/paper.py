"""The experiment of "Mastering Halite with Reinforcement Learning", as data for `train.paper`."""

_GAMES = {"validation_games": 100, "games": 256}
_DQN, _PPO = {"steps": 1_500_000}, {"steps": 3_000_000, "rollout": 8192}
_LONG_RETURNS = {"games": 64, "entropy_weight": 0.003, "learning_rate": 2e-3}

SCHEDULES = {
    "immediate": _GAMES | {"gamma": 0.98},
    "immediate/dqn": _DQN,
    "immediate/ppo": _PPO | {"gae_lambda": 0.9},
    "interval": _GAMES,
    "interval/dqn": _DQN,
    "interval/ppo": _PPO | _LONG_RETURNS,
    "delayed": _GAMES,
    "delayed/dqn": _DQN | {"temperature": 0.3, "buffer_size": 200_000},
    "delayed/ppo": _PPO | _LONG_RETURNS,
}
"""What `halite-solo` adds to every scenario's presets for the reward schedules."""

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

"""The built-in agents of Snake Master, and the trainers' default settings for the game.

The bots are `idle.py`, `random.py`, `rule.py` and `online/`, and their base class is in `base.py`. The
evolved and trained agents are files in `shipped/`.
"""

from pathlib import Path

_SHIPPED = Path(__file__).parent / "shipped" / "snake"

AGENTS = {
    "random": "agents.snake.random:RandomBot",
    "idle": "agents.snake.idle:IdleBot",
    "rule": "agents.snake.rule:RuleBot",
    "online": "agents.snake.online.bot:OnlineBot",
    "ga": _SHIPPED / "ga.safetensors",
    "dqn": _SHIPPED / "dqn.safetensors",
    "ppo": _SHIPPED / "ppo.safetensors",
    "ppo-grid": _SHIPPED / "ppo-grid.safetensors",
}

_FORAGING = {
    "view": "paths",
    "games": 32,
    "gamma": 0.95,
    "shaping": 1.0,
    "bonuses": 1.0,
    "validations": 4,
    "validation_games": 8,
    "final_games": 30,
}

# Food that is more than a few steps away is seldom won, so a short horizon loses little and cuts the noise.
_FROM_SCRATCH = _FORAGING | {
    "games": 48,
    "gamma": 0.85,
    "bonuses": 3.0,
    "bonus": "split_cost",
    "hidden": (64, 64),
    "optimiser": "muon",
}

RECIPES = {
    "snake": {
        "dqn": _FROM_SCRATCH | {"steps": 3_000_000, "n_steps": 3, "batch_size": 1024, "learning_rate": 3e-3},
        "ppo": _FROM_SCRATCH
        | {"steps": 5_000_000, "rollout": 16_384, "epochs": 2, "batch_size": 2048, "learning_rate": 6e-3},
        "imitate": _FORAGING
        | {"steps": 1_500_000, "rollout": 16_384, "learning_rate": 3e-3, "validations": 2},
        "view=grid": {"validations": 2},
        # Without advice, only a high temperature keeps trying splits until a snake is long enough for one.
        "view=grid/dqn": {"steps": 1_500_000, "temperature": 0.8, "n_steps": 2, "target_every": 25},
        "view=grid/ppo": {"steps": 1_800_000},
        "interval": {"games": 32, "gamma": 0.95},
        "interval/dqn": {"n_steps": 40, "temperature": 0.4, "buffer_size": 300_000, "batch_size": 2048},
        # A rollout has to follow each snake for much longer than an interval.
        "interval/ppo": {"rollout": 32_768, "epochs": 1, "gae_lambda": 1.0},
        "fine-tune": {"games": 32, "optimiser": "adam", "learning_rate": 3e-4},
        "fine-tune/dqn": {"steps": 2_000_000, "batch_size": 256},
        "fine-tune/ppo": {"steps": 4_000_000, "epochs": 1, "batch_size": 1024}
        | {"keep": ("split",), "entropy_weight": 0.0, "value_weight": 0.3},
    }
}

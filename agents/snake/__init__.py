"""The built-in agents of Snake Master, and the trainers' default settings for the game.

The bots are `random.py`, `rule.py` and `online/`, and their base class is in `base.py`. The evolved and
trained agents are files in `shipped/`.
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

RECIPES = {
    "snake": {
        "dqn": _FORAGING | {"steps": 2_000_000, "n_steps": 3},
        "ppo": _FORAGING | {"steps": 4_000_000, "rollout": 16_384, "batch_size": 1024},
        "imitate": _FORAGING
        | {"steps": 1_500_000, "rollout": 16_384, "learning_rate": 3e-3, "validations": 2},
        "fine-tune": {"learning_rate": 3e-4},
        "fine-tune/ppo": {"keep": ("split",), "entropy_weight": 0.0, "value_weight": 0.3},
    }
}

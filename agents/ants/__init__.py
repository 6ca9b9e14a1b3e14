"""The built-in agents of Ants, and the trainers' default settings for the game.

The bots are `greedy.py`, `rule.py` and `field.py`, and the planner that they share is in `colony/`. The
evolved and trained agents are files in `shipped/`.
"""

from pathlib import Path

_SHIPPED = Path(__file__).parent / "shipped" / "ants"

AGENTS = {
    "greedy": "agents.ants.greedy:GreedyBot",
    "rule": "agents.ants.rule:RuleBot",
    "field": "agents.ants.field:FieldBot",
    "ga": _SHIPPED / "ga.safetensors",
    "clone": _SHIPPED / "clone.safetensors",
    "ppo": _SHIPPED / "ppo.safetensors",
}

LABELS = {"ants": "agents.labels:as_ordered"}

_LEARNER = {
    "view": "fields",
    "opponents": ("greedy",),
    "bonuses": 3.0,
    "games": 64,
    "gamma": 0.96,
    "validation_games": 32,
    "validations": 4,
    "final_games": 100,
}

RECIPES = {
    "ants": {
        "dqn": _LEARNER | {"steps": 1_500_000},
        "ppo": _LEARNER | {"steps": 2_500_000, "rollout": 32_768, "batch_size": 1024},
        "imitate": _LEARNER
        | {"steps": 1_000_000, "validations": 1, "rollout": 16_384, "learning_rate": 3e-3},
        "fine-tune": {"learning_rate": 3e-4},
        "fine-tune/ppo": {"entropy_weight": 0.0, "value_weight": 0.3, "validation_games": 64},
    },
}

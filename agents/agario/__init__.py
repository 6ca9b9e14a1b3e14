"""The built-in agents of Agario, and the trainers' default settings for it. Begin with `rule.py`."""

from pathlib import Path

_SHIPPED = Path(__file__).parent / "shipped" / "agario"

AGENTS = {
    "rule": "agents.agario.rule:RuleBot",
    "ga": _SHIPPED / "ga.safetensors",
    "ppo": _SHIPPED / "ppo.safetensors",
    "planner": "agents.agario.planner.bot:PlannerBot",
}

LABELS = {"agario": "agents.labels:as_ordered"}

_LEARNERS = {
    "games": 256,
    "gamma": 0.98,
    "shaping": 0.5,
    "bonuses": 1.0,
    "validations": 4,
    "validation_games": 32,
    "final_games": 100,
}

RECIPES = {
    "agario": {
        "dqn": _LEARNERS | {"steps": 1_500_000, "n_steps": 5, "temperature": 0.02},
        "ppo": _LEARNERS | {"steps": 3_000_000, "rollout": 16_384},
        "imitate": _LEARNERS | {"steps": 2_000_000, "rollout": 16_384, "learning_rate": 3e-3},
    },
}

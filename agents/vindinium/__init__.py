"""The built-in agents of Vindinium, and the trainers' default settings for it. Begin with `rule.py`."""

from pathlib import Path

_SHIPPED = Path(__file__).parent / "shipped" / "vindinium"

AGENTS = {
    "idle": "agents.idle:IdleAgent",
    "rule": "agents.vindinium.rule:RuleBot",
    "field": "agents.vindinium.field:FieldBot",
    "ga": _SHIPPED / "ga.safetensors",
    "ppo": _SHIPPED / "ppo.safetensors",
}

LABELS = {"vindinium": "agents.vindinium.labels:hero_actions"}

# A step is one move, so a quarter of the games have a row in it.
_LEARNERS = {"games": 1024, "gamma": 0.97, "shaping": 1.0, "bonuses": 1.0, "checkpoint_seconds": 60.0}
_LEARNERS |= {"validation_games": 64, "validations": 5, "final_games": 100}

RECIPES = {
    "vindinium": {
        "dqn": _LEARNERS | {"steps": 2_500_000, "n_steps": 5},
        "ppo": _LEARNERS | {"steps": 6_000_000, "rollout": 32_768, "batch_size": 1024, "gae_lambda": 0.85},
        "imitate": _LEARNERS
        | {"steps": 2_000_000, "rollout": 32_768, "learning_rate": 3e-3, "symmetry": "augment"},
    },
}

"""The built-in agents of Vindinium, and the trainers' default settings for it. Begin with `rule.py`."""

from pathlib import Path

_SHIPPED = Path(__file__).parent / "shipped" / "vindinium"

AGENTS = {
    "idle": "agents.idle:IdleAgent",
    "rule": "agents.vindinium.rule:RuleBot",
    "field": "agents.vindinium.field:FieldBot",
    "expert": "agents.vindinium.expert.bot:ExpertBot",
    "ga": _SHIPPED / "ga.safetensors",
    "ppo": _SHIPPED / "ppo.safetensors",
    "ppo-grid": _SHIPPED / "ppo-grid.safetensors",
}

LABELS = {"vindinium": "agents.vindinium.labels:hero_actions"}

# A step is one move, so a quarter of the games have a row in it.
_LEARNERS = {"games": 1024, "gamma": 0.97, "shaping": 1.0, "bonuses": 1.0, "checkpoint_seconds": 60.0}
_LEARNERS |= {"validation_games": 64, "validations": 5, "final_games": 100}

# The other heroes make rewards noisy, so short returns and frequent updates learn fastest.
_DQN = {
    "optimiser": "muon",
    "learning_rate": 3e-3,
    "batch_size": 512,
    "target_every": 15,
    "temperature": 0.03,
}
_PPO = {"optimiser": "muon", "learning_rate": 6e-3, "batch_size": 1024, "rollout": 8192}
_ADAM = {"optimiser": "adam", "learning_rate": 1.5e-3}

RECIPES = {
    "vindinium": {
        "dqn": _LEARNERS | _DQN | {"steps": 2_000_000, "n_steps": 2},
        "ppo": _LEARNERS | _PPO | {"steps": 3_000_000, "gae_lambda": 0.55},
        "imitate": _LEARNERS
        | {"steps": 2_000_000, "rollout": 32_768, "learning_rate": 3e-3, "symmetry": "augment"},
        "view=grid/dqn": {"steps": 1_500_000},
        # An interval of 25 moves holds six or seven of a hero's decisions.
        "interval/dqn": {"gamma": 0.97, "n_steps": 7},
        "interval/ppo": {"gamma": 0.97, "gae_lambda": 0.88},
        "delayed/dqn": _ADAM | {"batch_size": 256, "target_every": 50, "temperature": 0.06},
        "delayed/ppo": _ADAM | {"steps": 6_000_000, "rollout": 32_768},
    },
}

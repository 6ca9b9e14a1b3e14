"""The built-in agents of Ants, and the trainers' default settings for the game.

The bots are `greedy.py`, `rule.py` and `field.py`, whose shared planner is in `colony/`, and `expert/`. All
derive from the class in `base.py`. The evolved and trained agents are files in `shipped/`.
"""

from pathlib import Path

_SHIPPED = Path(__file__).parent / "shipped" / "ants"

AGENTS = {
    "idle": "agents.idle:IdleAgent",
    "greedy": "agents.ants.greedy:GreedyBot",
    "rule": "agents.ants.rule:RuleBot",
    "field": "agents.ants.field:FieldBot",
    "expert": "agents.ants.expert.bot:ExpertBot",
    "ga": _SHIPPED / "ga.safetensors",
    "clone": _SHIPPED / "clone.safetensors",
    "ppo": _SHIPPED / "ppo.safetensors",
    "ppo-expert": _SHIPPED / "ppo-expert.safetensors",
    "ppo-scratch": _SHIPPED / "ppo-scratch.safetensors",
    "ppo-grid": _SHIPPED / "ppo-grid.safetensors",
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
# Without the bonus `colony`, ants learn to stand on their hill, since a new ant is a rival for food.
_FROM_SCRATCH = _LEARNER | {"bonus": "colony", "gamma": 0.97, "hidden": (64, 64), "validation_games": 16}

# With long returns, noise hides the small gaps between the Q-values of an ant that has no food near it.
_DQN = {"steps": 2_400_000, "n_steps": 2, "batch_size": 512, "target_every": 10, "temperature": 0.04}
_PPO = {
    "steps": 3_000_000,
    "games": 24,  # few, so that a rollout follows an ant for longer than a reward interval
    "rollout": 16_384,
    "epochs": 2,
    "optimiser": "muon",
    "learning_rate": 8e-3,
    "batch_size": 1024,
    "max_advantage": 10.0,
    "entropy_weight": 0.002,
}

RECIPES = {
    "ants": {
        "dqn": _FROM_SCRATCH | _DQN,
        "ppo": _FROM_SCRATCH | _PPO,
        "imitate": _LEARNER
        | {"steps": 1_000_000, "validations": 1, "rollout": 16_384, "learning_rate": 3e-3},
        "view=grid": {"steps": 1_500_000, "validations": 2},
        "interval/ppo": {"gamma": 0.97, "gae_lambda": 0.9},
        "scratch": {"opponents": ("rule",)},
        "scratch/ppo": {
            "steps": 3_000_000,
            "games": 64,
            "gamma": 0.95,
            "gae_lambda": 0.8,
            "hidden": (96, 64),
            "batch_size": 2048,
            "entropy_weight": 0.01,
            "validations": 2,
            "validation_games": 24,
        },
        "fine-tune": {"optimiser": "adam", "learning_rate": 3e-4, "games": 64},
        "fine-tune/dqn": {
            "steps": 1_500_000,
            "batch_size": 256,
            "n_steps": 10,
            "target_every": 50,
            "temperature": 0.06,
            "validation_games": 32,
        },
        "fine-tune/ppo": {
            "steps": 2_500_000,
            "rollout": 32_768,
            "epochs": 1,
            "max_advantage": 5.0,
            "entropy_weight": 0.0,
            "value_weight": 0.3,
            "validation_games": 64,
        },
    },
}

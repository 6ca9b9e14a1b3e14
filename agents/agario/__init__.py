"""The built-in agents of Agario, and the trainers' default settings for it. Begin with `rule.py`."""

from pathlib import Path

_SHIPPED = Path(__file__).parent / "shipped" / "agario"

AGENTS = {
    "idle": "agents.agario.idle:IdleBot",
    "rule": "agents.agario.rule:RuleBot",
    "ga": _SHIPPED / "ga.safetensors",
    "ppo": _SHIPPED / "ppo.safetensors",
    "ppo-grid": _SHIPPED / "ppo-grid.safetensors",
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

_PPO = {"optimiser": "muon", "learning_rate": 6e-3, "batch_size": 2048, "rollout": 16_384}

# These two learn to feed from weak signals, such as sparse planes or a late reward. On `compact` with the
# immediate reward, they end lower than the defaults do.
_QUICK_PPO = {"gamma": 0.97, "rollout": 8192, "entropy_weight": 0.005, "value_weight": 0.3}
_QUICK_DQN = {
    "gamma": 0.97,
    "optimiser": "muon",
    "learning_rate": 3e-3,
    "batch_size": 1024,
    "target_every": 12,
}

RECIPES = {
    "agario": {
        "dqn": _LEARNERS | {"steps": 1_500_000, "n_steps": 5, "temperature": 0.02},
        "ppo": _LEARNERS | _PPO | {"steps": 2_000_000},
        "imitate": _LEARNERS | {"steps": 2_000_000, "rollout": 16_384, "learning_rate": 3e-3},
        "view=grid/dqn": _QUICK_DQN | {"steps": 1_000_000, "temperature": 0.05, "validations": 2},
        "view=grid/ppo": _QUICK_PPO | {"gae_lambda": 0.85, "validations": 2},
        "immediate": {"validation_games": 16},
        "interval": {"validation_games": 16},
        "interval/dqn": _QUICK_DQN | {"temperature": 0.035},
        "interval/ppo": _QUICK_PPO | {"games": 128},
    },
}

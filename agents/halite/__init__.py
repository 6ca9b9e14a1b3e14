"""The built-in agents of `halite` and `halite-solo`, and their training defaults.

`rule` and `expert` are scripted fleets, `solo` holds the bots for one ship, and `shipped` the weights of the
trained agents. The loader and the trainers read the tables in this module.
"""

from pathlib import Path

from agents.halite import paper

_SHIPPED = Path(__file__).parent / "shipped"

SOLO = {
    "idle": "agents.idle:IdleAgent",
    "rule": "agents.halite.solo.rule:RuleBot",
    "genetic": "agents.halite.solo.genetic:GeneticBot",
    "ga": _SHIPPED / "halite-solo" / "ga.safetensors",
    "svm": _SHIPPED / "halite-solo" / "svm.safetensors",
    "dqn": _SHIPPED / "halite-solo" / "dqn.safetensors",
    "ppo": _SHIPPED / "halite-solo" / "ppo.safetensors",
    "ppo-grid": _SHIPPED / "halite-solo" / "ppo-grid.safetensors",
    "planner": "agents.halite.solo.planner.bot:PlannerBot",
}
"""The agents of `halite-solo` by name: a bot's class, or a file of weights."""

FLEET = {
    "idle": "agents.idle:IdleAgent",
    "rule": "agents.halite.rule.bot:RuleBot",
    "expert": "agents.halite.expert.bot:ExpertBot",
    "ga": _SHIPPED / "halite" / "ga.safetensors",
    "clone": _SHIPPED / "halite" / "clone.safetensors",
    "clone-expert": _SHIPPED / "halite" / "clone-expert.safetensors",
    "ppo": _SHIPPED / "halite" / "ppo.safetensors",
    "ppo-expert": _SHIPPED / "halite" / "ppo-expert.safetensors",
    "ppo-scratch": _SHIPPED / "halite" / "ppo-scratch.safetensors",
    "ppo-grid": _SHIPPED / "halite" / "ppo-grid.safetensors",
}
"""The agents of `halite`, in the same form."""

SVM = {"halite-solo": "agents.halite.solo.svm.bot:SvmBot"}
"""By scenario, the class that supplies the features of an SVM agent."""

LABELS = {"halite": "agents.halite.labels:fleet_actions"}
"""By scenario, the function that reads each unit's action from a turn of a contest replay."""

STUDIES = {"halite-solo": paper.STUDY}
"""By scenario, the published experiment that `train.paper` reproduces."""

_FLEETS = {"games": 32, "gamma": 0.98, "validation_games": 32, "validations": 5, "final_games": 100}
_SCRATCH = _FLEETS | {"bonuses": 1.0, "optimiser": "muon", "validation_games": 16, "validations": 4}
_MUON = {"optimiser": "muon", "validations": 4, "validation_games": 128}

RECIPES = {
    "halite-solo": {
        "ppo": {"games": 1024, "rollout": 32_768, "gae_lambda": 0.85},
        "plain/ppo": {
            "optimiser": "muon",
            "hidden": (64, 64),
            "games": 512,
            "rollout": 4096,
            "batch_size": 1024,
            "learning_rate": 1.4e-2,
            "grow_every": 600_000,
            "steps": 14_000_000,
            "gamma": 0.985,
            "gae_lambda": 0.9,
            "value_weight": 0.5,
            "entropy_weight": 0.03,
            "shaping": 0.75,
        },
        "view=grid": _MUON,
        "view=grid/ppo": {"steps": 4_000_000, "batch_size": 2048, "learning_rate": 6e-3},
        "view=grid/dqn": {"steps": 1_000_000, "batch_size": 1024, "learning_rate": 3e-3, "target_every": 16},
        "view=planes": _MUON | {"validations": 2, "network": "centred", "games": 256, "gamma": 0.98},
        "view=planes/ppo": {"steps": 1_000_000, "rollout": 8192, "batch_size": 1024, "learning_rate": 4e-3},
        "view=planes/dqn": {
            "steps": 1_000_000,
            "batch_size": 512,
            "learning_rate": 2e-3,
            "target_every": 25,
            "buffer_size": 50_000,
        },
        "paper": {
            "view": "planes",
            "network": "paper",
            "hidden": (256,),
            "shaping": 0.0,
            "steps": 1_000_000,
            "validation_games": 32,
            "validations": 10,
        },
        **paper.SCHEDULES,
    },
    "halite": {
        "dqn": _SCRATCH
        | {
            "steps": 3_000_000,
            "batch_size": 1024,
            "learning_rate": 3e-3,
            "target_every": 16,
            "n_steps": 5,
            "epsilon": 3e-4,
        },
        "ppo": _SCRATCH
        | {
            "steps": 8_000_000,
            "rollout": 16_384,
            "batch_size": 2048,
            "learning_rate": 6e-3,
            "gae_lambda": 0.8,
            "barrier_weight": 0.003,
            "max_advantage": 20.0,
        },
        "interval/ppo": {"games": 8, "gamma": 0.98, "gae_lambda": 0.95, "barrier_weight": 0.001},
        "imitate": _FLEETS | {"steps": 4_000_000, "rollout": 32_768, "learning_rate": 3e-3},
        "fine-tune": {
            "validation_games": 32,
            "validations": 5,
            "learning_rate": 3e-4,
            "optimiser": "adam",
            "bonuses": 0.0,
        },
        "fine-tune/dqn": {
            "steps": 2_000_000,
            "batch_size": 256,
            "n_steps": 10,
            "target_every": 50,
            "epsilon": 0.0,
        },
        "fine-tune/ppo": {
            "keep": ("construct", "spawn"),
            "entropy_weight": 0.0,
            "value_weight": 0.3,
            "barrier_weight": 0.0,
            "max_advantage": 5.0,
            "steps": 4_000_000,
            "rollout": 32_768,
            "batch_size": 1024,
            "gae_lambda": 0.9,
        },
    },
}
"""By scenario, the settings that replace the defaults of a trainer or of one of its presets."""

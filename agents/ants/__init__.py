"""The built-in agents of Ants."""

AGENTS = {
    "greedy": "agents.ants.bots:GreedyBot",
    "rule": "agents.ants.bots:RuleBot",
    "field": "agents.ants.bots:FieldBot",
}

_LEARNER = {
    "view": "fields",
    "opponents": ("greedy",),
    "bonuses": 1.0,
    "games": 64,
    "gamma": 0.95,
    "validation_games": 32,
    "validations": 4,
    "final_games": 100,
}

RECIPES = {
    "ants": {
        "dqn": _LEARNER | {"steps": 2_000_000},
        "ppo": _LEARNER | {"steps": 3_000_000, "rollout": 32_768, "batch_size": 1024},
        "imitate": _LEARNER | {"steps": 3_000_000, "rollout": 32_768, "follow_advice": False},
    },
}

"""The built-in agents of Halite's scenarios."""

SOLO = {
    "rule": "agents.halite.rule:RuleBot",
}

"""The built-in agents of Agario."""

AGENTS = {
    "rule": "agents.agario.rule:RuleBot",
}

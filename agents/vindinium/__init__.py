"""The built-in agents of Vindinium."""

AGENTS = {
    "rule": "agents.vindinium.rule:RuleBot",
    "field": "agents.vindinium.field:FieldBot",
}

LABELS = {"vindinium": "agents.vindinium.labels:hero_actions"}

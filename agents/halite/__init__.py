"""The built-in agents of Halite's scenarios."""

from pathlib import Path

_SHIPPED = Path(__file__).parent / "shipped"

SOLO = {
    "rule": "agents.halite.rule:RuleBot",
    "genetic": "agents.halite.genetic:GeneticBot",
    "ga": _SHIPPED / "halite-solo" / "ga.safetensors",
    "svm": _SHIPPED / "halite-solo" / "svm.safetensors",
    "planner": "agents.halite.planner:PlannerBot",
}
FLEET = {
    "rule": "agents.halite.fleet.bot:FleetBot",
}

SVM = {"halite-solo": "agents.halite.svm:SvmBot"}

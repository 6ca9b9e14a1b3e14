"""The bot `rule`. It follows the article "AI Challenge 2011 Ants", whose bot Murashka came 15th."""

from typing import ClassVar

from agents.ants.colony.bot import ColonyBot
from agents.ants.colony.parameters import RuleParameters


class RuleBot(ColonyBot):
    """Follows the goals of `greedy`, defends its hills, and fights its battles by a minimax search."""

    Parameters = RuleParameters
    FIXED: ClassVar = {"fights": True}

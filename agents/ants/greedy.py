"""The bot `greedy`, which is the trainers' default opponent."""

from typing import ClassVar

from agents.ants.colony.bot import ColonyBot
from agents.ants.colony.parameters import GreedyParameters


class GreedyBot(ColonyBot):
    """Fetches food, explores and raids hills. Its ants avoid each other, and ignore enemy ants."""

    Parameters = GreedyParameters
    FIXED: ClassVar = {"leave_hill": True, "no_pushing": True, "raid_share": 1}

"""The bot `field`, whose ants climb a value field."""

from typing import ClassVar

from agents.ants.colony.bot import ColonyBot
from agents.ants.colony.parameters import FieldParameters


class FieldBot(ColonyBot):
    """Defends and fights like `rule`, but its ants climb a value field in place of following goals."""

    Parameters = FieldParameters
    FIXED: ClassVar = {"fights": True, "follows_fields": True}

"""The settings of the SVM bot's rule for going home."""

from dataclasses import dataclass
from typing import Annotated

from envs.core.settings import between


@dataclass(frozen=True)
class Parameters:
    full: Annotated[float, between(0.01, 1)] = 1.0
    """Go home with at least this share of a full hold."""
    late_return: bool = True
    """Also go home when the turns left are just enough."""

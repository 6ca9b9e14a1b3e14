"""The parameters of the bot `online`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Parameters:
    credit: Literal["none", "constant", "linear", "halving"] = "halving"
    """How the learning rate falls over a snake's last eight moves. `none` corrects only the last move."""

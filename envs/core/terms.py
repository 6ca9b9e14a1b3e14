"""The settings that every game's server has."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from envs.core.settings import between

MAX_PLAYERS, MAX_PER_ADDRESS = 256, 64
"""The limits that apply where the contest's server had none of its own."""


@dataclass(frozen=True)
class Terms:
    """The settings of a server, which are also the flags of `eval.serve`."""

    seed: Annotated[int, between(0, 2**32 - 1)] | None = None
    """The seed of the first game; the next ones count up. By default each is drawn in secret."""
    wait: Annotated[float, between(0, 86_400)] = 5.0
    """Seconds for which a new game waits for more players, before bots take the empty seats."""
    tick: Annotated[float, between(0.001, 3600)] | None = None
    """Seconds for each turn. By default 0.15 where the clock drives the game, and elsewhere no delay."""
    patience: Annotated[float, between(0.001, 1_000_000)] = 1.0
    """The factor by which the contest's time limits are multiplied."""
    maps: Path | None = None
    """A folder of NAME.txt files, for a server whose players may ask for a map by name."""
    max_players: Annotated[int, between(1, MAX_PLAYERS)] | None = None
    """The most clients that play at once. By default the original server's cap, or else 256."""
    max_per_address: Annotated[int, between(1, MAX_PLAYERS)] | None = None
    """The most clients from one address. By default the original server's cap, or else 64."""
    max_games: Annotated[int, between(1, 256)] = 32
    """The most games that are open at once."""
    rate: Annotated[int, between(1, 100_000)] = 500
    """The most requests a second from each player, and from each address without a player's secret."""
    pages_port: Annotated[int, between(0, 65535)] = 0
    """On a TCP server, the port of the spectators' pages. 0 takes any free one."""
    reveal_fog: bool = False
    """Let spectators see through the fog of running games. The players can then look too."""

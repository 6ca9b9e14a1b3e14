"""The engine's end of the contest's protocol, which lets a contest bot play in a batch."""

from envs.ants import protocol
from envs.ants.config import Config
from envs.ants.state import SURVIVED, UNDER_WAY, State, sight
from envs.core import wire
from envs.core.kernel import Array


class Host(wire.Host):
    """Writes one player's messages and reads its bot's answers."""

    limits = wire.Limits(protocol.LOADTIME / 1000, protocol.TURNTIME / 1000)

    def __init__(self, config: Config, game: int, player: int, seed: int) -> None:
        self._config, self._game, self._player, self._seed = config, game, player, seed
        self._writer = protocol.MessageWriter(game, player)

    def openings(self, state: State) -> list[str]:
        return [protocol.setup_message(self._config, self._seed)]

    def prompt(self, state: State) -> str:
        return self._writer.turn(state)

    def ends_answer(self, line: str) -> bool:
        return line.strip().lower() == "go"

    def actions(self, state: State, lines: list[str], slots: Array) -> Array:
        """Read a bot's answer. As in the finals, an invalid line is skipped and has no penalty."""
        return protocol.read_orders(sight(state), self._game, self._player, lines[:-1]).actions[slots]

    def farewell(self, state: State) -> str | None:
        is_in = state.players["status"][self._game, self._player] == SURVIVED
        return None if is_in and state.games["reason"][self._game] == UNDER_WAY else self._writer.end(state)

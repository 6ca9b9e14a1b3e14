"""One game, played move by move as the original server plays it: for traces, replays and live games."""

from dataclasses import replace

from envs.core import seeds
from envs.core.errors import InputError
from envs.core.kernel import Compiled
from envs.core.settings import validated
from envs.vindinium import protocol
from envs.vindinium.boards import HEROES, Board
from envs.vindinium.config import Config, GivenConfig
from envs.vindinium.rules import ending, opening, turn
from envs.vindinium.state import State, new_state, with_map

_TIME_OUT = -1


_new_game = Compiled(opening.new_game)


@Compiled
def _move(state: State, direction: int) -> None:
    if direction == _TIME_OUT:
        turn.time_out(state, 0)
    else:
        turn.play_move(state, 0, direction)


class Referee:
    """Plays one game on commands as text. Make one with `from_seed`, `from_board` or `from_message`.

    Args:
        config: The game's settings.
        state: The state that holds the game as game 0. It is changed in place.
        training: Whether the first time-out ends the game, as in the server's training games.
    """

    def __init__(self, config: Config, state: State, training: bool) -> None:
        self.config, self.state = config, state
        state.games["training"] = training

    @classmethod
    def from_seed(cls, config: Config, seed: int, *, training: bool = False) -> "Referee":
        """Start the game that a batch plays on this seed."""
        validated(replace(config, map=None))  # a map file has been checked, and is not read again
        state = new_state(config, 1)
        _new_game(state, 0, int(seeds.checked([seed])[0]))
        return cls(config, state, training)

    @classmethod
    def from_board(cls, board: Board, turns: int, *, training: bool = True) -> "Referee":
        """Start a game of `turns` moves on a board that `envs.vindinium.boards.parse` has read."""
        config = GivenConfig(turns=turns, staged_size=len(board.tiles))
        state = new_state(config, 1)
        _new_game(with_map(state, board), 0, 0)  # this starts `state` too, which shares the arrays
        return cls(config, state, training)

    @classmethod
    def from_message(cls, message: protocol.GameMessage, *, training: bool = False) -> "Referee":
        """Continue from the position in a message of the server."""
        return cls(protocol.config_of(message), protocol.to_state(message), training)

    @property
    def turn(self) -> int:
        """The moves made so far."""
        return int(self.state.games[0].turn)

    @property
    def finished(self) -> bool:
        """Whether the game has ended."""
        return bool(self.state.games[0].finished)

    @property
    def mover(self) -> int:
        """The hero whose turn it is, from 0."""
        return self.turn % HEROES

    @property
    def crashed(self) -> list[bool]:
        """For each hero, whether it has timed out. The server plays "Stay" for those that have."""
        return self.state.heroes["crashed"][0].tolist()

    def play(self, command: str | None) -> None:
        """Play the mover's command. Any text but a direction means "Stay", and `None` is a time-out."""
        if self.finished:
            raise InputError("the game is finished")
        _move(self.state, _TIME_OUT if command is None else protocol.direction_of(command))

    def standings(self) -> list[tuple[int, int]]:
        """Return each hero's gold and rank."""
        golds = self.state.heroes["gold"][0].tolist()
        return [(gold, int(ending.rank(self.state, 0, hero))) for hero, gold in enumerate(golds)]

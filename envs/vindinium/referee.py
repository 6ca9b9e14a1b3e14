"""One game, played move by move as the original server plays it: for traces, replays and live games."""

from envs.core.errors import InputError
from envs.core.kernel import Compiled
from envs.vindinium import protocol
from envs.vindinium.boards import HEROES, Board
from envs.vindinium.config import Config, ExternalConfig
from envs.vindinium.rules import ending, opening, turn
from envs.vindinium.state import State, new_state, with_map

_TIME_OUT = -1


@Compiled
def _new_game(state: State, seed: int) -> None:
    opening.new_game(state, 0, seed)


@Compiled
def _move(state: State, direction: int) -> None:
    if direction == _TIME_OUT:
        turn.time_out(state, 0)
    else:
        turn.play_move(state, 0, direction)


class Referee:
    """`state` holds the game as game 0. In a `training` game, the first time-out ends it."""

    def __init__(self, config: Config, state: State, training: bool) -> None:
        self.config, self.state = config, state
        state.games["training"] = training

    @classmethod
    def from_seed(cls, config: Config, seed: int, *, training: bool = False) -> "Referee":
        """Start the game that a batch plays on this seed."""
        state = new_state(config, 1)
        _new_game(state, seed)
        return cls(config, state, training)

    @classmethod
    def from_board(cls, board: Board, turns: int, *, training: bool = True) -> "Referee":
        """Start on a text map, as `boards.parse` gives it."""
        config = ExternalConfig(turns=turns, staged_size=len(board.tiles))
        state = new_state(config, 1)
        _new_game(with_map(state, board), 0)  # the two share all but the opening, which the config lacks
        return cls(config, state, training)

    @classmethod
    def from_message(cls, message: protocol.GameMessage, *, training: bool = False) -> "Referee":
        """Go on from a position of the wire."""
        return cls(protocol.config_of(message), protocol.to_state(message), training)

    @property
    def turn(self) -> int:
        return int(self.state.games[0].turn)

    @property
    def finished(self) -> bool:
        return bool(self.state.games[0].finished)

    @property
    def mover(self) -> int:
        """The hero whose turn it is, from 0."""
        return self.turn % HEROES

    @property
    def crashed(self) -> list[bool]:
        """By hero. The server plays "Stay" for those that are."""
        return self.state.heroes["crashed"][0].tolist()

    def play(self, command: str | None) -> None:
        """Play the mover's command, in which any text but a direction means Stay. `None` is a time-out."""
        if self.finished:
            raise InputError("the game is finished")
        _move(self.state, _TIME_OUT if command is None else protocol.direction_of(command))

    def standings(self) -> list[tuple[int, int]]:
        """Each hero's gold and rank."""
        golds = self.state.heroes["gold"][0].tolist()
        return [(gold, int(ending.rank(self.state, 0, hero))) for hero, gold in enumerate(golds)]

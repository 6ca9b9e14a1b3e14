"""One endless game as the original server runs it, in which players join, send commands and leave."""

from collections.abc import Iterable, Sequence
from typing import Annotated

import numpy as np

from envs.core import seeds
from envs.core.errors import InputError
from envs.core.kernel import Compiled
from envs.core.kernel.arrays import copy_into
from envs.core.settings import between, check, validated
from envs.snake.config import Config
from envs.snake.protocol import COMMANDS
from envs.snake.rules import opening, turn
from envs.snake.rules.lists import remove_snake
from envs.snake.state import END, State, cell_at, listed_slots, new_state

Seats = Annotated[int, between(1, 4096)]

_SET_UP, _JOIN, _LEAVE, _FORGET, _TICK = range(5)


class Referee:
    """Holds one game, as game 0 of its attribute `state`. The game starts with nobody on the board.

    Args:
        config: The game's settings. Its `turns` and `snakes` have no effect.
        seed: The seed of the board and of all later random numbers.
        seats: How many players can be on the board at once. The default is `config.players`.
        starts: Recorded draws for the set-up, as for `feed`.
    """

    def __init__(
        self, config: Config, seed: int = 0, *, seats: int | None = None, starts: Sequence[Sequence[int]] = ()
    ) -> None:
        self.config = validated(config)
        self.seats: int = config.players if seats is None else check("seats", seats, Seats)
        self.state = new_state(config, 1, 2, self.seats)
        self.feed(starts)
        _run(self.state, _SET_UP, int(seeds.checked([seed])[0]))

    def feed(self, starts: Sequence[Sequence[int]]) -> None:
        """Replace the next random draws by recorded ones.

        Args:
            starts: The x and y at which each of the next searches for a cell begins.
        """
        x, y = np.array(starts, np.int64).reshape(-1, 2).T
        if ((x < 1) | (x > self.config.width - 2) | (y < 1) | (y > self.config.height - 2)).any():
            raise InputError("a search must start inside the ring of walls")
        self.state = self.state._replace(starts=cell_at(self.state.rules[0], x, y).astype(np.int32)[None])
        self.state.games["draws"] = 0

    def join(self, player: int) -> bool:
        """Give the player in this seat a snake, and return whether the board had room for it.

        Whatever remains of an earlier player who left the seat is removed first.
        """
        seat = self.state.players[0, self._checked(player)]
        if seat.alive and not seat.left:
            raise InputError(f"player {player} has joined already")
        _run(self.state, _FORGET, player)
        self._make_room(self.config.start_length)
        return bool(_run(self.state, _JOIN, player))

    def leave(self, player: int) -> None:
        """Take a player out of the game. Its snakes turn into food."""
        _run(self.state, _LEAVE, self._checked(player))

    def command(self, player: int, text: Iterable[str]) -> None:
        """Set the commands of a player's snakes, which they follow until they get others.

        Args:
            player: The player's seat.
            text: One character of "lrud/" for each entry in the player's list of snakes, counting the dead
                that it still holds. Any other character leaves a snake's command as it was.
        """
        for slot, character in zip(listed_slots(self.state, 0, self._checked(player)), text, strict=False):
            if character in COMMANDS:
                self.state.snakes[0, player, slot].command = COMMANDS.index(character)

    def tick(self) -> None:
        """Play one tick."""
        self._make_room(0)
        _run(self.state, _TICK, 0)

    def _checked(self, player: int) -> int:
        if not 0 <= player < self.seats:
            raise InputError(f"player {player} is not from 0 to {self.seats - 1}")
        return player

    def _make_room(self, segments: int) -> None:
        totals = self.state.games[0]
        needed = int(max(totals.slots_needed, totals.segments + segments - self.state.rules[0].pool))
        if needed > self.state.snakes.shape[2]:
            larger = new_state(self.config, 1, 2 * needed, self.seats)._replace(starts=self.state.starts)
            self.state = copy_into(larger, self.state)


@Compiled
def _run(state: State, job: int, argument: int) -> bool:
    """All jobs share one compiled function, so that a running server never stalls to compile another."""
    if job == _SET_UP:
        opening.set_up(state, 0, argument)
    elif job == _JOIN:
        return opening.join(state, 0, argument)
    elif job == _LEAVE:
        turn.leave(state, 0, argument)
    elif job == _FORGET:
        seat = state.players[0, argument]
        while seat.first != END:
            remove_snake(state, 0, argument, seat.first, END)
        turn.add_to_score(state, 0, argument, -seat.score)
        seat.alive, seat.left = 0, False
    else:
        turn.play_turn(state, 0)
    return True

"""`human`: an agent that shows the game in a window and reads the keyboard."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import Any

import numpy as np

from envs.api.window import Window, pygame
from envs.core.errors import InputError
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.keyboard import ARROWS
from envs.core.painter import paint
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from eval.viewer.playback import Playback
from eval.viewer.players import HUMAN, Occupant, PlayerSpec, seat_players
from eval.viewer.replay import Replay

_PIXELS = 640
_REPEAT_MS = 250, 80
_NO_SCREEN = "offscreen"  # what SDL falls back on


class _Quit(Exception):
    """The person closed the window or pressed Escape."""


class Human:
    """An agent whose units all take the action that the person's keys name."""

    picture: Callable[[int], Array]
    """Paints the game as a seat sees it."""

    def __init__(self, scenario: Scenario) -> None:
        game = scenario.game
        if game.keyboard is None:
            raise InputError(f"{scenario.name} cannot be played from the keyboard: its game names no keys")
        self.keyboard, self._pace = game.keyboard, game.pace
        self.help = f"{game.keyboard.help}; Esc ends the game."
        self._actions = {
            frozenset(keys.split("+")): game.actions.index(name)
            for keys, name in game.keyboard.actions.items()
        }
        self._arrows: frozenset[str] = frozenset()
        self._held: set[str] = set()
        self.options: dict[str, Any] = {}

    def start(self, games: int) -> None:
        self.window = Window(self.help, self._pace)
        if pygame.display.get_driver() == _NO_SCREEN:
            raise InputError("the agent human needs a display")
        pygame.key.set_repeat(*_REPEAT_MS if self.keyboard.waits else (0,))

    def act(self, sight: Sight, rows: Rows) -> Array:
        picture = self.picture(int(rows.player[0]))
        while True:
            self.window.show(picture)
            if (action := self._typed_action() if self.keyboard.waits else self._held_action()) is not None:
                return np.full(len(rows), action)

    def _typed_action(self) -> int | None:
        """In a game that waits for the person, return the action of the next key, if one was pressed."""
        while (event := pygame.event.poll()).type != pygame.NOEVENT:
            if (action := self._actions.get(frozenset(self._pressed(event)))) is not None:
                return action
        return None

    def _held_action(self) -> int | None:
        """In a real-time game, return the keys' action. It is `None` until the first arrow is pressed."""
        pressed = [key for event in pygame.event.get() for key in self._pressed(event)]
        arrows = [key for key in pressed if key in ARROWS]
        for chord in (frozenset(self._held.intersection(ARROWS)), frozenset(arrows[-1:])):
            if chord in self._actions and chord.issuperset(arrows[-1:]):
                self._arrows = chord
                break
        others = frozenset(pressed).difference(ARROWS)
        chords = (self._arrows | others, others, self._arrows) if self._arrows else ()
        return next((self._actions[chord] for chord in chords if chord in self._actions), None)

    def _pressed(self, event: Any) -> list[str]:
        """Note which keys are held, and return the key that this event pressed, if any."""
        if event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE):
            raise _Quit
        if event.type == pygame.KEYUP:
            self._held.discard(pygame.key.name(event.key))
        if event.type != pygame.KEYDOWN:
            return []
        self._held.add(pygame.key.name(event.key))
        return [pygame.key.name(event.key)]


def record(scenario: Scenario, agents: Sequence[PlayerSpec], seed: int) -> Replay:
    """Play a game with a person in the seat named `human`, until it ends or the person leaves."""
    if list(agents).count(HUMAN) > 1:
        raise InputError("one keyboard serves one seat: name human once")
    person = Human(scenario)
    players = seat_players(scenario, [Occupant(HUMAN, person) if each == HUMAN else each for each in agents])
    playback, names = Playback(scenario, players, seed), [player.name for player in players]
    person.picture = lambda seat: paint(scenario.game.scene(playback.state, 0), names, _PIXELS, fog=seat)
    with closing(person.window), suppress(_Quit):
        playback.finish()
    return playback.replay()

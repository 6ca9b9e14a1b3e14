"""`field`: a potential field with three instincts. Mines and beer attract, and stronger enemies repel."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from agents.scripted import Search
from agents.vindinium.base import Scratch, VindiniumBot, any_of, look_around, wins_fight
from envs.core.agent import Explanation
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, Compiled, Record, kernel
from envs.core.kernel.indices import as_index, signed
from envs.core.rows import Rows
from envs.core.settings import between
from envs.vindinium.boards import HEROES, TAVERN
from envs.vindinium.features.walks import Walk, walk_in
from envs.vindinium.rules.turn import BEER_COST, MINE_DAMAGE
from envs.vindinium.state import STAY, State, after, is_target

INSTINCTS = ("take mines", "drink", "keep clear of danger")
TAKE_MINES, DRINK, KEEP_CLEAR = range(len(INSTINCTS))

_FATAL = -100.0
_Fade = between(0.01, 0.99)
_Weight = between(0, 100)


class FieldBot(VindiniumBot):
    """A bot that takes the legal action that raises a sum of potentials the most, or else stays.

    A source's potential is its strength, multiplied by its fade for each step of the way to it.
    """

    @dataclass(frozen=True)
    class Parameters:
        mine_fade: Annotated[float, _Fade, Search(0.2, 0.95)] = 0.6
        """The fade of a mine. Each mine that the hero could take and survive has the strength 1."""
        thirst: Annotated[float, _Weight, Search(0.1, 10)] = 2.0
        """The strength of the nearest tavern for a hero with no life."""
        sated: Annotated[int, between(1, 100), Search(30, 100)] = 65
        """The life at which the tavern's strength has fallen to 0."""
        tavern_fade: Annotated[float, _Fade, Search(0.2, 0.95)] = 0.7
        """The fade of the tavern."""
        fear: Annotated[float, _Weight, Search(0, 5)] = 0.5
        """The strength of an enemy that would win a fight, for each mine that the hero would lose."""
        danger_fade: Annotated[float, _Fade, Search(0.1, 0.9)] = 0.3
        """The fade of such an enemy."""

    def act(self, sight: State, rows: Rows) -> Array:
        return self._weigh(sight, rows)[0]

    def explain(self, sight: State, rows: Rows, actions: Array) -> list[Explanation]:
        return [
            Explanation(
                "no move raises the potential" if action == STAY else INSTINCTS[rises[:, action].argmax()],
                np.where(mask, rises.sum(axis=0), np.nan),
                "rise of the potential",
            )
            for action, mask, rises in zip(actions, rows.mask, self._weigh(sight, rows)[1], strict=True)
        ]

    def _weigh(self, sight: State, rows: Rows) -> tuple[Array, Array]:
        """Return the actions, and the potential's rise with shape (rows, instincts, actions)."""
        self.check(sight)
        actions, rises = np.empty(len(rows), np.int64), np.zeros((len(rows), len(INSTINCTS), STAY + 1))
        _decide(sight, rows.info, rows.mask, self.parameters, self._scratch, rises, actions)
        return actions, rises


@Compiled
def _decide(
    sight: State, rows: Array, masks: Array, parameters: Array, scratch: Scratch, rises: Array, actions: Array
) -> None:
    for index in range(len(rows)):
        game, player, rise = as_index(rows[index].game), as_index(rows[index].player), rises[index]
        _add_sources(sight, game, player, parameters[game], scratch, rise)
        ways, highest = 0, 0.0
        for direction in range(STAY):
            total = rise[TAKE_MINES, direction] + rise[DRINK, direction] + rise[KEEP_CLEAR, direction]
            if masks[index, direction] and total > 0 and total >= highest:
                ways, highest = (ways if total == highest else 0) | 1 << direction, total
        actions[index] = any_of(ways, rows[index].dice)


@kernel
def _add_sources(sight: State, game: int, player: int, bot: Record, scratch: Scratch, rise: Array) -> None:
    heroes, walk = sight.heroes[game], walk_in(scratch.walks[0])
    hero, has_tavern = heroes[player], False
    can_drink = hero.gold >= BEER_COST or hero.mines > 0
    for cell in walk.sites[: look_around(sight, game, player, scratch, 0)]:
        tile, survives = sight.tiles[game, cell], hero.life - (walk.steps[cell] - 1) > MINE_DAMAGE
        if is_target(tile, player) and (survives or not can_drink):
            _add_source(rise[TAKE_MINES], walk, cell, 1.0, bot.mine_fade)
        elif is_target(tile, player) and walk.steps[cell] == 1:
            rise[KEEP_CLEAR, any_of(walk.ways[cell], np.uint64(0))] = _FATAL
        elif tile == TAVERN and can_drink and not has_tavern:
            has_tavern, strength = True, bot.thirst * max(1 - hero.life / bot.sated, 0)
            _add_source(rise[DRINK], walk, cell, strength, bot.tavern_fade)
    for offset in range(1, HEROES):
        enemy = heroes[after(player, offset)]
        steps = walk.steps[enemy.cell]
        if steps < UNSEEN and not wins_fight(signed(hero.life), signed(enemy.life), steps <= 2, 1):
            _add_source(rise[KEEP_CLEAR], walk, enemy.cell, -bot.fear * hero.mines, bot.danger_fade)


@kernel
def _add_source(rise: Array, walk: Walk, cell: int, strength: float, fade: float) -> None:
    """On a grid, every step leads either one closer to a cell or one further from it."""
    here = strength
    for _ in range(walk.steps[cell]):  # a power would round differently on some CPUs
        here *= fade
    for direction in range(STAY):
        rise[direction] += (here / fade if walk.ways[cell] >> direction & 1 else here * fade) - here

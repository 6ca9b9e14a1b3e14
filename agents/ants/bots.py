"""The scripted colonies: `greedy`, the article's `rule`, and `field`.

They remember only how long ago they saw each cell, and know their ants only by cell. So they play the same
from the engine's sight as from the contest's messages, which name no ant.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, ClassVar, NamedTuple

import numpy as np

from agents.ants import crowds, goals, guards, minimax, traffic, values
from agents.ants.desk import TACTICS, TASKS, Desk, clear, destination, new_desk
from agents.ants.parameters import Foraging, Murashka, Valuing
from agents.scripted import ScriptedBot
from agents.sights import check_started
from envs.ants.features import ages as aging
from envs.ants.features import distances as surveys
from envs.ants.features.distances import ANTS, HOME, Survey
from envs.ants.state import STAY, VISIBLE, Sight
from envs.core.agent import Explanation
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, Compiled, Record, kernel
from envs.core.rng import derive, fraction
from envs.core.rows import Rows
from envs.core.stored import stored_as

_CROSSING_HOME, _STAYING_HOME, _NOISE = -0.5, -2.0, 0.02


@stored_as("ages turns")
class Memory(NamedTuple):
    """By game and player."""

    ages: Array
    turns: Array
    """That the ages are of."""


class Colony(ScriptedBot):
    FIXED: ClassVar[Mapping[str, Any]]
    """Its `TACTICS` that are no parameters. Those that are in neither are 0."""

    def start(self, games: int) -> None:
        super().start(games)
        self._tactics = np.zeros(games, TACTICS)
        for name, value in self.FIXED.items():
            self._tactics[name] = value
        for name in asdict(self.settings):
            self._tactics[name] = self.parameters[name]
        config = self.scenario.config
        self._allocate((config.players, *config.shape, config.attackradius2))

    def act(self, sight: Sight, rows: Rows) -> Array:
        check_started(len(sight.rules), len(self._tactics))
        rules = sight.rules[0]
        if (size := (sight.colonies.shape[1], rules.rows, rules.cols, rules.attackradius2)) != self._size:
            self._allocate(size)
        actions = np.empty(len(rows), np.int64)
        _decide(sight, rows.info, self._tactics, self.memory, self._survey, self._desk, actions)
        return actions

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> Sequence[Explanation]:
        explanations = []
        for game, player in dict.fromkeys(zip(rows.game.tolist(), rows.player.tolist(), strict=True)):
            own = rows[(rows.game == game) & (rows.player == player)]
            own.info.flags.writeable = False  # or the bot is compiled a second time
            self.act(sight, own)  # the desk holds one colony at a time
            fields = self._overlays(game, player)
            for ant in sight.ants[game, player, own.slot]:
                explanations.append(self._explanation(ant.y * self._size[2] + ant.x, fields))
        return explanations

    def _allocate(self, size: tuple[int, int, int, int]) -> None:
        players, rows, columns, attackradius2 = self._size = size
        games = len(self._tactics)
        self.memory = Memory(aging.new_ages(games, players, rows, columns), np.full((games, players), -1))
        self._survey, self._desk = (
            surveys.new_survey(rows, columns, attackradius2, 1),
            new_desk(rows * columns),
        )

    def _overlays(self, game: int, player: int) -> dict[str, Array]:
        planes = self._survey.planes[0]
        ages, threat = self.memory.ages[game, player, : planes.shape[1]], planes[surveys.THREAT]
        overlays = {
            "steps home": np.where(planes[HOME] < UNSEEN, planes[HOME], np.nan),
            "steps to an enemy hill": np.where(planes[surveys.RAID] < UNSEEN, planes[surveys.RAID], np.nan),
            "threat": np.where(threat > 0, threat, np.nan),
            "turns unseen": np.where(ages < aging.UNKNOWN, ages, np.nan),
        }
        if self._tactics[game].follows_fields:
            overlays["value"] = np.where(planes[surveys.GROUND] == UNSEEN, self._desk.field, np.nan)
        return {name: overlay.reshape(self._size[1:3]) for name, overlay in overlays.items()}

    def _explanation(self, ant: int, fields: dict[str, Array]) -> Explanation:
        spot, targets = self._desk.spots[ant], np.append(self._survey.neighbours[ant], ant)
        wishes = np.where(self._desk.spots["blocked"][targets], np.nan, self._desk.wishes[ant])
        line = np.column_stack(np.divmod([ant, spot.goal], self._size[2])[::-1])
        text = TASKS[spot.task] + (", by minimax" if spot.fought else "")
        return Explanation(text, wishes, "worth apart from battles", fields, [line] if spot.goal >= 0 else [])


class GreedyBot(Colony):
    """Fetches food, explores and raids hills, and never collides with itself. It ignores enemy ants."""

    Parameters = Foraging
    FIXED: ClassVar = {"leave_hill": True, "no_pushing": True, "raid_share": 1}


class RuleBot(Colony):
    Parameters = Murashka
    FIXED: ClassVar = {"fights": True}


class FieldBot(Colony):
    Parameters = Valuing
    FIXED: ClassVar = {"fights": True, "follows_fields": True}


@Compiled
def _decide(
    sight: Sight, rows: Array, tactics: Array, memory: Memory, survey: Survey, desk: Desk, actions: Array
) -> None:
    game = player = -1
    for index in range(len(rows)):
        row = rows[index]
        if row.game != game or row.player != player:
            game, player = row.game, row.player
            turn, ages = sight.colonies[game, player].turn, memory.ages[game, player]
            if turn == 0 or turn != memory.turns[game, player]:
                is_new = turn == 0 or turn < memory.turns[game, player]
                aging.grow(ages, sight.layers[game, player, VISIBLE], sight.rules[game].cols, is_new)
                memory.turns[game, player] = turn
            _plan(sight, survey, desk, game, player, ages, tactics[game])
        ant = sight.ants[game, player, row.slot]
        actions[index] = desk.spots[ant.y * sight.rules[game].cols + ant.x].order


@kernel
def _plan(sight: Sight, survey: Survey, desk: Desk, game: int, player: int, ages: Array, bot: Record) -> None:
    surveys.begin(sight, survey, 0, game, player)
    ants = survey.lists[0, ANTS, : survey.counts[0].ants]
    clear(desk, survey, sight.layers[game, player], sight.rules[game].cols, ants)
    if bot.follows_fields:
        values.climb(sight, survey, desk, game, player, ages, bot)
    else:
        goals.assign(sight, survey, desk, game, player, ages, bot)
    guards.post_sentries(survey, desk, bot)
    if bot.guard_hill:
        guards.intercept(sight, survey, desk, game, player, bot)
    for ant in ants:
        dice = derive(np.uint64(sight.colonies[game, player].turn), ant)
        for order in range(STAY + 1):
            is_home = bot.leave_hill and survey.planes[0, HOME, destination(survey, ant, order)] == 0
            cost = is_home * (_STAYING_HOME if order == STAY else _CROSSING_HOME)
            desk.wishes[ant, order] += cost + _NOISE * fraction(derive(dice, order))
    if bot.fights:
        minimax.fight(sight, survey, desk, game, player, bot)
    if bot.spacing:
        crowds.keep_apart(sight, survey, desk, game, player, bot)
    traffic.direct(survey, desk, ants, bot.no_pushing)

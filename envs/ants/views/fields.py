"""The default view, then walking directions from breadth-first searches and by the odds of a battle."""

from typing import NamedTuple

import numpy as np

from envs.ants import bits, state
from envs.ants.config import Config
from envs.ants.features import distances as surveys
from envs.ants.features import flag_plane
from envs.ants.features.distances import Survey, beside
from envs.ants.features.flag_plane import Chart
from envs.ants.state import ALIVE, NOBODY, STAY, STEP_X, STEP_Y, Sight
from envs.ants.views import compact, layouts
from envs.ants.views.compact import nearness
from envs.ants.views.layouts import FLAG
from envs.core.grid import wrap
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.stored import stored_as
from envs.core.view import Layout

PARTS: layouts.Shapes = {
    **compact.PARTS,
    "way home": (4,),
    "way to enemy hill": (4,),
    "way to enemy": (4,),
    "way to unexplored": (4,),
    "way to own food": (5,),
    "pull": (4,),
    "contact": (5,),
    "threat": (5,),
    "support": (5,),
    "reserves": (5,),
    "strongest pull": (),
    "alarm": (),
    "guard": (),
}
WAYS, _, _, _, FOOD_WAY, PULL, CONTACT, THREAT, SUPPORT, RESERVES = layouts.starts(PARTS)[
    len(compact.PARTS) : -3
]
STRONGEST_PULL, ALARM, GUARD = layouts.starts(PARTS)[-3:]

_FOOD_RANGE, _NOVELTY, _ANT = 20, 2.0, 85


@stored_as("flags drawn ages neighbours approaches counts planes lists pulls surveyed nearest_home")
class Canvas(NamedTuple):
    """A `Chart`, a `Survey` for each game, and by game whose survey that is and its two nearest to home."""

    flags: Array
    drawn: Array
    ages: Array
    neighbours: Array
    approaches: Array
    counts: Array
    planes: Array
    lists: Array
    pulls: Array
    surveyed: Array
    nearest_home: Array


def layout(config: Config) -> Layout:
    return layouts.layout(PARTS, ["way to own food", "way to enemy hill", "pull", "way home"])


def new_canvas(config: Config, games: int) -> Canvas:
    own = np.full(games, NOBODY), np.zeros((games, 2), np.int64)
    return Canvas(*compact.new_canvas(config, games), *surveys.for_config(config, games), *own)


@kernel
def refresh(sight: Sight, canvas: Canvas, game: int, new_game: bool) -> None:
    flag_plane.refresh(sight, Chart(canvas.flags, canvas.drawn, canvas.ages), game, new_game)
    canvas.surveyed[game] = NOBODY


@rare_kernel
def observe(sight: Sight, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    compact.observe(sight, Chart(canvas.flags, canvas.drawn, canvas.ages), game, player, slot, out)
    out[WAYS:] = 0
    ant = sight.ants[game, player, slot]
    if ant.status != ALIVE:
        return
    survey = Survey(
        canvas.neighbours, canvas.approaches, canvas.counts, canvas.planes, canvas.lists, canvas.pulls
    )
    if canvas.surveyed[game] != player:  # only for the players whose rows are wanted
        canvas.surveyed[game] = player
        _prepare(sight, survey, game, player, canvas.ages[game, player], canvas.nearest_home[game])
    planes, cell = survey.planes[game], ant.y * sight.rules[game].cols + ant.x
    pulls = survey.pulls[game, cell]
    strongest = max(max(pulls[0], pulls[1]), max(pulls[2], pulls[3]))
    for way in range(STAY):
        for plane in range(surveys.HOME, surveys.FRONTIER + 1):
            if surveys.is_downhill(survey, game, plane, cell, way):
                out[WAYS + STAY * (plane - surveys.HOME) + way] = nearness(planes[plane, cell])
        share = pulls[way] / strongest if strongest else 0.0
        out[PULL + way] = int(FLAG * share * share * share)
    for order in range(STAY + 1):
        if planes[surveys.MEAL, cell] != surveys.NO_MEAL and planes[surveys.MEAL_WAYS, cell] >> order & 1:
            out[FOOD_WAY + order] = nearness(2 * planes[surveys.MEAL_STEPS, cell])
        target = cell if order == STAY else survey.neighbours[cell, order]
        out[CONTACT + order] = min(_ANT * planes[surveys.CONTACT, target], FLAG)
        out[THREAT + order] = min(_ANT * planes[surveys.THREAT, target], FLAG)
        if planes[surveys.THREAT, target]:
            _count_help(
                sight, survey, game, player, ant.x + STEP_X[order], ant.y + STEP_Y[order], cell, out[order:]
            )
    out[STRONGEST_PULL] = int(FLAG * strongest / (strongest + 10))
    out[ALARM] = max(FLAG - 8 * canvas.nearest_home[game, 0], 0)
    out[GUARD] = max(FLAG - 32 * (planes[surveys.HOME, cell] - canvas.nearest_home[game, 1]), 0)


@kernel
def _prepare(sight: Sight, survey: Survey, game: int, player: int, ages: Array, nearest_home: Array) -> None:
    surveys.begin(sight, survey, game, game, player)
    surveys.find_enemies(sight, survey, game, game, player)
    surveys.find_frontier(survey, game, ages)
    surveys.share_out(survey, game, ages, _FOOD_RANGE, _NOVELTY, 0.0, False)
    home = survey.planes[game, surveys.HOME]
    nearest_home[:] = UNSEEN
    for index in range(sight.colonies[game, player].enemies):
        enemy = sight.sightings[game, player, index]
        nearest_home[0] = min(nearest_home[0], home[enemy.y * sight.rules[game].cols + enemy.x])
    for index in range(survey.counts[game].ants):
        nearest_home[1] = min(nearest_home[1], home[survey.lists[game, surveys.ANTS, index]])


@kernel
def _count_help(
    sight: Sight, survey: Survey, game: int, player: int, x: int, y: int, own: int, out: Array
) -> None:
    """Of the enemies that threaten a cell, the fewest other own ants that any has 1 and 2 moves away."""
    size, layers, approaches = sight.rules[game], sight.layers[game, player], survey.approaches
    support = reserves = FLAG
    for near in range(len(approaches)):
        if approaches[near].moves > 1:
            break
        foe_x, foe_y = wrap(x + approaches[near].dx, size.cols), wrap(y + approaches[near].dy, size.rows)
        if bits.has(layers[state.ENEMIES], foe_x, foe_y):
            close = far = 0
            for index in range(len(approaches)):
                cell = beside(
                    size.rows, size.cols, foe_x + approaches[index].dx, foe_y + approaches[index].dy
                )
                if cell != own:
                    is_friend = bits.has(layers[state.FRIENDS], cell % size.cols, cell // size.cols)
                    close, far = (
                        close + _ANT * (is_friend and approaches[index].moves < 2),
                        far + _ANT * is_friend,
                    )
            support, reserves = min(support, close), min(reserves, far)
    out[SUPPORT], out[RESERVES] = support, reserves

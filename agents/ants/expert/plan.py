"""The arrays in which one player's turn is planned, and the searches that all steps use."""

from typing import NamedTuple

import numpy as np

from agents.ants.expert.battle import SIDE
from envs.ants.features.distances import new_distance_maps
from envs.ants.state import STAY
from envs.core.grid import offset
from envs.core.grid.paths import UNSEEN, flood
from envs.core.kernel import Array, Record, kernel, rare_kernel, record
from envs.core.kernel.indices import signed

TASKS = (
    "wait",
    "fetch food",
    "scout",
    "stand sentry",
    "guard a hill",
    "join a front",
    "reach the frontier",
    "raid a hill",
)
IDLE, FETCH, SCOUT, SENTRY, GUARD, FRONT, FRONTIER, RAID = range(len(TASKS))

# The planes, by cell number. GROUND is BLOCKED on known water, and UNSEEN elsewhere. The next five
# are walking distances: to own hills, to enemy hills, to enemies, to enemies without passing an ant that is
# in danger, and from the ants that could scout.
GROUND, HOME, TARGET, ENEMY, FLANK, REACH = range(6)
# The index of the nearest ant that could scout, and a bit for each first step of its shortest paths here.
NEAREST, WAYS = range(6, 8)
# The index of the own ant here, of the visible enemy here, and of the own ant whose order leads here.
ANT_AT, FOE_AT, TAKEN = range(8, 11)
# Whether food is here, and whether two moves could put a visible enemy in battle range of here.
HAS_FOOD, DANGER = range(11, 13)
PLANES = 13

NONE = -1
FAR = UNSEEN - 1
MAX_FRONTS, MAX_POSTS = 24, 64

TOTALS = record(
    rows=np.int64,  # the height of the map
    cols=np.int64,  # its width
    turn=np.int64,  # the number of turns played
    progress=np.float64,  # the share of the turn limit that they are
    attackradius2=np.int64,  # the squared range of battle
    rivals=np.int64,  # the number of other players that have been met
    ants=np.int64,  # the number of own ants
    foes=np.int64,  # the number of enemies, visible or remembered
    food=np.int64,  # the number of known foods
    fronts=np.int64,  # the number of posts that are fronts, which come first
    targets=np.int64,  # the number of known enemy hills
)
ANT = record(
    values=(np.float32, STAY + 1),  # how well each move serves its task, or -inf if the move is not legal
    pulls=(np.float32, STAY),  # how much there is to scout in each direction
    cell=np.int64,  # its cell
    x=np.int64,  # its column
    y=np.int64,  # its row
    task=np.int64,  # an index into TASKS
    goal=np.int64,  # the cell that it is heading for, or NONE
    order=np.int64,  # its order, or NONE until it has one
    member=np.int64,  # its index in the battle that is being searched, or NONE
    stance=np.int64,  # whether the search takes it closer to the enemies (1), further (-1) or neither (0)
    in_danger=np.bool_,  # whether an enemy could be in battle range of it after this turn's moves
    is_searched=np.bool_,  # whether its order is the one that the search of its battle chose
    engaged=np.bool_,  # whether it has `engage` enemies near it
)
FOE = record(
    cell=np.int64,  # its cell
    x=np.int64,  # its column
    y=np.int64,  # its row
    member=np.int64,  # its index in the battle that is being searched, or NONE
    in_front=np.bool_,  # whether it has been counted in a front
)
POST = record(
    cell=np.int64,  # the place to which ants are sent
    enemies=np.int64,  # the number of enemies there
    intruders=np.int64,  # how many of them are within `alert` steps of an own hill
    wanted=np.int64,  # how many ants it should have
    sent=np.int64,  # how many it has
    home_limit=np.int64,  # it takes only ants that are at most this many steps from an own hill
    candidate=np.int64,  # the nearest ant that it could take, or NONE
    arrival=np.float64,  # for a food that has an ant, the turns until that ant is free again
    is_last=np.bool_,  # for such a food, whether it is its ant's last
)


class Plan(NamedTuple):
    """The planner's scratch space. A post is a place that needs ants, such as a front, a hill or a food."""

    totals: Array
    """One `TOTALS` record."""
    neighbours: Array
    """By cell and order, the cell that the order leads to."""
    approaches: Array
    """The offsets from which at most two moves reach battle range, sorted by the moves that it takes."""
    planes: Array
    """The planes that are named above."""
    queue: Array
    """The cells of the last search, nearest first."""
    ants: Array
    """An `ANT` record for each own ant, in reading order."""
    foes: Array
    """A `FOE` record for each enemy."""
    food: Array
    """The cells of the known food."""
    posts: Array
    """A `POST` record for each front, followed by those of the step that is under way."""
    routes: Array
    """By post and cell, the walking distance between them."""
    sides: Array
    """Two `battle.SIDE` records: the own ants of a battle, and its enemies."""


def new_plan(rows: int, columns: int, attackradius2: int) -> Plan:
    cells, maps = rows * columns, new_distance_maps(rows, columns, attackradius2, 0)
    return Plan(
        np.zeros(1, TOTALS),
        np.column_stack([maps.neighbours, np.arange(cells, dtype=np.int32)]),
        maps.approaches,
        np.zeros((PLANES, cells), np.int16),
        np.zeros(cells, np.int32),
        np.zeros(cells, ANT),
        np.zeros(cells, FOE),
        np.zeros(cells, np.int32),
        np.zeros(MAX_POSTS, POST),
        np.zeros((MAX_POSTS, cells), np.int16),
        np.zeros(2, SIDE),
    )


@rare_kernel
def measure(neighbours: Array, ground: Array, steps: Array, queue: Array, sources: int, limit: int) -> int:
    """Fill `steps` with the distance from `queue[:sources]`, up to `limit`, and count the cells reached."""
    for cell in range(len(steps)):
        steps[cell] = ground[cell]
    for index in range(sources):
        steps[queue[index]] = 0
    return flood(neighbours, steps, queue, sources, limit)


@kernel
def search(plan: Plan, steps: Array, sources: int, limit: int) -> int:
    """Call `measure` on the plan's ground and queue."""
    return measure(plan.neighbours, plan.planes[GROUND], steps, plan.queue, signed(sources), signed(limit))


@kernel
def open_post(plan: Plan, index: int, cell: int, limit: int) -> Record:
    """Start a post that wants no ant yet, and measure the routes to it up to `limit` steps."""
    post = plan.posts[index]
    post.cell, post.home_limit = cell, UNSEEN
    post.enemies = post.intruders = post.wanted = post.sent = 0
    plan.queue[0] = cell
    search(plan, plan.routes[index], 1, limit)
    return post


@rare_kernel
def steer(ant: Record, neighbours: Array, steps: Array, weight: float) -> None:
    """Add `weight` to the ant's moves that lower a distance, and take it from those that raise it."""
    if steps[ant.cell] < UNSEEN:
        for order in range(STAY):
            there = steps[neighbours[ant.cell, order]]
            ant.values[order] += weight * (steps[ant.cell] - there) if there < UNSEEN else 0.0


@kernel
def squared_gap(totals: Record, x: int, y: int, other_x: int, other_y: int) -> int:
    """Return the squared distance between two cells, the short way round."""
    dx, dy = offset(x, other_x, totals.cols), offset(y, other_y, totals.rows)
    return dx * dx + dy * dy


@rare_kernel
def recruit(plan: Plan, first: int, last: int, task: int) -> None:
    """Give a task to idle ants until these posts have all they want, taking the closest pair each time.

    An ant's `goal` is then the cell of its post, and the way there has the value 1.
    """
    ants, home = plan.ants[: plan.totals[0].ants], plan.planes[HOME]
    for index in range(first, last):
        plan.posts[index].candidate = len(ants)  # not looked for yet
    while True:
        chosen, least = NONE, UNSEEN
        for index in range(first, last):
            post, route = plan.posts[index], plan.routes[index]
            if post.sent >= post.wanted or post.candidate == NONE:
                continue
            if post.candidate == len(ants) or ants[post.candidate].task != IDLE:
                post.candidate, nearest = NONE, UNSEEN
                for number, ant in enumerate(ants):
                    if ant.task == IDLE and route[ant.cell] < nearest and home[ant.cell] <= post.home_limit:
                        post.candidate, nearest = number, route[ant.cell]
            if post.candidate != NONE and route[ants[post.candidate].cell] < least:
                chosen, least = index, route[ants[post.candidate].cell]
        if chosen == NONE:
            return
        post = plan.posts[chosen]
        ant = ants[post.candidate]
        ant.task, ant.goal, post.sent = task, post.cell, post.sent + 1
        steer(ant, plan.neighbours, plan.routes[chosen], 1.0)

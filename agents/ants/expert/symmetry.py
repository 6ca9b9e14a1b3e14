"""Finding the map's symmetries, which tell where the enemy hills are and what water lies on the way.

A candidate is an orientation, and the cell to which it carries the first own hill. Candidates are tried a few
at a time on the known shore: the cells on either side of a border between land and water.
"""

from agents.ants.expert.memory import GUESSED_WATER, MAX_SYMMETRIES, NEVER, REFUTED, SEEN
from agents.ants.expert.plan import GROUND, Plan
from envs.ants.state import STAY
from envs.ants.symmetry import TRANSPOSE, oriented
from envs.core.grid.paths import BLOCKED
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import around, signed

_LOOKUPS, _SAMPLE, _CONTRADICTED = 60_000, 64, -1


@kernel
def image(totals: Record, origin: Record, copy: int, orientation: int, x: int, y: int) -> int:
    """Return the cell to which (x, y) is carried by the candidate that takes the hill `origin` to `copy`."""
    dy, dx = oriented(y - origin.y, x - origin.x, orientation)
    row, column = around(copy // totals.cols + dy, totals.rows), around(copy % totals.cols + dx, totals.cols)
    return signed(row) * totals.cols + signed(column)


@rare_kernel
def update(plan: Plan, notes: Record, cells: Array, hills: Array, evidence: int, is_wanted: bool) -> None:
    """Check one of the believed symmetries and guess water by it. If `is_wanted`, also look for more.

    The plane `GROUND` must hold the known water only.
    """
    totals, due = plan.totals[0], plan.totals[0].turn % MAX_SYMMETRIES
    if not is_wanted and due >= notes.symmetries:
        return
    shore, origin = _list_shore(plan, cells[SEEN]), hills[0]
    if due < notes.symmetries:
        copy, orientation = notes.copies[due], notes.orientations[due]
        if (
            _could_be_hill(totals, cells, hills, copy)
            and _fit(plan, cells, origin, copy, orientation, shore, signed(1)) > 0
        ):
            _guess_water(plan, cells, origin, copy, orientation)
        else:
            last = notes.symmetries = notes.symmetries - 1
            notes.copies[due], notes.orientations[due] = notes.copies[last], notes.orientations[last]
            cells[GUESSED_WATER] = 0

    orientations = 2 * TRANSPOSE if totals.rows == totals.cols else TRANSPOSE
    stride, lookups = 1 + shore // _SAMPLE, 0 if is_wanted and shore >= evidence else _LOOKUPS
    while lookups < _LOOKUPS and notes.symmetries < MAX_SYMMETRIES:
        copy, orientation = notes.tried // orientations % cells.shape[1], notes.tried % orientations
        notes.tried, lookups = notes.tried + 1, lookups + 4
        if cells[REFUTED, copy] >> orientation & 1 or not _could_be_hill(totals, cells, hills, copy):
            continue
        fit, lookups = _fit(plan, cells, origin, copy, orientation, shore, stride), lookups + _SAMPLE // 2
        if 2 * fit * stride >= evidence:
            fit, lookups = _fit(plan, cells, origin, copy, orientation, shore, signed(1)), lookups + shore
        if fit == _CONTRADICTED or fit >= evidence:
            cells[REFUTED, copy] |= 1 << orientation  # a symmetry that is found is not tried again either
        if fit >= evidence:
            notes.copies[notes.symmetries], notes.orientations[notes.symmetries] = copy, orientation
            notes.symmetries += 1


@kernel
def _could_be_hill(totals: Record, cells: Array, hills: Array, cell: int) -> bool:
    could = cells[SEEN, cell] == NEVER
    for hill in hills:
        could |= hill.owner != 0 and hill.y * totals.cols + hill.x == cell
    return could


@kernel
def _list_shore(plan: Plan, seen: Array) -> int:
    """Put the shore in the queue, each cell as `y << 8 | x`, and return its length."""
    ground, columns, count = plan.planes[GROUND], plan.totals[0].cols, 0
    for cell in range(len(seen)):
        if seen[cell] != NEVER:
            is_shore = False
            for order in range(STAY):
                beside = plan.neighbours[cell, order]
                is_shore |= (seen[beside] != NEVER) & (ground[beside] != ground[cell])
            if is_shore:
                plan.queue[count], count = cell // columns << 8 | cell % columns, count + 1
    return count


@rare_kernel
def _fit(
    plan: Plan, cells: Array, origin: Record, copy: int, orientation: int, shore: int, stride: int
) -> int:
    """Count the cells of the shore whose image is another known cell, unless some image contradicts."""
    totals, ground, fitting = plan.totals[0], plan.planes[GROUND], 0
    for index in range(0, shore, stride):
        x, y = plan.queue[index] & 255, plan.queue[index] >> 8
        cell, other = y * totals.cols + x, image(totals, origin, copy, orientation, x, y)
        if cells[SEEN, other] != NEVER:
            if ground[other] != ground[cell]:
                return _CONTRADICTED
            fitting += other != cell
    return fitting


@kernel
def _guess_water(plan: Plan, cells: Array, origin: Record, copy: int, orientation: int) -> None:
    totals = plan.totals[0]
    for y in range(totals.rows):
        for x in range(totals.cols):
            if plan.planes[GROUND, y * totals.cols + x] == BLOCKED:
                cells[GUESSED_WATER, image(totals, origin, copy, orientation, x, y)] = True

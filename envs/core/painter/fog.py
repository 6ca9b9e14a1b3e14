"""What one player sees of a scene."""

import numpy as np

from envs.core.kernel import Array
from envs.core.scene import Marks, Scene

_SLACK = 0.25  # squared distances on a grid are whole, and a radius may be the rounded root of one


class Vision:
    """What one player sees of a scene that has `vision`."""

    discs: Array
    """The x, y and radius of each disc in which the player sees: shape `(discs, 3)`."""
    cells: Array | None
    """On a grid, by y and x: whether the player sees the cell."""

    def __init__(self, scene: Scene, player: int) -> None:
        assert scene.vision is not None
        x, y, owner, _, size = scene.vision.table()[:5]
        self.player, self.discs = player, np.column_stack([x, y, size / 2])[owner == player]
        self.cells = None if scene.ground is None else self._cells(scene.ground.shape, scene.wraps)

    def shown(self, marks: Marks) -> Array:
        """Return the `table` of those marks that the player owns or sees."""
        table = marks.table()
        x, y, owner, _, size = table[:5]
        if self.cells is None:
            disc_x, disc_y, radius = self.discs.T[..., None]
            seen = (np.hypot(x - disc_x, y - disc_y) < radius + size / 2).any(axis=0)
        else:
            seen = self.cells[np.rint(y).astype(int), np.rint(x).astype(int)]
        return table[:, seen | (owner == self.player) | marks.kind.public]

    def _cells(self, shape: tuple[int, ...], wraps: bool) -> Array:
        cells = np.zeros(shape, np.bool_)
        for radius in np.unique(self.discs[:, 2]):
            reach = int(np.sqrt(radius**2 + _SLACK))
            offsets = np.indices((2 * reach + 1,) * 2).reshape(2, -1).T - reach
            middles = self.discs[self.discs[:, 2] == radius, None, 1::-1].astype(int)
            points = (middles + offsets[(offsets**2).sum(axis=1) <= radius**2 + _SLACK]).reshape(-1, 2)
            inside = points % shape
            cells[tuple(inside[(inside == points).all(axis=1) | wraps].T)] = True
        return cells

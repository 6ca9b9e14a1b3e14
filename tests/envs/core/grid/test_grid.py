import numpy as np
import pytest

from envs.core.grid import paint


@pytest.mark.parametrize(("height", "width"), [(1, 2), (3, 9), (5, 6), (6, 6), (7, 12)])
def test_painting_a_cell_paints_all_its_copies_in_the_margins(height, width):
    board, margin = np.zeros((height, width), np.uint8), 3
    plane = np.pad(board, margin)
    for value, (y, x) in enumerate(np.ndindex(height, width), 1):
        board[y, x] = value
        paint(plane, margin, x, y, value)
        assert np.array_equal(plane, np.pad(board, margin, mode="wrap"))

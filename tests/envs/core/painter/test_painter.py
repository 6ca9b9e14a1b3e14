import numpy as np
import pytest

import envs
from envs.core import painter
from envs.core.scene import Kind, Marks, Scene
from envs.core.shapes import Circle, Gauge, Link

BOARDS = [
    "snake:width=160,height=160,snakes=200,balance=2000",
    "snake:width=256,height=256,players=40,snakes=20,balance=9000",
    "snake:width=256,height=8,walls=0,balance=50",
    "halite:size=64,players=4",
    "halite-solo:width=2,height=128",
    "ants:size=contest,players=10",
    "agario:width=4096,height=400",
    "vindinium:size=28",
]


@pytest.mark.parametrize("spec", BOARDS)
def test_large_and_thin_boards_are_painted_at_any_size(spec):
    batch = envs.batch(spec, 1, seed=1)
    batch.reset([1])
    scene = batch.scenario.game.scene(batch.state, 0)
    for pixels, fog in (8, 0), (384, None), (512, 0):
        frame = painter.paint(scene, ["a name"] * len(scene.players), pixels, fog)
        assert frame.shape[0] % 2 == frame.shape[1] % 2 == 0 and np.ptp(frame)


def test_the_smallest_marks_are_painted_wherever_they_lie():
    kind = Kind("dot", (Circle(0.01, x=0.3, y=0.7), Gauge(0.01), Link(0.01)))
    x, y = np.random.default_rng(0).uniform(0, 3, (2, 2000))
    scene = Scene(width=512, height=512, caption="", players=[], marks=[Marks(kind, x, y, value=1)])
    assert np.ptp(painter.paint_board(scene), axis=(0, 1)).any()

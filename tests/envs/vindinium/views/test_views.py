import numpy as np
import pytest

import agents
import envs
from envs.core.grid import DX, DY, turned_squares
from envs.core.observer import Observer
from envs.vindinium.boards import AIR, MINE, OWNED, TAVERN, WALL
from envs.vindinium.state import board_of, cell_at, places, tiles_of
from envs.vindinium.views import compact, graph, planes
from tests.envs.vindinium.staging import steps_from

GAMES = 12


def played(view, moves=241, **settings):
    """A batch in the middle of `rule`'s games."""
    batch = envs.batch("vindinium", GAMES, seed=500_000, view=view, threads=1, **settings)
    bot = agents.load("rule", batch.scenario)
    bot.start(GAMES)
    for _ in range(moves):
        batch.step(bot.act(batch.sight, batch.rows))
    return batch


def walks(batch):
    """For each game: the parts of its row, the tiles, the heroes from the mover on, and its targets."""
    for game, (player, observation) in enumerate(zip(batch.rows.player, batch.rows.observation, strict=True)):
        parts = {name: observation.ravel()[at] for name, at in batch.scenario.layout.parts.items()}
        tiles, heroes = board_of(batch.state, game)
        heroes = heroes[player:] + heroes[:player]
        yield game, parts, tiles, heroes, (tiles >= MINE) & (tiles != OWNED + player)


def turn_board(state, game, symmetry):

    size, stride = state.games[game].side, state.games[game].stride
    sources = turned_squares(size)[symmetry]
    tiles_of(state, game)[:] = tiles_of(state, game).ravel()[sources].reshape(size, size)
    for name in ("cell", "spawn"):
        moved = np.argsort(sources)[[y * size + x for x, y in places(state, game, state.heroes[name][game])]]
        state.heroes[name][game] = cell_at(stride, moved % size, moved // size)


@pytest.mark.parametrize("view", ["compact", "planes", "board", "graph", "grid"])
def test_a_turned_world_gives_the_turned_observation_and_mask(view):
    batch = played(view)
    scenario, symmetries = batch.scenario, batch.scenario.layout.symmetries
    assert len({cells.tobytes() for cells in symmetries.cells}) == 8
    for symmetry in range(8):
        state = type(batch.state)(*(array.copy() for array in batch.state))
        for game in range(GAMES):
            turn_board(state, game, symmetry)
        rows = Observer(scenario, GAMES).rows(state)
        expected = batch.rows.observation.reshape(GAMES, -1)[:, symmetries.cells[symmetry]]
        assert np.array_equal(rows.observation.reshape(GAMES, -1), expected)
        assert np.array_equal(rows.mask, batch.rows.mask[:, symmetries.actions[symmetry]])


@pytest.mark.parametrize("settings", [{}, {"size": 10}, {"size": 28, "mine_percent": 20}])
def test_the_compact_view_has_the_walking_distances(settings):
    batch = played("compact", **settings)
    for game, parts, tiles, heroes, targets in walks(batch):
        (x, y), steps = heroes[0], steps_from(batch.state, game, *heroes[0])
        for name, goals in (("a mine", targets), ("a tavern", tiles == TAVERN)):
            nearest = steps[goals].min(initial=255)
            assert parts[f"steps to {name}"] == 6 * min(nearest, 8) + 2 * min(nearest, 40)
            for direction in np.flatnonzero(parts[f"to {name}"]):
                onward = steps_from(batch.state, game, x + DX[direction], y + DY[direction])
                assert onward[goals].min() == nearest - 1
            assert parts[f"to {name}"].any() == goals.any()
        assert parts["wide pull"] == min(np.maximum(compact.WIDE - steps[targets], 0).sum(), 255)
        gaps = [
            steps[b, a] if steps[b, a] <= compact.REACH else max(abs(a - x) + abs(b - y), compact.REACH + 1)
            for a, b in heroes[1:]
        ]
        assert parts["steps to enemy"].tolist() == [3 * min(gap, 32) for gap in sorted(gaps)]


def test_the_planes_have_the_walking_distances():
    batch = played("planes")
    for game, parts, tiles, heroes, targets in walks(batch):
        steps, middle = steps_from(batch.state, game, *heroes[0]), (planes.RADIUS, planes.RADIUS)
        enemies = [steps[y, x] for x, y in heroes[1:]]
        for name, found in (
            ("a mine", steps[targets]),
            ("a tavern", steps[tiles == TAVERN]),
            ("an enemy", enemies),
        ):
            assert parts[f"near {name}"][middle] == max(255 - planes.PER_STEP * np.min(found, initial=99), 0)
        x, y = heroes[0]
        around = np.pad(tiles, planes.RADIUS, constant_values=WALL)[y : y + planes.SIDE, x : x + planes.SIDE]
        assert np.array_equal(parts["air"] == 255, around == AIR)


def test_the_board_lies_in_the_middle_of_28_by_28():
    batch = played("board")
    for game, parts, tiles, heroes, _ in walks(batch):
        margin = (28 - len(tiles)) // 2
        assert np.array_equal(parts["air"] == 255, np.pad(tiles == AIR, margin))
        assert np.array_equal(
            parts["own mine"] == 255, np.pad(tiles == OWNED + batch.rows.player[game], margin)
        )
        assert np.argwhere(parts["next hero's life"]).tolist() == [[margin + at for at in heroes[1][::-1]]]


def test_the_graph_has_every_site_with_its_distance():
    batch = played("graph", graph_nodes=128)
    for game, parts, tiles, heroes, _ in walks(batch):
        steps, distances = steps_from(batch.state, game, *heroes[0]), parts["distances"]
        assert np.array_equal(distances, distances.T)
        sites = np.minimum(np.sort(steps[tiles >= TAVERN]), graph.NO_WAY)
        assert distances[0, : 4 + len(sites)].tolist() == [steps[y, x] for x, y in heroes] + sites.tolist()
        assert (parts["mine"] > 0).sum() == (tiles >= MINE).sum() and (parts["tavern"] > 0).sum() == 4

import gymnasium
import numpy as np
import pytest
from scipy.sparse import csgraph

import envs
from envs.snake.features import distances
from envs.snake.state import ALIVE, FOOD, HEAD, MOVES, WALL, State, as_grid, cell_at, place_of, sight, step
from envs.snake.views import paths, planes
from tests.envs.snake.boards import bodies, crowded, game

VIEWS = ["compact", "paths", "planes", "grid"]


def observe(state, scenario, player, slot):
    """One row of game 0, by the view's own functions as plain Python."""
    view, out = scenario.view, np.zeros(scenario.layout.size, scenario.layout.dtype)
    canvas = view.new_canvas(scenario.config, 1)
    view.refresh(sight(state), canvas, 0, True)
    view.observe(sight(state), canvas, 0, player, slot, out)
    return out


def around(marks, x, y, radius, outside):
    return np.pad(marks, radius, constant_values=outside)[y : y + 2 * radius + 1, x : x + 2 * radius + 1]


def test_the_default_view_has_the_articles_values():
    env = gymnasium.make("contestgym/Snake-v0", opponents="random", walls=200, balance=600)
    seen = [env.reset(seed=1)[0], *(env.step(action)[0] for action in (0, 2, 1, 1, 3))]
    assert seen[0].shape == (81,) and seen[0][40] == pytest.approx(-0.6)
    assert np.unique(seen) == pytest.approx([-0.6, -0.55, -0.5, 0.01, 0.99])


@pytest.mark.parametrize("radius", [1, 3, 4, 5, 7, 8, 32])
@pytest.mark.parametrize("size", [{}, {"width": 3, "height": 40, "walls": 0, "balance": 20}])
def test_the_window_is_the_board_around_the_head_with_walls_beyond(radius, size):
    batch = crowded(ticks=8, radius=radius, **size)
    state, rows = batch.state, batch.rows
    for index, player, slot, seen in zip(rows.game, rows.player, rows.slot, rows.observation, strict=True):
        x, y = place_of(state.rules[index], state.snakes[index, player, slot].cell)
        marks = as_grid(state.rules[index], state.board[index])
        assert np.array_equal(seen, around(marks, x, y, radius, WALL).ravel())


@pytest.mark.parametrize("size", [{}, {"width": 4, "height": 30, "walls": 0, "balance": 20}])
def test_planes_show_the_marks_and_the_players_own_snakes(size):
    batch = crowded(1, 8, view="planes", **size)
    state, rows = batch.state, batch.rows
    marks = as_grid(state.rules[0], state.board[0])
    for player, slot, seen in zip(rows.player, rows.slot, rows.observation, strict=True):
        snake, expected = state.snakes[0, player, slot], np.zeros((2, *marks.shape), bool)
        x, y = place_of(state.rules[0], snake.cell)
        for other in rows.slot[rows.player == player]:
            expected[0][place_of(state.rules[0], state.snakes[0, player, other].cell)[::-1]] = True
        for cells in bodies(state, player):
            if cells[0] == (x, y) and len(cells) == snake.length:
                expected[1][tuple(np.transpose(cells)[::-1])] = True
        for plane, cells in {
            planes.FOODS: marks == FOOD,
            planes.HEADS: marks == HEAD,
            planes.OWN_HEADS: expected[0],
            planes.OWN_BODY: expected[1],
        }.items():
            assert np.array_equal(seen[plane], 255 * around(cells, x, y, planes.RADIUS, False))
        assert (seen[planes.LENGTH] == 8 * snake.length).all()
        assert (seen[planes.ENERGY] == 255 * snake.energy // 10).all()


def test_the_distance_maps_agree_with_shortest_paths():
    batch = crowded(1, 14, balance=40)
    state, rules, board = batch.state, batch.state.rules[0], batch.state.board[0]
    steps, graph = [step(rules, move) for move in range(MOVES)], np.zeros((len(board),) * 2)
    for cell in np.flatnonzero(board > 0):
        graph[cell - steps, cell] = 1
    far = csgraph.shortest_path(graph, unweighted=True)
    found, heads, claims = (
        distances.new_distance_maps(batch.scenario.config, 1),
        np.flatnonzero(board == HEAD),
        set(),
    )
    distances.find_heads(batch.sight, 0, found, 0)

    for player, slot in zip(batch.rows.player, batch.rows.slot, strict=True):
        head = state.snakes[0, player, slot].cell
        distances.find_foes(batch.sight, 0, player, found, 0)
        count, searched = distances.search_from_head(
            rules, board, found, 0, head, distances.HEAD_REACH - distances.CLOSE
        )
        own = state.snakes["cell"][0, player, batch.rows.slot[batch.rows.player == player]]
        mine, others, foes = (
            far[head],
            far[np.setdiff1d(heads, head)].min(0),
            far[np.setdiff1d(heads, own)].min(0),
        )
        reached, disputed = (
            (mine > 0) & (mine <= searched),
            foes <= np.minimum(mine, others) + distances.CLOSE,
        )
        leads = np.array(
            [
                reached & (graph[head, head + way] + far[head + way] == mine) & (board[head + way] > 0)
                for way in steps
            ]
        )
        claim = np.sign(mine[reached] - others[reached]) + 1
        expected = [
            (cell, mine[cell], leads[:, cell] @ [1, 2, 4, 8], each, disputed[cell])
            for cell, each in zip(np.flatnonzero(reached), claim, strict=True)
            if board[cell] == FOOD
        ]
        assert sorted(found.foods[0, :count].tolist()) == expected
        first = leads & (mine < others)
        ways = np.where(leads, mine, 0).max(axis=1), first.sum(axis=1), (first & disputed).sum(axis=1)
        assert found.ways[0].tolist() == list(zip(*ways, strict=True))
        claims |= {(found_food[3], found_food[4]) for found_food in expected}
    assert len(claims) >= 5


def test_paths_advises_against_blocked_moves_and_early_splits():
    referee = game("#... ...*", [[(2, 1), (2, 2)]])
    scenario = envs.scenario("snake", view="paths").with_config(referee.config)
    seen = observe(referee.state, scenario, 0, 0)
    assert [bool(seen[flag]) for flag in scenario.layout.advice.values()] == [
        False,
        True,
        False,
        False,
        False,
    ]
    assert seen[paths.FIRST_MOVE + paths.PER_MOVE + paths.NEAREST + distances.FIRST] == 64  # 100 x 0.8 x 0.8


@pytest.mark.parametrize("view", VIEWS)
def test_a_turned_world_gives_the_turned_view_and_moves(view):
    batch = crowded(1, 12, view=view, height=16)
    state, symmetries = batch.state, batch.scenario.layout.symmetries
    rules, cells = state.rules[0], cell_at(state.rules[0], *np.indices((16, 16))[::-1])
    squares = [np.rot90(square, turns) for square in (cells, cells.T) for turns in range(4)]
    for symmetry, sources in enumerate(squares):
        turned, moved = State(*(array.copy() for array in state)), np.arange(state.board.shape[1])
        moved[sources], turned.board[0, cells] = cells, state.board[0, sources]
        for array in (turned.snakes, turned.segments):
            array["cell"] = moved[array["cell"]]
        for row in (0, len(batch.rows) - 1):
            seen = observe(turned, batch.scenario, batch.rows.player[row], batch.rows.slot[row])
            assert np.array_equal(seen, batch.rows.observation[row].ravel()[symmetries.cells[symmetry]])
        for move, real in enumerate(symmetries.actions[symmetry, :MOVES]):
            assert moved[cells[8, 8] + step(rules, real)] == moved[cells[8, 8]] + step(rules, move)


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_reads_nothing_of_another_players_snakes(view):
    batch = crowded(1, 12, view=view)
    alone = State(*(array.copy() for array in batch.state))
    assert (alone.snakes["status"][0, 0] == ALIVE).any()
    alone.snakes[0, 0] = alone.players[0, 0] = alone.games[0] = 0
    seen = observe(alone, batch.scenario, 1, batch.rows.slot[-1])
    assert np.array_equal(seen, batch.rows.observation[-1].ravel())


@pytest.mark.parametrize("view", VIEWS)
def test_observations_stay_in_their_range(view):
    batch = crowded(8, 0, view=view, start_length=40, balance=120)
    layout, rng = batch.scenario.layout, np.random.default_rng(0)
    for _ in range(30):
        seen = batch.step(rng.integers(5, size=len(batch.rows)))[0].observation
        assert layout.low <= seen.min() and seen.max() <= layout.high
    assert view != "paths" or seen[:, paths.FIRST_MOVE :].min() == 0

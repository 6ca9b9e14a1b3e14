"""What the planes of the built-in games show. The conformance tests check how a batch keeps them."""

import numpy as np
import pytest

import envs
from envs.ants import bits
from envs.ants.state import EXPLORED, FOOD, VISIBLE, WATER
from envs.core.batch import Batch
from eval.conformance.random_play import legal, play_randomly

OWN_UNITS = {
    "halite-solo": ["own ships"],
    "halite:players=4": ["own ships", "own structures"],
    "ants:players=3": ["own ants"],
    "vindinium:size=12": ["own life"],
    "snake:players=3": ["own heads"],
    "agario": ["own fragments"],
}
TOPS = {
    "halite": {"bank": 2.55},
    "snake": {"segments": 3},
    "agario": {"food": 0.51, "viruses": 2.55, "fragments": 10.2},
}


def played(spec, steps=40, games=2):
    batch = envs.batch(spec, games, seed=1_000_000, threads=1)
    play_randomly(batch, steps)
    return batch


def by_name(layout, planes):
    return dict(zip(layout.parts, np.moveaxis(planes, -3, 0), strict=True))


@pytest.mark.parametrize("spec", OWN_UNITS)
def test_a_rows_cell_holds_its_unit_in_its_players_own_planes(spec):
    batch = played(spec)
    rows, (y, x) = batch.rows, batch.cells().T
    states = np.stack([batch.states(seat) for seat in range(batch.scenario.seats)], axis=1)
    for layout, planes in (
        (batch.scenario.board_layout, batch.boards()),
        (batch.scenario.state_layout, states),
    ):
        own = sum(by_name(layout, planes)[name].astype(int) for name in OWN_UNITS[spec])
        assert own[rows.game, rows.player, y, x].all()


@pytest.mark.parametrize("spec", OWN_UNITS)
def test_a_state_is_the_overview_in_bytes(spec):
    batch = played(spec)
    layout, tops = batch.scenario.state_layout, TOPS.get(spec.split(":")[0].removesuffix("-solo"), {})
    floats = by_name(layout, batch.scenario.game.overview(batch.state, 1))
    for name, plane in by_name(layout, batch.states()[1]).items():
        expected = np.minimum(floats[name] * 255 / tops.get(name.split()[-1], 1), 255)
        rows = slice(9 if name == "numbers" else None)  # the scores that follow have another top
        assert np.abs(plane - expected)[rows].max() <= (2 if spec == "agario" else 0.501), name


@pytest.mark.parametrize("spec", ["halite:players=4", "ants:players=3", "snake:players=3", "agario"])
def test_rivals_follow_in_the_order_of_their_seats(spec):
    batch = played(spec)
    first, second = (by_name(batch.scenario.state_layout, batch.states(seat)) for seat in range(2))
    for kind in [name.removeprefix("own ") for name in first if name.startswith("own ")]:
        names = [name for name in first if name.endswith(kind)]
        assert np.array_equal(
            [second[name] for name in names], np.roll([first[name] for name in names], -1, 0)
        )


@pytest.mark.parametrize("spec", ["ants", "agario"])
def test_what_a_rival_does_under_fog_does_not_change_a_players_board(spec):
    one, other = played(spec, 0), played(spec, 0)
    for _ in range(2):
        one.step(legal(one.rows))
        other.step(np.where(other.rows.player == 0, legal(other.rows), other.rows.mask.argmax(axis=1)))
    for _ in range(6 * (spec == "agario")):
        one.step(np.where(one.rows.player == 0, 0, 4)), other.step(np.zeros(len(other.rows), int))
    assert not np.array_equal(one.states(), other.states())
    assert not np.array_equal(one.boards()[:, 1], other.boards()[:, 1])
    assert np.array_equal(one.boards()[:, 0], other.boards()[:, 0])


@pytest.mark.parametrize(
    ("spec", "private"),
    [
        ("ants", ["colonies", "ants", "layers", "sightings", "known_hills"]),
        ("agario", ["counts", "own", "enemies", "seen_food", "seen_ejections"]),
        ("snake", ["players", "snakes"]),
    ],
)
def test_a_board_stays_the_same_when_all_that_its_player_is_not_told_is_wiped(spec, private):
    batch = played(spec)
    before, state = batch.boards().copy(), batch.storage.state
    for name, array in state._asdict().items():
        if name in private:
            array[:, 1:] = 0
        elif name not in batch.sight._fields:
            array[:] = 0
    batch.restore(batch.snapshot())
    assert np.array_equal(batch.boards()[:, 0], before[:, 0])
    assert not np.array_equal(batch.boards()[:, 1], before[:, 1])


def test_an_ants_board_shows_what_its_player_sees_and_remembers():
    batch = played("ants:rows=18,cols=18,hills=2,viewradius2=20", 15, games=8)
    board = by_name(batch.scenario.board_layout, batch.boards()[:, 0] > 0)
    truth = by_name(batch.scenario.state_layout, batch.states() > 0)
    for name, layer in {"water": WATER, "food": FOOD, "visible": VISIBLE, "explored": EXPLORED}.items():
        assert np.array_equal(board[name], bits.unpacked(batch.sight.layers[:, 0, layer], 18))
    assert np.array_equal(board["rival 1 ants"], truth["rival 1 ants"] & board["visible"])
    assert 0 < board["rival 1 ants"].sum() < truth["rival 1 ants"].sum()


def test_a_vindinium_board_is_the_board_view_also_when_mines_change_hands():
    batch, mines = envs.batch("vindinium:size=10,rounds=true,view=board", 8, seed=1_000_000), 0
    for _ in range(60):
        batch.step(legal(batch.rows))
        assert np.array_equal(batch.boards()[batch.rows.game, batch.rows.player], batch.rows.observation)
        mines += batch.state.heroes["mines"].sum()
    assert mines


def test_an_overview_counts_what_the_state_holds():
    halite, snake, agario = (played(name, games=1) for name in ("halite", "snake", "agario"))
    planes = halite.scenario.game.overview(halite.state, 0)
    assert np.array_equal(planes[0], np.float32(halite.state.cells["halite"][0] / 1000))
    assert planes[2::4].sum(axis=(1, 2)).tolist() == halite.state.players["ships"][0].tolist()
    planes = snake.scenario.game.overview(snake.state, 0)
    assert planes[3::3].sum(axis=(1, 2)).tolist() == snake.state.players["score"][0].tolist()
    planes = agario.scenario.game.overview(agario.state, 0)
    assert 100 * planes[0].sum() >= agario.state.games["food"][0] * agario.state.rules["food_mass"][0] - 0.01
    assert 100 * planes[3].sum() == pytest.approx(agario.scenario.units(agario.sight, agario.rows)["mass"][0])


def test_planes_with_more_marks_than_they_can_list_are_still_erased(monkeypatch):
    expected = played("snake", 12).states()
    monkeypatch.setattr("envs.core.batch.boards._VALUES_PER_MARK", 10_000)
    batch = played("snake", 0)
    for _ in range(12):
        batch.states(), batch.step(legal(batch.rows))
    assert np.array_equal(batch.states(), expected)


@pytest.mark.parametrize("call", ["boards", "states", "cells"])
def test_a_game_without_boards_says_what_it_lacks(call):
    with pytest.raises(envs.InputError, match="give its Game the field `boards`"):
        getattr(Batch(envs.scenario("toy"), 2), call)()


@pytest.mark.parametrize("call", ["boards", "states"])
def test_planes_need_a_reset(call):
    with pytest.raises(envs.InputError, match="call reset"):
        getattr(Batch(envs.scenario("snake"), 2), call)()

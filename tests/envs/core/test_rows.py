"""What an agent learns from its rows: each one's unit, and that a game has begun."""

import dataclasses

import numpy as np
import pytest

import envs
from envs.core.match import Match
from envs.core.match.agent_runner import AgentRunner
from envs.core.match.sequential_units import SequentialUnits
from envs.halite.state import FREE, NOBODY, SPAWN, STAY
from eval.conformance.random_play import legal, play_randomly
from tests.envs import toy

EAST, WEST = 2, 3


@pytest.fixture
def fleet():
    """A shipyard, and two ships to its east and west."""
    batch = envs.batch("halite", seed=1, players=1)
    for actions in [SPAWN], [SPAWN, EAST], [STAY, STAY, WEST]:
        batch.step(actions)
    return batch


class Witness:
    def __init__(self):
        self.options, self.rows = {}, []

    def start(self, games):
        pass

    def act(self, sight, rows):
        self.rows += [
            (row.player, row.new_game, row.first, sight.games["turn"][row.game]) for row in rows.info
        ]
        return np.where(rows.mask[:, toy.SPLIT], toy.SPLIT, toy.EAT)


def test_a_fleets_rows_give_the_shipyard_and_then_their_own_ships(fleet):
    x, y = fleet.state.players[0, 0][["x", "y"]].item()
    units = fleet.scenario.units(fleet.sight, fleet.rows)
    assert units[["id", "x", "y"]].tolist() == [(NOBODY, x, y), (0, x + 1, y), (1, x - 1, y)]
    assert (units[0]["cargo"], units[0]["status"]) == (0, FREE)


def test_a_fleets_ships_are_right_by_the_rows_slots_and_by_their_own(fleet):
    ships, rows = fleet.sight.ships, fleet.rows
    assert ships[rows.game, rows.player, rows.slot]["id"].tolist() == [NOBODY, 0, 1]
    assert ships[rows.game, rows.player, rows.slot - 1]["id"][1:].tolist() == [0, 1]
    own = rows[rows.slot > 0]
    assert ships["id"][own.game, own.player, own.slot].tolist() == [0, 1] == ships["id"][0, 0, :2].tolist()
    assert isinstance(ships["cargo"].sum(), np.integer) and type(ships["cargo"] > 0) is np.ndarray


@pytest.mark.parametrize("spec", ["snake", "ants", "toy"])
def test_a_rows_record_has_its_id(spec):
    batch = envs.batch(spec, 3, seed=1)
    play_randomly(batch, 20)
    assert batch.rows.slot.any()
    assert batch.scenario.units(batch.sight, batch.rows)["id"].tolist() == batch.rows.id.tolist()


def test_a_heros_row_gives_the_mover():
    batch = envs.batch("vindinium", seed=1)
    play_randomly(batch, 2)
    assert batch.scenario.units(batch.sight, batch.rows).tolist() == [batch.state.heroes[0, 2].item()]


def test_an_agario_row_gives_the_player_as_a_whole():
    batch = envs.batch("agario", seed=1)
    units, own = batch.scenario.units(batch.sight, batch.rows), batch.sight.own[0, :, 0]
    for name in ("x", "y", "mass"):
        assert units[name] == pytest.approx(own[name])
    assert units["fragments"].tolist() == [1] * 4


def test_a_game_that_names_no_units_says_what_it_lacks(monkeypatch):
    monkeypatch.setattr(toy, "GAME", dataclasses.replace(toy.GAME, units=None))
    batch = envs.batch("toy")
    with pytest.raises(envs.InputError, match="the field `units`"):
        batch.scenario.units(batch.sight, batch.rows)


def test_a_birth_is_a_first_row_but_no_new_game():
    batch = envs.batch("halite", seed=1, players=1)
    assert batch.rows.new_game.tolist() == [True]
    rows = batch.step([SPAWN])[0]
    assert (rows.first.tolist(), rows.new_game.tolist()) == ([False, True], [False, False])


@pytest.mark.parametrize("in_turn", [False, True])
@pytest.mark.parametrize("kind", [Match, SequentialUnits])
def test_an_opponent_is_told_of_each_game_at_its_first_decision(kind, in_turn):
    match = kind(envs.scenario("toy", players=3, turns=9, in_turn=in_turn), 2, witness := Witness())
    match.reset(1)
    play_randomly(match, 40)
    assert all(new == (turn == player * in_turn) for player, new, _, turn in witness.rows)
    assert sum(new for _, new, _, _ in witness.rows) > 8
    assert any(first and not new for _, new, first, _ in witness.rows)


def test_units_that_decide_one_by_one_share_one_new_game():
    match, flags = SequentialUnits(envs.scenario("snake:players=1,snakes=3,turns=2"), 1), []
    match.reset(1)
    for _ in range(12):
        flags += match.rows.new_game.tolist()
        match.step([0])
    assert flags == ([True] + [False] * 5) * 2


def test_an_agent_runner_tells_of_the_new_game_even_in_a_turn_that_is_too_late_to_play():
    batch = envs.batch("toy", seed=1)
    runner = AgentRunner(batch.scenario, witness := Witness(), 1)
    runner.watch(batch.state)
    for _ in range(3):
        batch.step(legal(batch.rows))
        runner.decide(batch.state)
    assert [new for _, new, _, _ in witness.rows] == [turn == 0 for *_, turn in witness.rows]
    assert witness.rows[0][1] and len(witness.rows) > 1


@pytest.mark.parametrize("selection", [slice(1), np.array([0]), np.array([True, False])])
def test_selected_rows_are_read_only_like_a_batchs(selection):
    assert not envs.batch("toy", seed=1).rows[selection].info.flags.writeable

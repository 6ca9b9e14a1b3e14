import numpy as np
import pytest

import agents
import envs
from envs.core.grid import EAST, NORTH, SOUTH, WEST
from envs.core.rows import Rows
from envs.halite.state import STAY
from eval.games import play

SOLO = envs.scenario("halite-solo")
PAPER_SEEDS = np.arange(1, 501)


def scores(name, seeds=PAPER_SEEDS, scenario=SOLO, **options):
    return play(scenario, agents.load(name, scenario), seeds, threads=1, **options).scores


def decide(name, cells, *, at=(3, 0), cargo=0, turn=101):
    """The action of a ship in mid-game on an otherwise bare map. Places are offsets from the shipyard."""
    batch = envs.batch("halite-solo", seed=1, threads=1)
    bot = agents.load(name, SOLO)
    bot.start(1)
    sight = type(batch.sight)(*(array.copy() for array in batch.sight))
    home, ship = sight.players[0, 0], sight.ships[0, 0, 0]
    sight.cells["halite"] = 0
    for (dx, dy), halite in cells.items():
        sight.cells["halite"][0, home.y + dy, home.x + dx] = halite
    ship.x, ship.y, ship.cargo = home.x + at[0], home.y + at[1], cargo
    sight.games["turn"] = turn - 1
    rows = Rows(batch.rows.info.copy(), batch.rows.observation, batch.rows.mask)
    rows.first[:] = False
    for array in (*sight, rows.info):
        array.flags.writeable = False
    return bot.act(sight, rows)[0]


def test_the_published_genes_score_the_mean_of_the_papers_own_bot():
    assert scores("genetic").mean() == pytest.approx(7355.702, abs=1e-6)


def test_rule_is_within_a_percent_of_the_papers_own_bot():
    assert scores("rule").mean() == pytest.approx(6024, rel=0.01)


def test_the_evolved_genes_beat_the_published_ones():
    assert scores("ga").mean() >= 7400


def test_a_gene_of_the_shipped_bot_can_be_set_and_the_others_stay():
    shipped, changed = agents.load("ga", SOLO).settings, agents.load("ga:scan_radius=3", SOLO).settings
    assert vars(changed) == vars(shipped) | {"scan_radius": 3}
    assert shipped != agents.load("genetic", SOLO).settings


@pytest.mark.parametrize(
    ("name", "cells", "place", "action"),
    [
        ("rule", {(3, 0): 100}, {"cargo": 50}, STAY),
        ("rule", {(3, 0): 99, (3, 1): 500}, {"cargo": 50}, SOUTH),
        ("rule", {(3, 0): 99, (3, 1): 500}, {"cargo": 9}, STAY),
        ("rule", {(3, 0): 500}, {"cargo": 900}, STAY),
        ("rule", {(3, 0): 500}, {"cargo": 901}, WEST),
        ("rule", {(3, 0): 500}, {"cargo": 301, "turn": 270}, STAY),
        ("rule", {(3, 0): 500}, {"cargo": 301, "turn": 271}, WEST),
        ("genetic", {(3, 0): 500}, {"cargo": 879}, STAY),
        ("genetic", {(3, 0): 500}, {"cargo": 880}, WEST),
        ("genetic", {(3, 0): 500}, {"cargo": 613, "turn": 284}, STAY),
        ("genetic", {(3, 0): 500}, {"cargo": 613, "turn": 285}, WEST),
        ("genetic", {(2, 2): 100, (3, 1): 99}, {"at": (3, 2), "cargo": 900}, NORTH),
        ("genetic", {(7, 0): 179, (3, -3): 178, (3, 5): 900}, {}, EAST),
    ],
)
def test_a_ship_mines_leaves_and_returns_at_the_papers_thresholds(name, cells, place, action):
    assert decide(name, cells, **place) == action


@pytest.mark.parametrize("name", ["random", "rule", "genetic:scan_radius=2"])
def test_scores_do_not_depend_on_the_batch_size(name):
    seeds = np.arange(1, 10)
    assert (scores(name, seeds, batch_size=2) == scores(name, seeds)).all()


@pytest.mark.parametrize("settings", ["width=4,height=2", "width=5,height=40", "max_cargo=200,turns=80"])
def test_the_genetic_bot_plays_other_maps_and_rules(settings):
    scenario = envs.scenario(f"halite-solo:{settings}")
    assert scores("genetic:local_radius=9", [1, 2, 3], scenario).sum() > 0

import subprocess
import sys

import numpy as np
import pytest

import agents
import envs
from agents.halite.solo.svm.bot import SvmBot
from agents.halite.solo.svm.features import IS_FLAG, TO_HOME, TO_RICHEST, describe, rotated
from envs.core.errors import InputError
from envs.core.grid import EAST, NORTH, SOUTH, WEST
from envs.core.kernel.arrays import read_only
from envs.core.rows import ROW
from envs.core.seeds import validation_seeds
from envs.halite.config import Config
from envs.halite.referee import Referee
from envs.halite.state import CONSTRUCT, STAY
from eval.games import play

SOLO = envs.scenario("halite-solo")
FIRST_SHIP = np.zeros(1, ROW)


def staged(halite, ships, shipyards=((8, 16), (23, 16)), dropoffs=()):
    referee = Referee(Config(turns=200), 0)
    referee.stage(halite, shipyards, [0, 0], ships, dropoffs)
    return read_only(referee.state)


def test_features_are_the_papers_in_its_order():
    halite = np.zeros((32, 32), int)
    halite[1, 0], halite[1, 1], halite[31, 31], halite[1, 16] = 100, 300, 700, 1000
    ships = [(0, 0, 1, 250), (0, 31, 1, 0), (1, 0, 0, 0)]
    sight = staged(halite, ships, dropoffs=[(1, 0, 2), (0, 2, 29)])
    west, north, east, south = np.eye(4)
    expected = [
        [1 / 200],
        *(west, north, np.zeros(4), south),
        *[east] * 2,
        *[west + north] * 10,
        north + east,
        [0, 0, 0.3, 0],
        [0, 0, 1, 1],
        [0.1, 0.25],
    ]
    np.testing.assert_allclose(describe(sight, FIRST_SHIP)[0], np.concatenate(expected))


def test_of_equally_rich_cells_the_westernmost_counts():
    halite = np.zeros((32, 32), int)
    halite[4, 5] = halite[7, 3] = 50
    features = describe(staged(halite, [(0, 5, 5, 0)]), FIRST_SHIP)[0]
    by_radius = features[TO_RICHEST:TO_HOME].reshape(12, 4)
    assert by_radius.tolist() == [[0, 1, 0, 0]] * 3 + [[1, 0, 0, 1]] * 9


def test_rotated_examples_are_those_of_the_rotated_map():
    halite = np.random.default_rng(0).permutation(32 * 32).reshape(32, 32)
    places, real = [(3, 4), (4, 4), (3, 5), (2, 4), (20, 9)], []
    for _ in range(4):
        ships = [(owner, *place, 100) for owner, place in zip((0, 0, 1), places, strict=False)]
        real.append(describe(staged(halite, ships, places[3:]), FIRST_SHIP))
        halite, places = np.rot90(halite, -1), [(31 - y, x) for x, y in places]
    features, actions = rotated(real[0], np.array([NORTH]))
    assert np.array_equal(features, np.concatenate(real))
    assert actions.tolist() == [NORTH, EAST, SOUTH, WEST]
    assert np.isin(features[:, IS_FLAG], [0, 1]).all()
    assert rotated(real[0], np.array([STAY]))[1].tolist() == [STAY] * 4


@pytest.mark.parametrize(("cargo", "kept"), [(100, [EAST, WEST, STAY]), (950, [EAST, STAY])])
def test_going_home_laden_and_building_are_not_learnt(cargo, kept):
    sight = staged(np.zeros((32, 32), int), [(0, 12, 16, cargo)])
    actions = np.array([EAST, WEST, STAY, CONSTRUCT])
    assert SvmBot.examples(sight, FIRST_SHIP.repeat(4), actions)[1].tolist() == kept


def test_the_shipped_agent_beats_rule():
    svm, rule = (play(SOLO, agents.load(name, SOLO), validation_seeds(40)) for name in ("svm", "rule"))
    assert svm.scores.mean() > rule.scores.mean() + 500


def test_scores_do_not_depend_on_the_batch():
    scenario = SOLO.replace(turns=80)
    first, *others = (
        play(scenario, agents.load("svm", scenario), validation_seeds(9), batch_size=size, threads=threads)
        for size, threads in ((9, 1), (1, 1), (4, 2))
    )
    assert all(np.array_equal(first.scores, other.scores) for other in others)


def test_the_late_return_brings_the_last_cargo_home():
    scenario = SOLO.replace(turns=15)
    with_it, without = (
        play(scenario, agents.load(name, scenario), validation_seeds(20)).scores
        for name in ("svm", "svm:late_return=false")
    )
    assert (with_it > 0).all()
    assert with_it.mean() > 2 * without.mean()


def test_an_unknown_setting_is_refused():
    with pytest.raises(InputError, match="did you mean 'late_return'"):
        agents.load("svm:late_retrun=false", SOLO)


def test_playing_needs_no_scikit_learn():
    script = (
        "import sys, agents, envs; from eval.games import play; solo = envs.scenario('halite-solo:turns=5');"
        "play(solo, agents.load('svm', solo), [500000]); sys.exit('sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)

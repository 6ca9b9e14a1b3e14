import itertools

import numpy as np
import pytest

import agents
import envs
from agents.halite.solo.planner.bot import PlannerBot
from envs.core.batch import Batch
from envs.core.grid import NORTH
from envs.core.seeds import validation_seeds
from eval.games import play

SOLO = envs.scenario("halite-solo")


def scores(name, seeds, scenario=SOLO, **options):
    return play(scenario, agents.load(name, scenario), seeds, threads=1, **options).scores[:, 0]


class Watched(PlannerBot):
    """Notes the turns in which it plans, and is pushed north in some."""

    def __init__(self, pushes=()):
        super().__init__(SOLO, width=100, threads=1)
        self.pushes, self.planned_in = pushes, []

    def act(self, sight, rows):
        actions = super().act(sight, rows)
        if sight.games[0].turn in self.pushes:
            actions[:] = NORTH if actions[0] != NORTH else NORTH + 1
        return actions

    def plan(self, sight, games):
        self.planned_in.append(int(sight.games[0].turn))
        super().plan(sight, games)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_in_a_short_game_no_sequence_of_actions_beats_the_planner(seed):
    scenario = envs.scenario("halite-solo:turns=7,width=4,height=3,max_cargo=300")
    sequences = np.array(list(itertools.product(range(5), repeat=6)))
    batch = Batch(scenario, len(sequences), threads=1, autoreset=False)
    batch.reset([seed] * len(sequences))
    for actions in sequences.T:
        finished = batch.step(actions)[2]
    assert scores("planner", [seed], scenario)[0] == finished.scores.max() > 0


def test_the_planner_beats_the_evolved_bot_on_every_map():
    seeds = validation_seeds(12)
    assert (scores("planner", seeds) > scores("ga", seeds) + 500).all()


def test_a_wider_beam_scores_more():
    means = [scores(f"planner:width={width}", validation_seeds(12)).mean() for width in (1, 20, 400)]
    assert means == sorted(set(means))


def test_scores_depend_on_neither_threads_nor_batch_size():
    seeds = validation_seeds(7)
    alone = scores("planner:width=60,threads=1", seeds, batch_size=1)
    assert (scores("planner:width=60,threads=3", seeds) == alone).all()
    assert (scores("planner:width=60,threads=2", seeds, batch_size=4) == alone).all()


def test_a_plan_that_comes_true_is_made_once():
    planner = Watched()
    play(SOLO, planner, validation_seeds(5))
    assert planner.planned_in == [1]


def test_a_ship_that_is_pushed_off_its_plan_gets_a_new_one():
    steady, pushed = Watched(), Watched(pushes=(1, 100, 200))
    undisturbed, disturbed = (play(SOLO, bot, validation_seeds(1)).scores[0] for bot in (steady, pushed))
    assert pushed.planned_in == [1, 2, 101, 201]
    assert disturbed > 0.95 * undisturbed


def test_each_game_after_an_automatic_reset_is_planned_afresh():
    scenario = envs.scenario("halite-solo:turns=40")
    batch, planner = Batch(scenario, 2, threads=1), agents.load("planner:width=50", scenario)
    batch.reset(5)
    planner.start(2)
    for _ in range(2 * 39):
        finished = batch.step(planner.act(batch.sight, batch.rows))[2]
    assert (finished.scores[:, 0] == scores("planner:width=50", finished.seed, scenario)).all()


@pytest.mark.parametrize(
    "settings",
    [
        "width=4,height=2",
        "width=9,height=50",
        "width=128,height=128,turns=60",
        "turns=900",
        "max_cargo=100",
        "max_cargo=100000",
        "move_cost_ratio=2,extract_ratio=1",
        "min_peak=20,max_peak=20",
    ],
)
def test_the_planner_keeps_its_lead_under_other_rules(settings):
    scenario, seeds = envs.scenario(f"halite-solo:{settings}"), validation_seeds(3)
    assert scores("planner:width=200", seeds, scenario).sum() > scores("ga", seeds, scenario).sum()


@pytest.mark.parametrize(
    "settings", ["turns=2", "width=2,height=1", "max_cargo=1,min_peak=30000,max_peak=30000"]
)
def test_a_game_with_nothing_to_gain_is_played_to_its_end(settings):
    assert scores("planner", [1], envs.scenario(f"halite-solo:{settings}")).tolist() == [0]


def test_a_beam_that_would_not_fit_in_memory_is_refused():
    with pytest.raises(envs.InputError, match=r"width=100000 needs .* GiB"):
        agents.load("planner:width=100000", envs.scenario("halite-solo:width=128,height=128"))

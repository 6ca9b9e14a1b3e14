import math
import re
from dataclasses import fields, replace

import numpy as np
import pytest

import agents
import envs
from agents.agario.planner.enemies import inferred_target
from agents.agario.planner.parameters import Parameters
from envs.agario.orders import command_of_control
from envs.agario.position import Position
from envs.agario.referee import Referee
from envs.agario.state import SPLIT
from envs.core.seeds import validation_seeds
from eval.games import play
from tests.envs.agario.worlds import CONFIG, CONSTANTS, fragment, shown

SCENARIO = envs.scenario("agario", repeat=1)
SWITCHES = [field.name for field in fields(Parameters) if field.default is True]
WATCHER = fragment(0, 500, 500, 3000)


def planner(settings="", scenario=SCENARIO):
    bot = agents.load(f"planner:{settings}", scenario)
    bot.start(1)
    return bot


def watch(bot, fragments, commands, repeat=1):
    """Let the bot see player 1 follow these commands, while player 0 stays. Returns the referee."""
    referee = Referee(CONFIG, position=Position(fragments))
    bot.act(*shown(referee.state))
    for tick, command in enumerate(commands, 1):
        referee.play([None, command, None, None])
        if tick % repeat == 0:
            bot.act(*shown(referee.state))
    return referee


def tracks(bot):
    return bot.memory.tracks[0, 0, : bot.memory.counters[0, 0].tracks]


def explanation(bot, position):
    sight, rows = shown(position.state(CONFIG))
    return bot.explain(sight, rows, bot.act(sight, rows))[0]


def test_it_beats_three_rule_bots():
    scenario = envs.scenario("agario")
    assert play(scenario, agents.load("planner:budget=2000", scenario), validation_seeds(3)).won.mean() > 0.8


def test_it_splits_to_catch_prey_that_it_cannot_outrun():
    scores = {}
    for settings in ("", "split_now=false,split_later=false"):
        start = Position([fragment(0, 300, 500, 300, speed=2.8), fragment(1, 360, 500, 90, speed=3)])
        bot, referee = planner(settings), Referee(CONFIG, position=start)
        while not referee.is_over and referee.position.tick < 30:
            sight, rows = shown(referee.state)
            x, y, command = command_of_control(sight, 0, 0, bot.act(sight, rows)[0])
            referee.play([(x, y, command == SPLIT, False), None, None, None])
        scores[bool(settings)] = referee.position.scores[0]
    assert scores == {False: 100, True: 0}


@pytest.mark.parametrize("repeat", [1, 4])
def test_it_infers_timers_from_free_flight(repeat):
    commands = [(990, 250, tick == 2, False) for tick in range(16)]
    for settings in ("", "infer_timers=false"):
        bot = planner(settings)
        referee = watch(bot, [WATCHER, fragment(1, 400, 250, 400)], commands, repeat)
        timer, (parent, half) = referee.position.fragments[-1][-1], tracks(bot)
        assert half.flying and not parent.flying
        for track in (parent, half):
            assert track.least_timer <= timer <= track.greatest_timer
            assert track.least_timer == (0 if settings else timer)


def test_it_takes_no_push_for_a_flight():
    pair = [fragment(1, 400, 250, 200, 1, timer=90), fragment(1, 403, 250, 200, 2, timer=90)]
    watch(bot := planner(), [WATCHER, *pair], [(990, 250, False, False)] * 12)
    assert tracks(bot)["least_timer"].tolist() == [0, 0]


def test_it_infers_an_enemys_target():
    pair = [fragment(1, 400, 250, 200, 1, 2, 3), fragment(1, 600, 250, 90, 2, 1, -1)]
    referee = watch(bot := planner(), [WATCHER, *pair], [(450, 100, False, False)] * 4)
    assert inferred_target(referee.state.rules[0], tracks(bot), 2, 1) == pytest.approx(
        (True, 450, 100), abs=3
    )


@pytest.mark.parametrize(
    ("settings", "ticks", "remembered"), [("", 30, 1), ("", 70, 0), ("remember_enemies=false", 30, 0)]
)
def test_it_remembers_an_enemy_out_of_sight_for_a_while(settings, ticks, remembered):
    start = [fragment(0, 500, 500), fragment(1, 560, 500, 400, speed=2.5)]
    referee = watch(bot := planner(settings), start, [None] * ticks)
    assert referee.state.counts[0, 0].enemies == 0
    assert tracks(bot)["x"].tolist() == pytest.approx([referee.position.fragments[1][2]] * remembered)


def test_it_keeps_away_from_fragments_that_may_be_about_to_merge():
    """Each is prey, and together they would eat it."""
    prey = [fragment(1, 560, 490 + 20 * n, 80, n + 1, timer=99) for n in range(3)]
    said = [
        explanation(planner(settings), Position([fragment(0, 500, 510, 110), *prey]))
        for settings in ("pursuit=false", "pursuit=false,both_timers=false")
    ]
    assert "guesses 2" in said[0].text and "guesses 1" in said[1].text
    assert said[0].paths[0][-1, 0] < 520


def test_a_smaller_budget_sheds_plans_and_depth_in_order():
    position = Position([fragment(0, 500, 500, 300), fragment(1, 600, 500, 60)])
    efforts = []
    for budget in (10**6, 6000, 3000, 1500, 1):
        text = explanation(bot := planner(f"budget={budget * 4}"), position).text
        plans, depth = map(int, re.search(r"(\d+) plans; (\d+) ticks deep", text).groups())
        efforts.append((plans, depth, int(bot.memory.counters[0, 0].work)))
    assert all(np.diff(efforts, axis=0).max(axis=0) <= 0) and len(set(efforts)) >= 4
    assert efforts[0][0] == 3 * (24 + 1 + 8) and efforts[1][1] == efforts[0][1] > efforts[-1][1]


def test_it_explains_with_its_paths_and_fields_and_forgets_nothing():
    position = Position([fragment(0, 200, 700, 100), fragment(1, 280, 700, 300)])
    sight, rows = shown(position.state(CONFIG))
    actions = (bot := planner("budget=100000")).act(sight, rows)
    before = [array.copy() for array in bot.memory]
    (said,) = bot.explain(sight, rows, actions)
    assert all(np.array_equal(*pair) for pair in zip(before, bot.memory, strict=True))
    x, y, _ = command_of_control(sight, 0, 0, actions[0])
    assert said.text.startswith(f"head for ({x:.0f}, {y:.0f})") and len(said.paths) == 24 + 1 + 8
    assert math.dist(said.paths[0][-1], (280, 700)) > 150
    danger, corners = said.fields["danger"], said.fields["corner penalty"]
    assert np.unravel_index(danger.argmax(), danger.shape) == (700 * 48 // 990, 280 * 48 // 990)
    assert corners[0, 0] > 0 == corners[24, 24] and said.fields["food potential"].min() > 0


@pytest.fixture(scope="module")
def decisions():
    """All that a planner with these settings does, when shown the same crowded games."""
    scenario = envs.scenario("agario", **CONSTANTS | {"food_mass": 12}, width=600, height=600, turns=300)

    def decide(settings):
        batch = envs.batch(scenario.spec, seed=500_001, autoreset=False)
        bot, rule = (
            planner(f"budget=1500,{settings}", scenario),
            agents.load("rule:split_above=120", scenario),
        )
        rule.start(1)
        history = []
        while len(batch.rows):
            history += bot.act(batch.sight, batch.rows).tolist()
            batch.step(rule.act(batch.sight, batch.rows))
        return history

    return decide, decide("")


@pytest.mark.parametrize("switch", SWITCHES)
def test_each_switch_changes_its_play(decisions, switch):
    decide, usual = decisions
    assert decide(f"{switch}=false") != usual


def test_it_can_give_numbered_actions_and_play_with_every_part_off(decisions):
    actions = decisions[0](",".join(["numbered=true", *(f"{switch}=false" for switch in SWITCHES)]))
    assert set(actions) <= set(range(16))


def test_a_still_enemy_that_leaves_the_sight_stays_where_it_was():
    """Standing still looks like flight where a turn's viscosity exceeds the top speed."""
    bot, config = planner(), replace(CONFIG, viscosity=0.5, speed_factor=25)
    for tick, x in zip(range(0, 20, 4), (500, 500, 500, 900, 900), strict=True):
        position = Position([fragment(0, x, 500, 100), fragment(1, 420, 500, 400)], tick=tick)
        assert np.isfinite(bot.act(*shown(position.state(config)))).all()
    assert tracks(bot)[["x", "y", "vx", "vy"]].tolist() == [(420, 500, 0, 0)]

import math

import gymnasium as gym
import numpy as np
import pytest

import agents
import envs
from envs.agario import orders
from envs.agario.config import CONTEST_RANGES, MAX_FOOD, Config
from envs.agario.position import Position
from envs.agario.referee import Referee
from envs.agario.state import COAST, EJECT, MOVE, OBJECTS_PER_SLOT, SPLIT
from tests.envs.agario.worlds import CONFIG, CONSTANTS, fragment


def test_a_turn_is_the_referees_ticks_with_the_seed_as_text_and_one_split_or_ejection():
    batch = envs.batch("agario", seed=1234, ticks=1501, repeat=3, autoreset=False, **CONSTANTS)
    referee, commands = Referee(Config(ticks=1501, **CONSTANTS), "1234"), set()
    bot = agents.load("rule:split_above=120", batch.scenario)
    bot.start(1)
    while len(rows := batch.rows):
        actions = bot.act(batch.sight, rows)
        actions[rows.dice % 40 == 0] = EJECT * orders.DIRECTIONS
        given = [None] * 4
        for player, action in zip(rows.player, actions, strict=True):
            x, y, command = orders.command_of_action(batch.sight, 0, player, action)
            given[player] = x, y, command == SPLIT, command == EJECT
            commands.add(command)
        batch.step(actions)
        for _ in range(3):
            if not referee.is_over:
                referee.play(given)
            given = [each and (*each[:2], False, False) for each in given]
    assert Position.of(batch.state) == referee.position
    assert commands == {MOVE, SPLIT, EJECT} and batch.finished.turns == [501]


def test_each_game_draws_its_constants_from_the_contests_ranges_unless_they_are_set():
    rules = envs.batch("agario", games=500, seed=1, turns=1).state.rules
    for name, (low, high) in CONTEST_RANGES.items():
        margin = (high - low) / 50
        assert low <= rules[name].min() < low + margin and high - margin < rules[name].max() <= high
    fixed = envs.batch("agario", games=500, seed=1, turns=1, viscosity=0.3, max_fragments=16).state.rules
    assert set(fixed["viscosity"]) == {0.3} and set(fixed["max_fragments"]) == {16}
    assert np.array_equal(fixed["speed_factor"], rules["speed_factor"])


@pytest.mark.parametrize("players", [1, 2, 4])
def test_a_final_of_idle_players_piles_up_food_to_the_limit(players):
    batch = envs.batch("agario", seed=3, ticks=25_000, repeat=1000, players=players, autoreset=False)
    while len(batch.rows):
        batch.step(np.zeros((len(batch.rows), 5)))
    position = Position.of(batch.state)
    assert position.tick == 25_000 and 2000 <= len(position.food) <= MAX_FOOD
    assert sorted(position.food) == position.food


def test_eaten_foods_slots_are_used_again():
    batch = envs.batch("agario", seed=3, ticks=25_000, players=1, autoreset=False)
    bot = agents.load("rule", batch.scenario)
    bot.start(1)
    while len(batch.rows):
        batch.step(bot.act(batch.sight, batch.rows))
    position = Position.of(batch.state)
    assert position.scores[0] > batch.state.food.shape[1]
    assert sorted(position.food) == position.food
    assert position.state(batch.scenario.config).counts["food"] == batch.state.counts["food"]


def test_the_lists_grow_and_no_ejection_is_lost():
    spread = [fragment(0, 50 + 59 * n, 100, 200, n + 1, angle=math.pi / 2, timer=999) for n in range(16)]
    referee = Referee(Config(players=1, **CONSTANTS), position=Position(spread, next_id=1))
    for _ in range(11):
        referee.play([(495, 990, False, True)])
    position = referee.position
    assert len(position.ejections) > OBJECTS_PER_SLOT
    assert sum(row[4] for row in position.fragments) + 15 * len(position.ejections) == 16 * 200

    batch = envs.batch(
        "agario", seed=1, players=1, food_mass=20, virus_radius=1, ticks=20_000, autoreset=False
    )
    bot = agents.load("rule", batch.scenario)
    bot.start(1)
    while batch.state.games["tick"][0] < 4000:
        batch.step(bot.act(batch.sight, batch.rows))
    while batch.state.games["ejections"][0] <= OBJECTS_PER_SLOT and len(batch.rows):
        batch.step([EJECT * orders.DIRECTIONS + batch.state.games["tick"][0] // 40 % orders.DIRECTIONS])
    assert batch.state.ejections.shape[1] >= batch.state.games["ejections"][0] > OBJECTS_PER_SLOT


def test_an_action_heads_exactly_its_way_even_beside_a_wall():
    state = Position([fragment(0, 20, 500)]).state(CONFIG)
    for direction in range(orders.DIRECTIONS):
        x, y, _ = orders.command_of_action(state, 0, 0, direction)
        assert min(x, y, 990 - x, 990 - y) == pytest.approx(0, abs=1e-9)
        assert math.atan2(y - 500, x - 20) % math.tau == pytest.approx(direction * math.tau / 16)
        assert orders.direction_of(x - 20, y - 500) == direction


def test_a_control_expresses_any_command():
    state = Position([fragment(0, 20.3, 700.9, 50, 1), fragment(0, 77.7, 650.1, 90, 2)]).state(CONFIG)
    rng, control = np.random.default_rng(0), np.zeros(5)
    for target in rng.uniform(-200, 1200, (200, 2)):
        for (x, y), error in ((target, 1e-12), (target.round(), 0)):
            command = rng.choice([MOVE, SPLIT, EJECT, COAST])
            orders.write_control(state, 0, 0, x, y, command, control)
            assert np.abs(control).max() <= 1
            expected = (*np.clip([x, y], 0, 990), command)
            assert orders.command_of_control(state, 0, 0, control) == pytest.approx(
                expected, abs=error, rel=0
            )


@pytest.mark.parametrize("poison", [math.nan, math.inf, -math.inf])
def test_a_control_that_is_not_finite_is_refused_and_changes_nothing(poison):
    env = gym.make("contestgym/Agario-v0", continuous=True)
    env.reset(seed=1)
    before = Position.of(env.unwrapped.batch.state)
    for component in range(5):
        with pytest.raises(envs.InputError):
            env.step(np.where(np.arange(5) == component, poison, 0.5))
    assert Position.of(env.unwrapped.batch.state) == before


def test_controls_out_of_range_play_as_their_clipped_selves_and_keep_the_game_sound():
    wild, tame = (envs.batch("agario", games=8, seed=1, turns=300, food_mass=20) for _ in range(2))
    rng = np.random.default_rng(0)
    for _ in range(299):
        controls = rng.choice([0, 5e-324, 0.3, 1, 7, 1e308], (len(wild.rows), 5)) * rng.choice([-1, 1], 5)
        wild.step(controls), tame.step(controls.clip(-1, 1))
    for game in range(8):
        position = Position.of(wild.state, game)
        assert position == Position.of(tame.state, game)
        _, _, x, y, _, radius, *rest = np.array(position.fragments, float).T
        assert np.isfinite(rest).all() and (abs(np.array([x, y]) - 495) <= 495 - radius + 1e-9).all()


def test_unmodified_sac_runs(one_torch_thread):
    from stable_baselines3 import SAC

    env = envs.sb3_vec_env("agario", 4, continuous=True, turns=20)
    model = SAC("MlpPolicy", env, buffer_size=1000, batch_size=16, policy_kwargs={"net_arch": [16]}, seed=0)
    before = model.policy.parameters_to_vector()
    after = model.learn(200).policy.parameters_to_vector()
    assert np.isfinite(after).all() and not np.array_equal(after, before)


def test_the_bonus_is_paid_for_being_eaten_and_only_when_asked_for():
    settings = {"seed": 1, "games": 16, "width": 400, "height": 400, "turns": 200, "autoreset": False}
    plain, paid = (
        envs.batch("agario", **settings),
        envs.batch("agario", bonuses=1.0, loss_bonus=0, **settings),
    )
    rng, differences = np.random.default_rng(0), []
    while len(plain.rows):
        actions = rng.integers(16, size=len(plain.rows))
        plain.step(actions), paid.step(actions)
        assert np.array_equal(plain.rows.reward, paid.rows.reward)
        is_eaten = plain.state.players["fragments"][plain.closed.game, plain.closed.player] == 0
        differences += list(zip(paid.closed.reward - plain.closed.reward, is_eaten, strict=True))
    assert set(differences) == {(-20, True), (0, False)}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"width": 300}, "no room for viruses"),
        ({"turns": 10, "ticks": 7}, "contradict"),
        ({"turns": 90_000}, "the limit is"),
        ({"viscosity": math.nan}, "viscosity"),
        ({"players": 5}, "players"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(envs.InputError, match=cause):
        envs.scenario("agario", **settings)


@pytest.mark.parametrize(
    "position",
    [
        Position([]),
        Position([fragment(4, 50, 50)]),
        Position([fragment(0, math.nan, 50)]),
        Position([fragment(0, 5000, 50)]),
        Position([fragment(0, 50, 50, 0)]),
        Position([fragment(0, 50, 50)] * 17),
        Position([fragment(0, 50, 50)], food=[(1, 2)]),
        Position([fragment(0, 50, 50)], food=[(1, 2, 3)] * (MAX_FOOD + 1)),
        Position([fragment(0, 50, 50)], scores=[1]),
    ],
)
def test_a_bad_position_is_refused(position):
    with pytest.raises(envs.InputError):
        position.state(CONFIG)

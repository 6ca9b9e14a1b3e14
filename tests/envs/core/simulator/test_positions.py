import gymnasium as gym
import numpy as np
import pytest

import envs
from envs.halite.views import solo_compact
from eval import viewer
from eval.conformance.random_play import assert_same, legal, play_randomly
from eval.positions import from_replay
from tests import ROOT

BOARD = "@1$1  @4\n$-[][]$4\n$-[][]$-\n@2    @3\n"
SAMPLES = ROOT / "tests/parity/sample"


def test_an_own_position_gives_the_observations_and_the_rewards_of_its_board():
    env = gym.make("contestgym/HaliteSolo-v0", dtype="native")
    observation, _ = env.reset(
        seed=1, options={"position": {"halite": 800, "shipyard": (9, 3), "ship": (3, 3)}}
    )
    assert (observation[solo_compact.NEAR :][:25] == 200).all()
    rewards = [env.step(action)[1] for action in (4, 4, 4, 2, 2, 2, 2, 2, 2)]
    assert rewards == [0] * 8 + [200 + 150 + 113 - 33 - 5 * 80]


def test_a_vector_starts_only_the_games_that_have_a_position_there():
    games = gym.make_vec("contestgym/Vindinium-v0", 3, seat=0)
    games.reset(seed=1)
    start = {"board": BOARD, "turn": 402, "gold": [5, 6, 7, 8]}
    games.reset(
        seed=1, options={"position": [start, None, start], "reset_mask": np.array([True, True, False])}
    )
    assert games.batch.state.games["turn"].tolist() == [404, 0, 0]
    assert games.batch.state.heroes["gold"][0, 0] == 5 and games.batch.state.heroes["mines"][0, 0] == 1


def test_a_position_of_single_moves_starts_pettingzoos_game_of_rounds():
    batch = envs.batch("vindinium", seed=1)
    play_randomly(batch, 80)
    for env in envs.parallel_env("vindinium"), envs.aec_env("vindinium"):
        env.reset(seed=9, options={"position": batch.position()})
        assert_same(env.batch.position().contents, batch.position().contents)
    assert not env.batch.state.games["rounds"][0]


def test_a_batch_grows_for_a_large_fleet_and_its_opponents_play_on():
    ships = [(x % 2, x, y, 100) for x in range(32) for y in range(4)]
    start = {"ships": ships, "dropoffs": [(1, 0, 9)], "turn": 390, "banks": [0, 70]}
    batch = envs.batch("halite", 2, seed=1, opponents="rule", seat=0, autoreset=False, position=start)
    assert len(batch.rows) == 2 * (1 + 64) and batch.state.ships["inspired"].sum() == 2 * 128
    while batch.live.any():
        batch.step(np.full(len(batch.rows), 4))
    assert batch.finished.turns.tolist() == [400, 400] and (batch.finished.scores[:, 1] > 70).all()


def test_an_ants_map_is_played_by_the_rules():
    rows = ["." * 18] * 18
    rows[2], rows[12] = "..0.a..b.b........", "%%..........1....*"
    batch = envs.batch("ants:rows=18,cols=18", seed=1, position={"map": "\r\n".join(rows), "hives": [1, 0]})
    assert batch.position().contents["map"] == rows and batch.rows.player.tolist() == [0, 1, 1]
    batch.step([2, 4, 3])
    assert batch.position().contents["map"][2].replace("*", ".") == "..A.....b........."


def test_a_snake_clears_the_seeds_walls_and_food_from_its_cells():
    cells = [(x, 5) for x in range(38, 0, -1)]
    batch = envs.batch("snake", 4, seed=1, position={"snakes": [(0, 3, cells), (1, 9, [(1, 1)])]})
    contents = batch.position(3).contents
    assert contents["snakes"][0] == (0, 3, cells) and not set(cells) & {*contents["walls"], *contents["food"]}


def test_an_agario_fragment_eats_the_food_that_it_is_given():
    start = {
        "fragments": [(0, 100, 100, 50), (1, 800, 800, 40)],
        "food": [(101, 100)],
        "constants": {"food_mass": 3},
    }
    batch = envs.batch("agario", seed=1, position=start)
    assert batch.rows.player.tolist() == [0, 1]
    assert batch.step([0, 0])[0].reward.tolist() == [1, 0] and batch.sight.own["mass"][0, 0, 0] == 53


def test_a_game_goes_on_from_our_replays_turn_as_it_was_recorded(tmp_path):
    replay = viewer.record(envs.scenario("snake:turns=30"), seed=1)
    replay.save(path := tmp_path / "game.cgr")
    playback = viewer.Playback.of(replay)
    for _ in range(12):
        playback.play(playback.decide())
    batch = envs.batch("snake:turns=30", position=from_replay(path, 12), autoreset=False)
    while not playback.is_over:
        batch.step(playback.play(playback.decide()).numbers)
    assert batch.finished.scores.tolist() == [replay.scores]
    with pytest.raises(envs.InputError, match="no turn 31: it runs from 0 to 30"):
        from_replay(replay, 31)


def test_a_game_starts_from_a_contests_replay():
    position = from_replay(SAMPLES / "halite/replays/037-melee-4p.hlt", 20)
    config = position.scenario.config
    batch = envs.batch("halite", players=4, width=config.width, height=config.height, position=position)
    assert_same(batch.position().contents, position.contents)
    assert batch.sight.games[0].ships > 4 and len(batch.step(legal(batch.rows))[0])


@pytest.mark.parametrize(
    ("spec", "position", "cause"),
    [
        ("halite", {"ship": []}, "unknown entry 'ship'; did you mean 'ships'"),
        ("halite", {"halite": np.zeros((3, 3))}, r"shape \(32, 32\), got \(3, 3\)"),
        ("halite", {"halite": np.nan}, "whole number from 0 to 30,000, got nan"),
        ("halite", {"ships": [(0, 1, 1), (1, 1, 1)]}, r"two ships are on the cell \(1, 1\)"),
        ("halite", {"ships": [(2, 1, 1)]}, "each player in ships must be a whole number from 0 to 1"),
        ("halite", {"ships": [(0, 1.5, 1)]}, "each x in ships"),
        ("halite", {"ships": [(0, 1)]}, r"must be \(player, x, y, cargo\)"),
        ("halite", {"ships": "many"}, "must be a list"),
        ("halite", {"dropoffs": [(0, 8, 16)]}, "two structures"),
        ("halite", {"turn": 400}, "turn must be a whole number from 0 to 399"),
        ("halite", 7, "a Position or a dict"),
        ("halite", [{}], "expected 2 positions"),
        ("halite-solo", {"cargo": 1001}, "cargo must be"),
        ("vindinium", {"board": "@1@2"}, "board: a map needs four heroes"),
        ("vindinium", {"board": "@1@2@3@4" + "  " * 30}, "34 tiles wide"),
        ("vindinium", {"board": BOARD, "spawns": [(1, 1)] * 4}, "is not air"),
        ("vindinium", {"life": 0}, "life must be"),
        ("ants", {"map": "..."}, "1 rows and 3 columns"),
        ("ants:rows=18,cols=18", {"map": ["." * 18] * 18}, "0 hills"),
        ("ants:rows=18,cols=18", {"map": ["c" * 18] * 18}, "belongs to none"),
        ("ants:rows=18,cols=18", {"map": ["0a1" + "." * 15] + ["." * 18] * 17}, "game is over"),
        ("snake", {"snakes": [(0, 1, [(1, 1), (3, 1)])]}, "on or beside"),
        ("snake", {"snakes": [(0, 1, [(0, 1)])]}, "each x in a snake's cells"),
        ("snake", {"snakes": [(0, 1, [(1, 1)])], "walls": [(1, 1)]}, "lies on a snake"),
        ("snake", {"snakes": []}, "from 1 to"),
        ("agario", {"fragments": []}, "needs a fragment"),
        ("agario", {"food": [(1, 1)] * 17}, "room for 16 food"),
        ("agario", {"constants": {"viscosity": 0}}, "viscosity=0 is not allowed"),
        ("agario", {"constants": {"virus_radius": 200}}, "no room for viruses"),
        ("toy", {}, "has no `contents`"),
    ],
)
def test_an_impossible_position_is_refused_and_changes_nothing(spec, position, cause):
    batch = envs.batch(spec, 2, seed=1)
    before = batch.snapshot()
    with pytest.raises(envs.InputError, match=cause):
        batch.reset(5, position=position)
    assert_same(dict(batch.snapshot()), dict(before))


def test_a_position_of_another_game_is_refused():
    with pytest.raises(envs.InputError, match="one of halite-solo, not of halite"):
        envs.batch("halite", position=envs.batch("halite-solo").position())


def test_a_contest_bot_is_not_started_in_the_middle_of_a_game():
    with pytest.raises(envs.InputError, match="a contest bot cannot start from a position"):
        envs.batch("halite", opponents="exec:cat", position={"turn": 5})

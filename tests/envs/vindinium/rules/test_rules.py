import numpy as np
import pytest

import envs
from envs.vindinium.boards import AIR, MINE, OWNED, TAVERN
from envs.vindinium.state import board_of, tiles_of
from eval.conformance.random_play import assert_same
from tests.envs.vindinium.staging import column, rows_of, staged, steps_from


@pytest.mark.parametrize(("life", "left", "tiles"), [(21, 1, [OWNED, OWNED]), (20, 99, [OWNED + 1, MINE])])
def test_a_mine_needs_21_life_and_death_on_it_frees_the_heros_mines(life, left, tiles):
    referee = staged("@1$2$1  ", "", "", "@2@3@4", life=[life, 100, 100, 100])
    referee.play("East")
    assert column(referee, "life")[0] == left
    assert tiles_of(referee.state, 0)[0, 1:3].tolist() == tiles


def test_killing_a_hero_on_its_spawn_cell_kills_the_killer():
    referee = staged("@1@2$1$2", "", "", "@3  @4", life=[100, 20, 100, 100], spawns=[(0, 2, 1), (1, 0, 0)])
    referee.play("Stay")
    assert column(referee, "cell")[:2] == [(2, 1), (0, 0)]
    assert column(referee, "life")[:2] == [99, 100] and column(referee, "mines")[:2] == [0, 2]


def test_a_chain_of_respawns_runs_through_all_four_and_pays_at_once():
    spawns = [(0, 0, 2), (1, 2, 2), (2, 4, 2), (3, 4, 4)]
    referee = staged("@1$-$2$3$4", "", "@2  @3  @4", life=[5, 100, 100, 100], spawns=spawns)
    referee.play("East")
    assert column(referee, "cell") == [spawn[1:] for spawn in spawns]
    assert column(referee, "mines") == [1, 1, 1, 0] and column(referee, "gold") == [1, 0, 0, 0]


def test_heroes_whose_spawn_cells_coincide_share_the_cell():
    referee = staged("@2$-  ", "@1    ", "@3  @4", life=[100, 20, 100, 100])
    assert column(referee, "spawn")[:2] == [(0, 1), (0, 1)]
    referee.play("Stay")
    assert column(referee, "cell")[:2] == [(0, 1), (0, 1)] and column(referee, "life")[2] == 100


def test_the_mask_leaves_out_what_does_nothing():
    rows = ("  ##    ", "[]@1$1", "  @2", "@3    @4")
    assert rows_of(staged(*rows, gold=[1, 0, 0, 0])).mask.tolist() == [[False, False, False, False, True]]
    assert rows_of(staged(*rows, gold=[2, 0, 0, 0])).mask.tolist() == [[False, False, False, True, True]]


def test_generated_boards_are_mirrored_and_connected_with_four_taverns():
    state = envs.batch("vindinium", 100, seed=500_000).state
    assert set(state.games["side"]) == set(range(10, 30, 2))
    for game in range(100):
        tiles, heroes = board_of(state, game)
        assert np.array_equal(tiles, tiles[::-1]) and np.array_equal(tiles, tiles[:, ::-1])
        assert (tiles == TAVERN).sum() == 4 and (tiles == MINE).sum() == state.games[game].mines > 0
        assert np.isfinite(steps_from(state, game, *heroes[0])[(tiles == AIR) | (tiles == MINE)]).all()


@pytest.mark.parametrize("size", [8, 60])
def test_the_hardest_settings_still_give_boards(size):
    state = envs.batch("vindinium", 4, seed=1, size=size, wall_percent=50, mine_percent=20).state
    assert (state.games["side"] == size).all() and (state.games["mines"] > 0).all()


def test_parallel_plays_a_round_of_the_game_that_aec_plays():
    rounds, moves = (
        envs.parallel_env("vindinium:size=10,turns=402"),
        envs.aec_env("vindinium:size=10,turns=402"),
    )
    rounds.reset(seed=3), moves.reset(seed=3)
    assert rounds.agents == moves.agents == rounds.possible_agents and len(moves.agents) == 4
    rng, totals = np.random.default_rng(0), np.zeros(4)
    while rounds.agents:
        actions = dict(zip(rounds.agents, rng.integers(5, size=4), strict=True))
        observations, rewards, _, _, infos = rounds.step(actions)
        totals += list(rewards.values())
        for name in list(actions)[: 4 if rounds.agents else 2]:
            assert moves.agent_selection == name
            moves.step(actions[name])
        assert_same({name: moves.observe(name) for name in moves.agents}, observations)
    assert totals.tolist() == [info["score"] for info in infos.values()] and totals.any()
    assert all(moves.terminations.values())


def test_heroes_that_never_moved_end_with_the_game():
    env = envs.aec_env("vindinium", turns=1, frames=2)
    env.reset(seed=1)
    env.step(4)
    assert list(env.terminations.values()) == [True] * 4
    for _ in env.agent_iter():
        env.step(None)
    assert not env.agents


def test_the_bonus_is_the_worth_of_the_mines_that_the_others_lose(tmp_path):
    (path := tmp_path / "map.txt").write_text("@1$2    \n\n\n@2  @3@4")
    batch = envs.batch("vindinium", map=str(path), rounds=True, bonuses=1.0)
    assert batch.step([2, 4, 4, 4])[0].reward.tolist() == [1 + 10, -10, 0, 0]

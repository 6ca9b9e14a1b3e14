import numpy as np

from envs.core.kernel import Compiled
from envs.vindinium.boards import AIR
from envs.vindinium.rules import maps
from tests.parity import vindinium
from tests.parity.halite import expect, read


def test_game_matches_on_every_move(vindinium_game):
    vindinium.replay(vindinium_game.name, read(vindinium_game))


@Compiled
def generate(rng, size, walls, mines, tiles):
    return maps.generate(rng, size, walls, mines, size + 2, tiles)


def test_the_generator_makes_the_same_boards_from_the_same_draws(vindinium_generator_cases):
    cases = list(read(vindinium_generator_cases))
    assert cases
    for line, case in enumerate(cases, 1):
        size, draws = case["size"], np.array([drawn for _, drawn in case["draws"]], np.int64)
        rng = maps.Draws(np.uint64(0), draws, np.zeros(1, np.int64))
        tiles = np.full((size + 2, size + 2), AIR, np.uint8)
        spawn = generate(rng, size, case["wall_percent"], case["mine_percent"], tiles.ravel())
        ours = {"board": None, "spawn": None, "draws": int(rng.drawn[0])}
        if spawn != maps.FAILED:
            ours["board"] = vindinium.rows_of(tiles[1:-1, 1:-1])
            ours["spawn"] = [position - 1 for position in divmod(spawn, size + 2)]
        expect(f"{vindinium_generator_cases.name}, line {line}", ours, case | {"draws": len(draws)})

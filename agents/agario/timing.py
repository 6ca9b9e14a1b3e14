"""Time the engine on games like those on which the original was timed: python -m agents.agario.timing"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

import envs
from agents.agario.rule import RuleBot
from envs.agario import engine
from envs.agario.config import Config
from envs.agario.orders import DIRECTIONS
from envs.agario.position import Position
from envs.agario.rules import maps, turn
from envs.agario.state import EJECT, FOOD_LIMIT, State
from envs.core.batch import Batch
from envs.core.kernel import Array, Compiled
from envs.core.seeds import FIRST_TRAINING_SEED as SEED

SCENARIO = "agario:ticks=7500,repeat=1"
GAMES, REPEATS, EJECT_EVERY = 16, 3, 200


@Compiled
def _play_blind(state: State, game: int, commands: Array) -> None:
    """The rules alone, on a target and a command for each tick and player."""
    for tick in range(len(commands)):
        for player in range(commands.shape[1]):
            command = commands[tick, player]
            turn.give_command(state, game, player, command[0], command[1], int(command[2]))
        turn.play_tick(state, game)
        maps.spawn(state, game)
        turn.check_end(state, game)


def _rate(ticks: int, prepare: Callable[[], Callable[[], object]]) -> str:
    seconds = []
    for _ in range(1 + REPEATS):
        work, started = prepare(), time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return f"{ticks / np.median(seconds[1:]):>11,.0f} ticks/s"


def _time_games() -> None:
    """The players are `rule` bots that split whenever it is calm, and eject now and then."""
    scenario = envs.scenario(SCENARIO)
    batch = Batch(scenario, GAMES, threads=1, autoreset=False, observe=False)
    bot = RuleBot(scenario, split_above=120, lunge_within=100)
    bot.start(GAMES)
    rows, script, commands, sizes = batch.reset(SEED)[0], [], [], []
    start = State(*(array.copy() for array in batch.state))
    while (live := batch.live).any():
        actions = bot.act(batch.sight, rows)
        ejects = (rows.dice % EJECT_EVERY == 0) & (actions < DIRECTIONS)
        script.append(actions + ejects * EJECT * DIRECTIONS)
        commands.append(np.zeros((GAMES, scenario.seats, 3)))
        commands[-1][rows.game, rows.player, 2] = script[-1] // DIRECTIONS
        rows = batch.step(script[-1])[0]
        commands[-1][..., 0], commands[-1][..., 1] = batch.state.players["x"], batch.state.players["y"]
        sizes += batch.state.games[live][["fragments", "food", "ejections", "viruses"]].tolist()
    means = "{:.1f} fragments, {:.0f} food, {:.1f} ejections and {:.0f} viruses".format(
        *np.mean(sizes, axis=0)
    )
    print(f"{GAMES} games, {len(sizes):,} ticks; on average {means}")

    lengths, ended = batch.state.games["tick"], batch.state.players["score"]
    by_game = [np.array([tick[game] for tick in commands[:length]]) for game, length in enumerate(lengths)]

    def blind() -> Callable[[], None]:
        state = State(*(np.zeros_like(array) for array in batch.state))
        for array, first in zip(state, start, strict=True):
            array[tuple(map(slice, first.shape))] = first

        def play() -> None:
            for game, own in enumerate(by_game):
                _play_blind(state, game, own)
            assert np.array_equal(state.players["score"], ended)

        return play

    def stepped(timed: Batch) -> Callable[[], object]:
        timed.reset(SEED)
        return lambda: [timed.step(actions) and None for actions in script]

    print(_rate(len(sizes), blind), "rules alone")
    print(_rate(len(sizes), partial(stepped, batch)), "batch, with what each player sees")
    for view in engine.GAME.views:
        viewed = Batch(scenario.replace(view=view), GAMES, threads=1, autoreset=False)
        print(_rate(len(sizes), partial(stepped, viewed)), f"batch, with that and each player's {view} view")


def _time_piles() -> None:
    """One fragment circles in a corner, and all food lies in the far half of the world."""
    config, ticks = Config(players=1, ticks=100_000, speed_factor=50), 39
    commands = np.tile([100.0, 100.0, 0], (ticks, 1, 1))
    places = np.random.default_rng(0).uniform(500, 985, (FOOD_LIMIT, 2))
    for count in (0, FOOD_LIMIT):
        food = [(number, x, y) for number, (x, y) in enumerate(places[:count])]
        one = Position([(1, 0, 150, 60, 400, 40, 2, 0, False, 0)], food=food).state(config)
        state = State(*(array.repeat(200, axis=0) for array in one))

        def prepare(state: State = state) -> Callable[[], object]:
            state.games["tick"] = 0
            return lambda: [_play_blind(state, game, commands) for game in range(len(state.games))]

        print(
            _rate(ticks * len(state.games), prepare), f"rules alone, one fragment and {count:,} food far away"
        )


if __name__ == "__main__":
    _time_games()
    _time_piles()

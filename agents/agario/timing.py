"""Time the engine on games like those on which the original was timed: python -m agents.agario.timing"""

import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

import envs
from agents.agario.rule import RuleBot
from envs.agario.config import FOOD_LIMIT, Config
from envs.agario.orders import DIRECTIONS
from envs.agario.position import Position
from envs.agario.rules import ending, maps, turn
from envs.agario.state import EJECT, State
from envs.core.batch import Batch
from envs.core.kernel import Array, Compiled
from envs.core.kernel.arrays import copy_into
from envs.core.recording import read_only_copy
from envs.core.seeds import FIRST_TRAINING_SEED as SEED

GAMES, REPEATS, EJECT_EVERY = 16, 3, 200
SCENARIO = "agario:ticks=7500,repeat=1"


@Compiled
def _play_rules(state: State, game: int, commands: Array) -> None:
    """Run the rules alone on `commands`, which has an x, a y and a command for each tick and player."""
    for tick in range(len(commands)):
        for player in range(commands.shape[1]):
            command = commands[tick, player]
            turn.give_command(state, game, player, command[0], command[1], int(command[2]))
        turn.play_tick(state, game)
        maps.spawn(state, game)
        ending.check_end(state, game)


def _report(what: str, ticks: int, reset: Callable, step: Callable, calls: Sequence[tuple]) -> None:
    """Print the median rate of calling `step` with each of `calls`, after a first run that compiles."""
    seconds = []
    for _ in range(1 + REPEATS):
        reset()
        started = time.process_time()
        for arguments in calls:
            step(*arguments)
        seconds.append(time.process_time() - started)
    print(f"{ticks / np.median(seconds[1:]):>11,.0f} ticks/s {what}")


def _time_games() -> None:
    """Record `rule` bots that split whenever it is calm and eject now and then, and time their games."""
    batch = Batch(envs.scenario(SCENARIO), GAMES, threads=1, autoreset=False, observe=False)
    batch.reset(SEED)
    script, commands, sizes = [], [], []
    bot, start = RuleBot(batch.scenario, split_above=120, lunge_within=100), read_only_copy(batch.state)
    bot.start(GAMES)
    while len(rows := batch.rows):
        actions, live = bot.act(batch.sight, rows), batch.live
        actions += ((rows.dice % EJECT_EVERY == 0) & (actions < DIRECTIONS)) * EJECT * DIRECTIONS
        kinds = np.zeros((GAMES, batch.scenario.seats))
        kinds[rows.game, rows.player] = actions // DIRECTIONS
        batch.step(actions)
        script.append((actions,))
        commands.append(np.dstack([batch.state.players["x"], batch.state.players["y"], kinds]))
        sizes += batch.state.games[live][["fragments", "food", "ejections", "viruses"]].tolist()
    ticks, means = len(sizes), "{:.1f} fragments, {:.0f} food, {:.1f} ejections and {:.0f} viruses"
    print(f"{GAMES} games, {ticks:,} ticks; on average", means.format(*np.mean(sizes, axis=0)))

    state, by_game = State(*map(np.zeros_like, batch.state)), np.stack(commands, axis=1)
    calls = [(state, game, by_game[game, :end]) for game, end in enumerate(batch.state.games["tick"])]
    _report("rules alone", ticks, partial(copy_into, state, start), _play_rules, calls)
    assert np.array_equal(state.players["score"], batch.state.players["score"])
    _report("batch, with what each player sees", ticks, partial(batch.reset, SEED), batch.step, script)
    for view in batch.scenario.game.views:
        batch = envs.batch(SCENARIO, GAMES, SEED, threads=1, autoreset=False, view=view)
        what = f"batch, with that and each player's {view} view"
        _report(what, ticks, partial(batch.reset, SEED), batch.step, script)


def _time_distant_food() -> None:
    """Time one fragment that circles in a corner, while all food lies in the far half of the world."""
    config, games, ticks = Config(players=1, ticks=100_000, speed_factor=50), 200, 39
    commands = np.tile([100.0, 100.0, 0], (ticks, 1, 1))
    points = np.random.default_rng(0).uniform(500, 985, (FOOD_LIMIT, 2))
    for count in (0, FOOD_LIMIT):
        food = [(number, x, y) for number, (x, y) in enumerate(points[:count])]
        one = Position([(1, 0, 150, 60, 400, 40, 2, 0, False, 0)], food=food).state(config)
        state = State(*(array.repeat(games, axis=0) for array in one))
        calls = [(state, game, commands) for game in range(games)]
        what = f"rules alone, one fragment and {count:,} food far away"
        _report(what, ticks * games, partial(state.games["tick"].fill, 0), _play_rules, calls)


if __name__ == "__main__":
    _time_games()
    _time_distant_food()

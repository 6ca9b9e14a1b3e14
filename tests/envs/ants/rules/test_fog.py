"""Nothing under a player's fog reaches its observations, masks or bots, and the wire tells all that does."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings, strategies

import agents
import envs
from envs.ants import bits, protocol
from envs.ants.config import GivenConfig
from envs.ants.fixed_map import FixedMap
from envs.ants.listener import Listener
from envs.ants.referee import Referee
from envs.ants.state import ALIVE, EXPLORED, sight
from envs.core.kernel.arrays import read_only
from envs.core.observer import Observer

BOTS = ("greedy", "rule", "field", "expert")
VIEWS = ("compact", "fields", "grid", "planes")
ROWS, COLUMNS, TURNS = 20, 70, 3


class Watcher:
    """All that player 0 of game 0 observes and does, ant by ant in reading order."""

    def __init__(self, config):
        self.observers = [Observer(envs.scenario("ants", view=view), config=config) for view in VIEWS]
        self.bots = [agents.load(name, envs.scenario("ants")) for name in BOTS]
        for bot in self.bots:
            bot.start(1)

    def look(self, state):
        tables = [observer.rows(state, [0], follows=True) for observer in self.observers]
        self.slots, known = tables[0].slot.copy(), sight(read_only(state))
        moves = [bot.act(known, tables[0]) for bot in self.bots]
        self.actions = moves[1]
        order = np.argsort(state.ants[0, 0, self.slots], order=["y", "x"])
        return [
            column[order].tolist() for column in (tables[0].mask, *(t.observation for t in tables), *moves)
        ]


def scattered(rng, glyphs, shares):
    return rng.choice(list(glyphs), (ROWS, COLUMNS), p=[1 - sum(shares), *shares])


def played(glyphs, players):
    """What player 0 makes of a few turns in which the others stand still, and the cells that it saw."""
    board = FixedMap(tuple(map("".join, glyphs)), players)
    referee = Referee(GivenConfig(staged=True, food=False, viewradius2=26, given=board))
    watcher, history = Watcher(referee.config), []
    for _ in range(TURNS):
        history.append(watcher.look(referee.state))
        lines = protocol.write_orders(sight(referee.state), 0, 0, watcher.slots, watcher.actions).split("\n")
        history.append([array[0, 0].tolist() for array in (referee.state.layers, referee.state.colonies)])
        referee.play_turn([lines[:-2], *[[]] * (players - 1)])
    return history, bits.unpacked(referee.state.layers[0, 0, EXPLORED], COLUMNS)


@settings(max_examples=10, deadline=None, phases=[Phase.generate], derandomize=True)
@given(strategies.integers(0, 2**32))
def test_changing_anything_under_the_fog_changes_no_observation_mask_or_move(seed):
    rng = np.random.default_rng(seed)
    world = scattered(rng, ".%*bB", [0.15, 0.03, 0.01, 0.002])
    world[:, :12] = scattered(rng, ".%*ab", [0.1, 0.03, 0.06, 0.01])[:, :12]
    world[8:13, 3:8], world[10, 5], world[10, 40] = ".", "A", "B"
    world[8:13, 38:43][world[8:13, 38:43] != "B"] = "."
    history, seen = played(world, 2)

    # What the player sees can turn on ants just beyond its sight, and on who fights those. So they stay.
    near = np.any([np.roll(seen, (dy, dx), (0, 1)) for dy in range(-6, 7) for dx in range(-6, 7)], axis=0)
    kept = seen | (near & np.isin(world, ["b", "B"]))
    kept[8:13, 38:43] = True
    terrain = scattered(rng, ".%", [0.3])
    elsewhere = np.where(near, terrain, scattered(rng, ".%*bc2", [0.2, 0.1, 0.03, 0.03, 0.004]))
    other = np.where(kept, world, elsewhere)
    assert (other != world).sum() > 200
    assert played(other, 3)[0] == history


@pytest.mark.parametrize("spec", ["ants", "ants:players=3,rows=24,cols=27,hills=2,food_turn=6"])
def test_the_messages_alone_give_the_same_observations_masks_and_moves(spec):
    batch = envs.batch(spec, seed=3, autoreset=False, turns=80)
    config, rivals = batch.scenario.config, agents.load("greedy", batch.scenario)
    listener = Listener(protocol.setup_message(config, 42).splitlines())
    writer, inside, outside = protocol.MessageWriter(0, 0), Watcher(config), Watcher(listener.config)
    rivals.start(1)
    ids, enemies = {}, 0
    while (batch.rows.player == 0).any():
        heard = listener.hear(writer.turn(batch.state).splitlines())
        assert outside.look(heard) == inside.look(batch.state)
        enemies += heard.colonies[0, 0].enemies
        own, told = (
            np.sort(ants[ants["status"] == ALIVE], order=["y", "x"])
            for ants in (batch.state.ants[0, 0], heard.ants[0, 0])
        )
        assert all(
            ids.setdefault(true, ours) == ours for true, ours in zip(own["id"], told["id"], strict=True)
        )
        answer = protocol.write_orders(sight(heard), 0, 0, outside.slots, outside.actions)
        listener.expect(outside.slots, outside.actions)
        orders = protocol.read_orders(batch.sight, 0, 0, answer.splitlines()[:-1])
        assert orders[1:] == (0, 0) and (orders.actions[inside.slots] == inside.actions).all()
        actions = rivals.act(batch.sight, batch.rows)
        actions[batch.rows.player == 0] = inside.actions
        batch.step(actions)
    assert enemies > 20 and len(set(ids.values())) == len(ids) > 5


def test_every_ant_living_or_dead_is_told_with_a_valid_owner():
    batch = envs.batch("ants:players=4,rows=24,cols=24,food_turn=6,turns=100", 4, seed=1, autoreset=False)
    bot, told = agents.load("greedy", batch.scenario), set()
    writers = [protocol.MessageWriter(game, player) for game in range(4) for player in range(4)]
    bot.start(4)
    while batch.live.any():
        batch.step(bot.act(batch.sight, batch.rows))
        lines = [line.split() for one in writers for line in one.turn(batch.state).splitlines()]
        told |= {(line[0], line[3]) for line in lines if line[0] in ("a", "d", "h")}
    assert {("d", "0"), ("d", "1")} <= told and {owner for _, owner in told} <= set("0123")


@pytest.mark.parametrize(
    "line", ["a 40 0 0", "a 0 0 10", "w -1 0", "f 1", "h 0 0 x", "turn 0", "a 1 1 0\na 1 1 1"]
)
def test_a_line_that_would_leave_the_board_is_refused(line):
    listener = Listener(["turn 0", "ROWS 20", "cols 30", "ready"])
    with pytest.raises(envs.InputError, match="engine's"):
        listener.hear(["turn 1", *line.splitlines(), "go"])

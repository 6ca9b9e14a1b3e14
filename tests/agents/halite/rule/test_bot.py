from dataclasses import fields

import numpy as np
import pytest

import agents
import envs
from agents.halite.rule.bot import RuleBot
from envs.core.seeds import FIRST_VALIDATION_SEED
from envs.halite.state import NOBODY, SUNK
from tests.envs.halite.boards import scuffle


def play(spec, names, games):
    """Yield the batch after each step of games with one agent in each seat."""
    batch = envs.batch(spec, games, FIRST_VALIDATION_SEED, threads=1, autoreset=False)
    bots = [agents.load(name, batch.scenario) for name in names]
    for bot in bots:
        bot.start(games)
    while len(rows := batch.rows):
        actions = np.zeros(len(rows), np.int64)
        for seat, bot in enumerate(bots):
            actions[rows.player == seat] = bot.act(batch.sight, rows[rows.player == seat])
        assert rows.mask[np.arange(len(rows)), actions].all()
        batch.step(actions)
        yield batch


@pytest.mark.parametrize(("players", "size"), [(1, 32), (2, 32), (4, 32), (2, 64)])
def test_rule_never_rams_its_own_ships_before_the_recall_and_brings_its_cargo_home(players, size):
    for batch in play(f"halite:players={players},size={size}", ["rule"] * players, games=2):
        state = batch.state
        game, owner, slot = np.nonzero(state.ships["status"] == SUNK)
        wrecks = state.ships[game, owner, slot]
        is_recall = state.cells["owner"][game, wrecks["y"], wrecks["x"]] != NOBODY
        is_recall &= state.rules["turn_limit"][game] - state.games["turn"][game] < 25
        places = np.column_stack([game, owner, wrecks["x"], wrecks["y"]])[~is_recall]
        assert len(np.unique(places, axis=0)) == len(places)
    assert state.games["dropoffs"].any()
    assert state.ships["cargo"].sum() < 0.04 * state.players["bank"].sum()


def test_rule_banks_three_tenths_of_the_map_against_itself():
    start = envs.batch("halite", 6, FIRST_VALIDATION_SEED).state.games["halite"]
    *_, batch = play("halite", ["rule", "rule"], games=6)
    assert (batch.state.players["bank"].mean(axis=1) / start).mean() > 0.3


def test_rule_decides_from_the_present_sight_alone():
    veteran = None
    for batch, _ in scuffle("halite:turns=120"):
        newcomer = agents.load("rule", batch.scenario)
        newcomer.start(batch.games)
        veteran = veteran or newcomer
        actions = veteran.act(batch.sight, batch.rows)
        assert (newcomer.act(batch.sight, batch.rows[::3]) == actions[::3]).all()


def test_every_parameter_can_be_tuned_around_its_default():
    ranges = RuleBot.search_ranges()
    for field in fields(RuleBot.Parameters):
        assert ranges[field.name].low <= field.default <= ranges[field.name].high


def test_the_shipped_ga_beats_rule():
    *_, batch = play("halite", ["ga", "rule"], games=16)
    banks = batch.state.players["bank"]
    assert (banks[:, 0] > banks[:, 1]).mean() >= 0.6

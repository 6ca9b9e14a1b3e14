import copy
import re
from collections import Counter
from dataclasses import fields
from itertools import islice

import numpy as np
import pytest

import agents
import envs
from agents.halite.expert import rivals
from agents.halite.expert.bot import ExpertBot
from envs.core.grid import DX, DY
from envs.core.match.agent_batch import AgentBatch
from envs.core.seeds import FIRST_VALIDATION_SEED
from envs.halite.state import CONSTRUCT, FIRST_SHIP, SHIPYARD, SPAWN, STAY


def turns(spec, names, games=1, seed=FIRST_VALIDATION_SEED):
    """Yield the batch, its actions and the agent in seat 0 before each step."""
    scenario = envs.scenario(spec)
    bots = [agents.load(name, scenario) for name in names]
    batch = AgentBatch(scenario, bots, np.tile(np.arange(len(bots)), (games, 1)), threads=1)
    batch.reset(seed)
    while len(batch.rows):
        actions = batch.decide()
        yield batch, actions, bots[0]
        batch.step(actions)


def destinations(batch, actions):
    """Return the game, player, y and x at which each ship and each new ship ends the turn."""
    rows, (_, height, width) = batch.rows, batch.state.cells.shape
    units = batch.scenario.units(batch.sight, rows)
    x, y = units["x"] + np.array([*DX, 0, 0, 0])[actions], units["y"] + np.array([*DY, 0, 0, 0])[actions]
    is_afloat = np.where(rows.slot == SHIPYARD, actions == SPAWN, actions != CONSTRUCT)
    return np.column_stack([rows.game, rows.player, y % height, x % width])[is_afloat]


@pytest.mark.parametrize(
    ("settings", "players"),
    [
        ("size=32", 1),
        ("size=32", 2),
        ("size=32", 4),
        ("size=64", 2),
        ("width=10,height=14,ship_cost=0,dropoff_cost=0,turns=150", 4),
        ("size=18,max_cargo=50,extract_ratio=1,move_cost_ratio=1,inspiration_radius=32,turns=99", 2),
        ("size=20,inspiration=false,starting_bank=1000000,min_peak=1,max_peak=1,turns=60", 2),
    ],
)
def test_its_actions_are_legal_and_its_ships_meet_only_on_its_structures_at_the_end(settings, players):
    for batch, actions, _ in turns(f"halite:{settings},players={players}", ["expert"] * players):
        assert batch.rows.mask[np.arange(len(actions)), actions].all()
        places, counts = np.unique(destinations(batch, actions), axis=0, return_counts=True)
        for game, player, y, x in places[counts > 1]:
            assert batch.state.cells["owner"][game, y, x] == player
            assert batch.state.rules["turn_limit"][game] - batch.state.games["turn"][game] < 30


def test_alone_it_builds_dropoffs_on_rich_maps_and_brings_its_cargo_home():
    *_, (batch, _, _) = turns("halite:players=1,size=40", ["expert"], games=3)
    assert batch.state.games["dropoffs"].any()
    assert batch.state.ships["cargo"].sum() < 0.01 * batch.state.players["bank"].sum()


def test_on_a_large_map_it_does_not_wait_for_a_site_that_is_out_of_reach():
    batch, _, _ = next(islice(turns("halite:size=64", ["expert"] * 2, games=8), 200, None))
    owners = batch.state.cells["owner"]
    for player in range(2):
        assert ((owners == player).sum(axis=(1, 2)) > 1).all()


@pytest.mark.parametrize("size", [20, 32, 48])
def test_alone_it_banks_more_than_the_rule_bot(size):
    banks = []
    for name in "expert", "rule":
        *_, (batch, _, _) = turns(f"halite:players=1,size={size}", [name], games=6)
        banks.append(batch.state.players["bank"].sum())
    assert banks[0] > banks[1]


@pytest.mark.parametrize("names", [["expert", "ga"], ["expert", "ga", "ga", "ga"]])
def test_it_beats_the_tuned_rule_bot_by_far(names):
    *_, (batch, _, _) = turns(f"halite:players={len(names)}", names, games=4)
    banks = batch.state.players["bank"].mean(axis=0)
    assert banks[0] > 1.2 * banks[1:].max()


def test_a_game_is_the_same_alone_and_in_a_batch():
    *_, (together, _, _) = turns("halite:turns=150", ["expert"] * 2, games=3)
    *_, (alone, _, _) = turns("halite:turns=150", ["expert"] * 2, seed=FIRST_VALIDATION_SEED + 2)
    assert (together.state.cells[2] == alone.state.cells[0]).all()


def test_it_learns_that_a_rival_rams():
    rams, learnt = rivals.RAMS_TO_GAIN, []
    for rival in ("expert:aggression=0,goal_prize=0,hunting=0,reluctance=0.5", "expert:aggression=20"):
        *_, (_, _, bot) = turns("halite", ["expert", rival])
        learnt.append(bot.memory.habits[0, 0, 1, rams])
    assert learnt[0] < rivals.PRIOR[rams] < learnt[1]


def test_each_reason_names_the_action_taken_and_explaining_changes_nothing():
    words, causes = ["Go north", "Go south", "Go east", "Go west", "Stay", "Build", "Spawn"], Counter()
    for batch, actions, bot in turns("halite:turns=280", ["expert", "ga"]):
        if batch.state.games["turn"][0] % 3 and CONSTRUCT not in actions:
            continue
        rows, memory = batch.rows[batch.rows.player == 0], copy.deepcopy(bot.memory)
        for slot, mask, action, why in zip(
            rows.slot, rows.mask, actions, bot.explain(batch.sight, rows, actions[: len(rows)]), strict=False
        ):
            assert why.text.startswith("Wait" if slot == SHIPYARD and action == STAY else words[action])
            causes.update(re.findall("make way|avoid a collision|for a collision|bring|Build", why.text))
            if why.values is not None:
                better = np.flatnonzero(mask & ~(why.values <= why.values[action]))
                assert set(better) == why.notes.keys()
                assert "make way" not in why.text or np.nanargmax(why.values) != action
        assert all(np.array_equal(before, now) for before, now in zip(memory, bot.memory, strict=True))
    assert len(causes) == 5


def test_a_ship_that_says_it_hunts_is_lighter_than_some_rival():
    hunters = 0
    for batch, actions, bot in islice(turns("halite", ["expert:hunting=1", "ga"]), 40, 100, 2):
        rows, cargo = batch.rows[batch.rows.player == 0], batch.state.ships["cargo"][0]
        for slot, why in zip(rows.slot, bot.explain(batch.sight, rows, actions[: len(rows)]), strict=True):
            if "hunt a laden rival" in why.text:
                assert cargo[0, slot - FIRST_SHIP] < cargo[1].max()
                hunters += 1
    assert hunters


@pytest.mark.parametrize("size", [32, 64])
@pytest.mark.parametrize("players", [1, 2, 4])
def test_every_parameter_can_be_tuned_around_its_default(players, size):
    scenario = envs.scenario("halite", players=players, size=size)
    ranges, bot = ExpertBot.search_ranges(), agents.load("expert", scenario)
    for field in fields(bot.settings):
        assert ranges[field.name].low <= getattr(bot.settings, field.name) <= ranges[field.name].high

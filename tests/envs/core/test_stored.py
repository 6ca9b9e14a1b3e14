"""What is stored does not depend on the names that the code gives to arrays and to records' fields."""

from typing import NamedTuple

import gymnasium as gym
import numpy as np
from numpy.lib.recfunctions import drop_fields

import envs
from envs.core.batch import keyframes
from envs.core.batch.migration import with_new_game
from envs.core.kernel import record
from envs.core.match import Match
from envs.core.stored import stored_as
from eval.conformance.random_play import assert_same, legal, tables
from tests.envs import toy


def with_other_names(array):
    if not array.dtype.names:
        return array
    return array.astype(record(**{f"other_{name}": array.dtype[name] for name in array.dtype.names}))


def play(batch, steps):
    seen = []
    for _ in range(steps):
        batch.step(legal(batch.rows))
        seen.append(tables(batch))
    return seen


@stored_as("games food players grubs")
class RenamedState(NamedTuple):
    games: np.ndarray
    grass: np.ndarray
    players: np.ndarray
    animals: np.ndarray


class Memory(NamedTuple):
    counts: np.ndarray


@stored_as("counts")
class RenamedMemory(NamedTuple):
    tallies: np.ndarray


class Alternator:
    options = {}  # noqa: RUF012

    def start(self, games):
        self.memory = Memory(np.zeros(games, record(calls=np.int64)))

    def act(self, sight, rows):
        self.memory.counts["calls"] += 1
        return np.where(self.memory.counts["calls"][rows.game] % 3, toy.EAT, toy.LEFT)


class RenamedAlternator(Alternator):
    def start(self, games):
        self.memory = RenamedMemory(np.zeros(games, record(turns=np.int64)))


def test_a_snapshot_is_restored_after_a_state_a_record_and_a_memory_have_been_renamed(monkeypatch):
    def renamed_state(*args, new_state=toy.new_state):
        state = new_state(*args)
        return RenamedState(*state[:3], with_other_names(state.grubs))

    match = envs.batch("toy", 2, seed=1, opponents=Alternator())
    play(match, 7)
    with monkeypatch.context() as patch:
        patch.setattr(toy, "new_state", renamed_state)
        renamed = Match(match.scenario, 2, bot := RenamedAlternator())
        renamed.restore(match.snapshot())
    assert renamed.state.grass.tolist() == match.state.food.tolist()
    assert renamed.state.animals["other_energy"].tolist() == match.state.grubs["energy"].tolist()
    assert bot.memory.tallies["turns"].tolist() == [8, 8]

    returned = Match(match.scenario, 2, Alternator())
    returned.restore(renamed.snapshot())
    assert_same(play(returned, 40), play(match, 40))


def test_ended_games_of_a_vector_environment_are_restored_whatever_their_fields_were_called():
    first, second = (gym.make_vec("contestgym/Toy-v0", 2, players=1, turns=1) for _ in range(2))
    first.reset(seed=1)
    observations, _, terminated, *_ = first.step([toy.EAT] * 2)
    assert terminated.all()
    restored = second.restore({name: with_other_names(array) for name, array in first.snapshot().items()})
    assert_same(restored, observations)
    assert_same(second.action_masks(), first.action_masks())
    assert_same(second.step([toy.EAT] * 2), first.step([toy.EAT] * 2))


def test_rows_without_new_game_gain_it_whatever_their_fields_were_called():
    batch = envs.batch("toy", 2, seed=1)
    batch.step(legal(batch.rows), hold=np.array([False, True]))
    old = dict(batch.snapshot())
    for name in ("rows.info", "closed.info"):
        old[name] = drop_fields(old[name], "new_game", usemask=False)
    batch.reset(5)
    batch.restore(with_new_game({name: with_other_names(array) for name, array in old.items()}))
    assert batch.rows.new_game.tolist() == (batch.rows.game == 1).tolist()


def test_a_keyframe_nudges_the_floats_whatever_their_fields_were_called():
    batch = envs.batch("agario", seed=1)
    before = batch.state.fragments["x"].copy()
    keyframe = keyframes.take(batch)
    keyframe["fragments.x"] = (before + 1e-7).astype("<f8").tobytes()
    keyframes.apply(batch, {key.replace(".", ".other_"): floats for key, floats in keyframe.items()})
    assert batch.state.fragments["x"].tolist() == (before + 1e-7).tolist()
    assert keyframes.take(batch) == keyframe

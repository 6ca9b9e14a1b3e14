import copy
import pickle

import numpy as np
import pytest

import agents
import envs
from envs.core.batch import Batch
from envs.core.match import Match
from envs.core.observer import Observer
from eval.conformance.random_play import assert_same, legal, play_randomly, returns, split_every_step
from tests.envs import toy
from tests.envs.toy import EAT, LEFT, SPLIT

SPECS = ["toy:players=3", "toy:players=3,in_turn=true"]


class Witness:
    """Plays as `legal` does, and keeps its rows."""

    def __init__(self, **options):
        self.options, self.rows = options, []

    def start(self, games):
        self.rows.clear()

    def act(self, sight, rows):
        assert not sight.players["orders"][rows.game].any()
        self.rows.append(rows[np.arange(len(rows))])
        return legal(rows)


def joined(tables, column):
    return np.concatenate([getattr(table, column) for table in tables])


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("threads", [1, 3])
def test_a_match_shows_the_learners_part_of_the_batch_that_the_same_agents_play(spec, threads, monkeypatch):
    split_every_step(monkeypatch)
    seats, settings = np.array([0, 1, 2, 1]), {"seed": 3, "frames": 2, "shaping": 1.0}
    whole = play_randomly(envs.batch(spec, 4, **settings), 70)
    match = play_randomly(
        envs.batch(spec, 4, opponents=Witness(), seat=seats, threads=threads, **settings), 70
    )
    for (*tables, finished), (*own_tables, own_finished) in zip(whole, match, strict=True):
        for table, own in zip(tables, own_tables, strict=True):
            kept = table["player"] == seats[table["game"]]
            assert_same(own, {name: column[kept] for name, column in table.items()})
        assert_same(own_finished, finished | {"seat": seats[finished["game"]].astype(np.int32)})


@pytest.mark.parametrize("spec", SPECS)
def test_each_opponent_gets_its_own_seat_and_view(spec):
    watcher, blind = Witness(view="compact", frames=3), Witness()
    play_randomly(envs.batch(spec, 2, seed=3, opponents=[watcher, blind], seat=2), 70)
    history = play_randomly(envs.batch(spec, 2, seed=3, frames=3), 70)
    for column in ("observation", "mask", "id", "dice", "first", "slot"):
        expected = np.concatenate([rows[column][rows["player"] == 0] for rows, _, _ in history])
        assert_same(joined(watcher.rows, column), expected)
    assert set(joined(blind.rows, "player")) == {1} and joined(blind.rows, "observation").size == 0


def test_the_seed_draws_the_seat():
    match = envs.batch("toy:players=3", 300, seed=1, opponents="random")
    assert np.bincount(match.seats).min() > 70
    assert_same(match.rows.player, match.seats)
    assert_same(envs.batch("toy:players=3", 5, seed=101, opponents="rule").seats, match.seats[100:105])


def test_opponents_do_not_decide_twice_in_a_held_game():
    expected, match = (envs.batch("toy", seed=3, opponents="rule") for _ in range(2))
    for _ in range(40):
        match.step(legal(match.rows), [True])
        assert_same(play_randomly(match, 1)[1], play_randomly(expected, 1)[1])


class Hoarder(toy.Counter):
    """Keeps a dict of arrays that grow."""

    def start(self, games):
        self.memory = {"log": np.zeros(0, np.uint64)}

    def act(self, sight, rows):
        self.memory["log"] = np.append(self.memory["log"], rows.dice)
        return np.full(len(rows), len(self.memory["log"]) % 4)


@pytest.mark.parametrize("spec", SPECS)
def test_snapshots_and_copies_hold_the_opponents_memory_and_frames(spec):
    def start(seed):
        scenario = envs.scenario(spec)
        opponents = [toy.Counter(scenario, view="compact", frames=2), Hoarder(scenario)]
        return envs.batch(spec, 4, seed=seed, opponents=opponents)

    match = start(1)
    play_randomly(match, 13)
    snapshot, twins = match.snapshot(), [copy.deepcopy(match), pickle.loads(pickle.dumps(match))]
    expected = play_randomly(match, 50)
    for restored in (match, start(9)):
        restored.restore(snapshot)
        twins.append(restored)
    for twin in twins:
        assert_same(play_randomly(twin, 50), expected)


def test_a_snapshot_of_other_players_is_refused():
    kinds = [envs.batch("toy", 2, seed=1, opponents=opponents) for opponents in (None, "rule", "random")]
    for batch in kinds:
        before = batch.snapshot()
        for other in kinds:
            if other is not batch:
                with pytest.raises(envs.InputError, match="another kind"):
                    batch.restore(other.snapshot())
        assert_same(dict(batch.snapshot().arrays), dict(before.arrays))


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"opponents": "rules"}, "unknown toy agent"),
        ({"opponents": ["rule"] * 3}, "takes 1 or 2 opponents, got 3"),
        ({"opponents": []}, "got 0"),
        ({"opponents": 7}, "must be an agent"),
        ({"opponents": Witness(view="x-ray")}, "x-ray"),
        ({"opponents": "rule", "players": 1}, "one seat"),
        ({"seat": 3}, "seat 3"),
        ({"seat": [0, -1]}, "seat -1"),
        ({"seat": [0]}, "each of 2 games"),
        ({"seat": 0.5}, "whole number"),
    ],
)
def test_bad_opponents_and_seats_are_refused(keywords, cause):
    with pytest.raises(envs.InputError, match=cause):
        envs.batch("toy:players=3", 2, **keywords)


def test_an_opponents_bad_action_never_reaches_the_game():
    opponent = Witness()
    opponent.act = lambda sight, rows: np.full(len(rows), 5)
    with pytest.raises(envs.InputError, match="the opponent Witness: action 5"):
        envs.batch("toy", opponents=opponent)


def test_leaving_out_observations_changes_nothing_else():
    scenario = envs.scenario("toy", frames=2)
    seeing, blind = Match(scenario, 3), Match(scenario, 3, observe=False)
    seeing.reset(1), blind.reset(1)
    for seen, unseen in zip(play_randomly(seeing, 40), play_randomly(blind, 40), strict=True):
        assert unseen[0]["observation"].size == 0
        assert_same(*([table | {"observation": 0} for table in tables] for tables in (seen, unseen)))


def test_an_observer_writes_the_rows_of_a_batch_and_refuses_other_states():
    scenario = envs.scenario("toy", frames=2)
    batch, observer = Batch(scenario, 2, autoreset=False), Observer(scenario, 2)
    batch.reset(1)
    for _ in range(12):
        rows, expected = observer.rows(batch.state, [1], follows=True), batch.rows[batch.rows.player == 1]
        assert_same(
            (rows.observation, rows.mask, rows.id), (expected.observation, expected.mask, expected.id)
        )
        batch.step(legal(batch.rows))
    for state in (envs.batch("toy", 3).state, envs.batch("toy:players=3", 2).state, None):
        with pytest.raises(envs.InputError):
            observer.rows(state)
    with pytest.raises(envs.InputError, match="players"):
        observer.rows(batch.state, [2])


def test_the_team_share_mixes_a_units_gain_with_its_players():
    batch = envs.batch("toy:players=1", seed=1, team_share=0.25)
    batch.step([SPLIT])
    assert batch.step([EAT, LEFT])[0].reward.tolist() == [batch.state.food[0, 0], batch.state.food[0, 0] / 4]


@pytest.mark.parametrize(
    ("settings", "actions", "prizes"),
    [
        ({"turns": 1}, [LEFT, EAT, LEFT], [-100, 100, -100]),
        ({"turns": 1}, [LEFT, LEFT, LEFT], [0, 0, 0]),
        ({"turns": 1, "players": 1}, [EAT], [0]),
        ({"max_episode_steps": 1}, [LEFT, EAT, LEFT], [0, 0, 0]),
    ],
)
def test_only_a_decided_game_pays_the_win_reward(settings, actions, prizes):
    _, closed, finished = envs.batch("toy:players=3", seed=1, win_reward=100, **settings).step(actions)
    assert (closed.reward - finished.scores[0]).tolist() == prizes


def test_schedules_agree_with_a_team_share_and_a_win_reward():
    settings = {"seed": 1, "autoreset": False, "team_share": 0.5, "win_reward": 64}
    delayed = returns(envs.batch("toy", 4, reward="delayed", **settings))
    assert delayed == returns(envs.batch("toy", 4, **settings))


def test_a_built_in_bot_decides_on_several_threads_and_a_users_subclass_on_one(monkeypatch):
    split_every_step(monkeypatch)
    scenario, shown = envs.scenario("snake"), []
    built_in = type(agents.load("random", scenario))
    act = built_in.act
    monkeypatch.setattr(built_in, "act", lambda *args: shown.append({*args[2].game}) or act(*args))
    histories = []
    for kind, games_in_a_call in (built_in, 2), (type("Own", (built_in,), {}), 6):
        histories.append(
            play_randomly(envs.batch("snake", 6, seed=3, opponents=kind(scenario), threads=3), 9)
        )
        assert len(shown[-1]) == games_in_a_call
    assert_same(*histories)


def test_a_wrapper_that_delegates_to_a_built_in_bot_decides_for_every_game(monkeypatch):
    class Wrapper:
        def __getattr__(self, name):
            return getattr(bot, name)

        def act(self, sight, rows):
            shown.append({*rows.game})
            return bot.act(sight, rows)

    split_every_step(monkeypatch)
    bot, shown, wrapper = agents.load("random", envs.scenario("snake")), [], Wrapper()
    wrapper.options, wrapper.start = bot.options, bot.start
    play_randomly(envs.batch("snake", 6, seed=3, opponents=wrapper, threads=3), 9)
    assert shown[-1] == {*range(6)}

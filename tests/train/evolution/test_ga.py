import json
import sys
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import agents
import envs
from agents import loading, store
from agents.scripted import ScriptedBot, Search
from envs.core import seeds
from envs.core.errors import InputError
from eval.games import play
from tests.train import runs
from train import ga
from train.evolution import fitness, tuning
from train.evolution.genes import Genome, breed

SOLO = envs.scenario("halite-solo")
SMALL = ga.GAConfig(
    population=8, generations=6, games=2, validate_every=2, validation_games=8, final_games=0, quiet=True
)
OWN = """
from agents.halite.solo.rule import RuleBot
class Mine(RuleBot): pass
"""


class Knobs(ScriptedBot):
    @dataclass(frozen=True)
    class Parameters:
        count: Annotated[int, Search(2, 4)] = 3
        switch: Annotated[bool, Search(0, 1)] = False
        share: Annotated[float, Search(-1, 1)] = 0.0
        fixed: int = 5

    def act(self, sight, rows):
        return np.zeros(len(rows), np.int64)


def files(folder):
    return {name: (folder / name).read_bytes() for name in (store.BEST, store.LAST, tuning.CHECKPOINT)}


def curve(folder, tag):
    return [(event.step, event.value) for event in EventAccumulator(str(folder)).Reload().Scalars(tag)]


def test_genes_cover_each_range_evenly_and_leave_other_parameters_alone():
    genome = Genome(Knobs(SOLO, fixed=9))
    values = [tuple(vars(genome.express(np.full(3, gene))).values()) for gene in (0, 0.34, 0.66, 1)]
    assert values == [(2, False, -1, 9), (3, False, -0.32, 9), (3, True, 0.32, 9), (4, True, 1, 9)]


@pytest.mark.parametrize("games", [3, 600, 1030])
def test_a_population_in_one_batch_scores_what_each_individual_scores_alone(games):
    scenario, shared = envs.scenario("halite-solo:turns=40,width=8,height=8"), seeds.validation_seeds(games)
    bots = [agents.load(f"rule:return_at={cargo}", scenario) for cargo in (100, 400, 900)]
    alone = [play(scenario, bot, shared).scores.mean() for bot in bots]
    assert len(set(alone)) == 3
    assert fitness.fitness(bots[0], [bot.settings for bot in bots], shared).tolist() == alone


@pytest.mark.parametrize("selection", ["tournament", "truncation"])
def test_breeding_keeps_the_fittest_and_climbs(selection):
    rng = np.random.default_rng(0)
    genes = rng.random((20, 4)).round(3)
    for _ in range(25):
        scores = -abs(genes - 0.8).sum(axis=1)
        genes, fittest = breed(genes, scores, selection, 4, rng), genes[scores.argmax()]
        assert genes.shape == (20, 4) and (genes[0] == fittest).all()
    assert abs(fittest - 0.8).max() < 0.03


def test_a_tuned_rule_bot_beats_the_default_and_keeps_held_settings(tmp_path):
    config = replace(SMALL, bot="rule:late=0.93", generations=15, validation_games=30, out=tmp_path)
    tuned, unseen = agents.load(str(ga.train(config)), SOLO), np.arange(1, 101)
    assert tuned.settings.late == 0.93
    default = play(SOLO, agents.load("rule", SOLO), unseen).scores.mean()
    assert play(SOLO, tuned, unseen).scores.mean() > default + 200


def test_the_run_keeps_the_best_in_validation_and_never_plays_an_evaluation_seed(tmp_path, monkeypatch):
    played = []
    monkeypatch.setattr(
        fitness.games, "play", lambda *args, **options: played.append(args[2]) or play(*args, **options)
    )
    ga.train(replace(SMALL, out=tmp_path))
    training = [tuple(batch) for batch in played if batch.min() >= seeds.FIRST_TRAINING_SEED]
    assert len(set(training)) == 6 and all(batch == batch[:2] * 8 for batch in training)
    assert np.concatenate(played).min() == seeds.FIRST_VALIDATION_SEED
    assert [step for step, _ in curve(tmp_path, "score/train")] == [1, 2, 3, 4, 5, 6]
    kept = play(SOLO, agents.load(str(tmp_path), SOLO), seeds.validation_seeds(8)).scores.mean()
    assert kept == max(score for _, score in curve(tmp_path, "score/validation"))


def test_an_interrupted_run_loads_and_resumes_to_the_files_of_an_unbroken_one(tmp_path, monkeypatch):
    whole, broken = ga.train(replace(SMALL, out=tmp_path / "whole")), tmp_path / "broken"
    calls = []

    def interrupted(*args):
        calls.append(None)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return breed(*args)

    monkeypatch.setattr(tuning, "breed", interrupted)
    with pytest.raises(KeyboardInterrupt):
        ga.train(replace(SMALL, out=broken))
    assert isinstance(agents.load(str(broken), SOLO), ScriptedBot)
    with pytest.raises(envs.InputError, match="--games cannot change"):
        ga.train(ga.GAConfig(resume=broken, games=9))
    ga.train(ga.GAConfig(resume=broken, quiet=True))
    assert files(broken) == files(whole)
    assert curve(broken, "score/train") == curve(whole, "score/train")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2, "genes": "of another kind"}, "has format 2"),
        ({"genes": [[0.5]]}, "not fit"),
        ({"best": 1}, "not a population"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused(tmp_path, change, cause):
    path = ga.train(replace(SMALL, generations=1, out=tmp_path)) / tuning.CHECKPOINT
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(envs.InputError, match=cause):
        ga.train(ga.GAConfig(resume=tmp_path))


def test_a_users_own_bot_is_tuned_but_no_file_makes_it_import(tmp_path, monkeypatch):
    (tmp_path / "own_bot.py").write_text(OWN)
    monkeypatch.syspath_prepend(tmp_path)
    folder = ga.train(replace(SMALL, bot="own_bot:Mine", out=tmp_path / "run"))
    kind = sys.modules.pop("own_bot").Mine
    assert kind.from_stored(SOLO, store.load(folder)).settings != kind(SOLO).settings
    with pytest.raises(envs.InputError, match="not built in"):
        agents.load(str(folder), SOLO)
    with pytest.raises(envs.InputError, match="name it again"):
        ga.train(ga.GAConfig(resume=folder))
    assert "own_bot" not in sys.modules


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"bot": "random"}, "no free parameter"),
        ({"bot": "genetik"}, "did you mean 'genetic'"),
        ({"population": 1}, "population=1"),
        ({"env": "halite-solo:turns=0"}, "turns"),
    ],
)
def test_bad_input_is_refused_before_anything_is_created(tmp_path, settings, cause):
    with pytest.raises(envs.InputError, match=cause):
        ga.train(replace(SMALL, out=tmp_path / "run", **settings))
    assert not (tmp_path / "run").exists()


def test_the_shipped_ga_is_what_its_command_writes(tmp_path, monkeypatch):
    shipped = loading.built_in(SOLO)["ga"]
    assert store.load(shipped).command == "python -m train.ga"
    monkeypatch.setattr("train.runs.run.Run.finish", lambda run, opponents: None)
    folder = ga.train(ga.GAConfig(out=tmp_path, quiet=True))
    assert (folder / store.BEST).read_bytes() == shipped.read_bytes()


def test_a_flag_at_its_default_cannot_change_a_resumed_run_either(tmp_path, capsys):
    folder = ga.train(replace(SMALL, out=tmp_path / "run"))
    assert runs.command("ga", "--resume", folder, "--population", 20) == 2
    assert "--population cannot change" in capsys.readouterr().err


def test_more_generations_extend_a_finished_run(tmp_path):
    folder = ga.train(replace(SMALL, out=tmp_path / "run"))
    assert runs.command("ga", "--resume", folder, "--generations", 9) == 0
    whole = ga.train(replace(SMALL, out=tmp_path / "whole", generations=9))
    extended, unbroken = (json.loads((run / tuning.CHECKPOINT).read_text()) for run in (folder, whole))
    assert (extended["generation"], extended["genes"]) == (9, unbroken["genes"])
    assert extended["best_score"] >= unbroken["best_score"]


def test_a_tournament_is_refused_beside_truncation(tmp_path, capsys):
    assert runs.command("ga", "--selection", "truncation", "--tournament", 4, "--out", tmp_path) == 2
    assert "--tournament has no effect" in capsys.readouterr().err
    with pytest.raises(InputError, match="--tournament has no effect"):
        ga.train(replace(SMALL, selection="truncation", tournament=3, out=tmp_path))


def test_a_run_is_the_same_on_workers_and_may_resume_with_other_jobs(tmp_path):
    here = ga.train(replace(SMALL, out=tmp_path / "here"))
    spread = ga.train(replace(SMALL, out=tmp_path / "spread", jobs=2))
    assert files(here) == files(spread)
    assert (here / "config.json").read_bytes() == (spread / "config.json").read_bytes()
    assert runs.command("ga", "--resume", spread, "--jobs", 1) == 0

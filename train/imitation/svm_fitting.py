"""Fitting a support vector machine to examples, and measuring it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import envs
from agents import store, svm
from agents.store.atomic import write_json
from agents.svm.classifier import Classifier
from envs.core import seeds
from eval.cli.console import plain_console, progress_bar
from eval.games import play
from train import recipes
from train.config import OnLog
from train.config.svm import SvmConfig
from train.imitation.svm_examples import DEFAULT_TEACHER, Examples, ExampleSample
from train.runs.run import Run, format_score, open_run, opponent_names

FIT = "fit.json"


def fit_svm(config: SvmConfig, on_log: OnLog | None = None) -> Path:
    """Fit the classifier and measure it, or do what `config.resume` still lacks. Return the run's folder."""
    config = recipes.checked(config)
    scenario, examples = envs.scenario(config.env), None
    console = plain_console(config.quiet)
    source = (
        f"orders in {config.replays}" if config.replays else f"teacher {config.teacher or DEFAULT_TEACHER}"
    )
    console.print(f"{config.env}: {source}, opponents {opponent_names((), scenario)}")
    if not (config.resume and (config.resume / FIT).exists()):
        with progress_bar(console) as progress:
            examples = Examples(config, scenario, progress)
    with open_run(config, scenario, on_log=on_log) as run:
        if examples is not None:
            if not (run.folder / store.BEST).exists():
                with console.status("Fitting"):
                    _fit_and_save(run, examples)
            agent = examples.agent_class.from_stored(scenario, store.load(run.folder))
            with console.status("Playing validation seeds"):
                score = play(scenario, agent, seeds.validation_seeds(config.validation_games)).scores.mean()
            report(run, examples, agent.classifier, float(score))
        run.finish()
    return run.folder


def _fit_and_save(run: Run[SvmConfig], examples: Examples) -> None:
    from sklearn.svm import SVC  # it takes a second to import

    agent_class, scenario = examples.agent_class, run.scenario
    svc = SVC(C=run.config.penalty, kernel="rbf", gamma=run.config.gamma, class_weight="balanced")
    svc.fit(*agent_class.rotated(*examples.training.draw()))
    arrays = Classifier.from_sklearn(svc, agent_class.IS_FLAG, len(scenario.game.actions)).arrays
    run.save_agent(store.BEST, svm.KIND, asdict(agent_class(scenario, arrays).settings), arrays)


def _accuracy(classifier: Classifier, sample: ExampleSample) -> dict[str, Any]:
    if not len(sample):
        return {"games": sample.games, "rows": 0}
    features, labels = sample.draw()
    right = classifier.predict(features) == labels
    return {
        "games": sample.games,
        "rows": len(labels),
        "accuracy": float(right.mean()),
        "balanced_accuracy": float(np.mean([right[labels == label].mean() for label in np.unique(labels)])),
        "commonest_action": float(np.bincount(labels).max() / len(labels)),
    }


def report(run: Run[SvmConfig], examples: Examples, classifier: Classifier, score: float) -> None:
    """Print and log the accuracies and the validation score, and write them to `FIT`."""
    parts = {"training": examples.training, "held_out": examples.held_out}
    results = {name: _accuracy(classifier, sample) for name, sample in parts.items()}
    totals = {"format": 1, "support_vectors": classifier.vectors, "validation_score": score}
    step = run.resumed_at = len(examples.training)
    run.log(step, {"score/validation": score})
    for name, result in results.items():
        title = name.replace("_", "-").capitalize()
        if not result["rows"]:
            run.console.print(f"{title} accuracy: not measured, as there are no such decisions.")
            continue
        run.log(step, {f"accuracy/{name}": result["accuracy"]})
        run.console.print(
            f"{title} accuracy: {result['accuracy']:.1%}, balanced {result['balanced_accuracy']:.1%} "
            f"(decisions: {result['rows']:,}, games: {len(result['games']):,}, "
            f"commonest action: {result['commonest_action']:.1%})."
        )
    write_json(run.folder / FIT, totals | results)
    run.console.print(f"Support vectors: {classifier.vectors:,}. Validation score: {format_score(score)}.")

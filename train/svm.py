"""Fit a support vector machine to a teacher's decisions, or to a player's in official replays.

Examples:
    python -m train.svm
    python -m train.svm --teacher rule --rows 500
    python -m train.svm --replays replays/ --player teccles --rows 2500 --penalty 10
"""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from envs.core.errors import InputError
from envs.core.settings import between, validated
from train.config import RunConfig
from train.runs import cli

if TYPE_CHECKING:
    from rich.progress import Progress

    from agents.svm.classifier import Classifier
    from envs.core.scenario import Scenario
    from train.imitation.dataset import Examples, Sample
    from train.runs.run import Run

TRAINER = "svm"
TEACHER = "genetic"
FIT = "fit.json"
HELD_OUT_ROWS = 20_000


@dataclass(frozen=True)
class SvmConfig(RunConfig):
    AGENTS = ("teacher",)
    ADJUSTABLE = ("final_games",)

    teacher: str | None = None
    """The agent that plays the demonstrations, on training seeds; genetic unless there are --replays."""
    replays: Path | None = None
    """A replay of the contest's engine, or a folder of them, to learn from in place of a teacher."""
    player: str | None = None
    """Whom to follow in the replays: a name, with or without its version, or an id; by default winners."""
    games: Annotated[int, between(1, 100_000)] = 200
    """Games that the teacher plays, or the most replays to use. Held-out games count."""
    hold_out: Annotated[int, between(0, 100_000)] = 5
    """Keep one game in this many out of the fit, to measure accuracy; 0 keeps none out."""
    turns: Annotated[int, between(1, 1_000_000)] = 150
    """Learn from this many first turns of each game."""
    rows: Annotated[int, between(2, 20_000)] = 1000
    """Decisions drawn for the fit, each used in every rotation. Time grows with the square of this."""
    penalty: Annotated[float, between(0.001, 10_000)] = 0.3
    """The SVM's C: what a wrong decision costs, before the classes are balanced."""
    gamma: Annotated[float, between(0.000001, 100)] = 1 / 78
    """The RBF kernel's gamma."""
    validation_games: Annotated[int, between(1, 100_000)] = 100
    """Games on validation seeds, whose score is the one to choose these flags by."""

    resume: Path | None = None
    """Go on with this interrupted run, with its own settings."""

    def check_sources(self) -> None:
        if self.replays is not None and self.teacher is not None:
            raise InputError("give either --replays or --teacher, not both")
        if self.replays is None and self.player is not None:
            raise InputError("--player picks a player of --replays, and none are given")
        if self.hold_out == 1:
            raise InputError("--hold-out 1 would leave no game to learn from")


def train(config: SvmConfig) -> Path:
    """Fit the classifier and measure it, or go on with `config.resume`. Returns the run directory."""
    import envs
    from eval.cli.console import plain_console, progress_bar
    from train.runs.run import Run, opponent_names, resumed_config

    config = validated(config)
    if folder := config.resume:
        config = resumed_config(TRAINER, config, folder)
    config.check_sources()
    scenario, examples = envs.scenario(config.env), None
    console = plain_console(config.quiet)
    source = f"orders in {config.replays}" if config.replays else f"teacher {config.teacher or TEACHER}"
    console.print(f"{config.env}: {source}, opponents {opponent_names((), scenario)}")
    if not (folder and (folder / FIT).exists()):
        with progress_bar(console) as progress:
            examples = _gather(config, scenario, progress)
    with Run.opened(TRAINER, config, scenario, folder) as run:
        if examples is not None:
            _learn(run, examples)
        run.finish()
    return run.folder


def _learn(run: Run[SvmConfig], examples: Examples) -> None:
    """A fit that an earlier process has saved is not made again."""
    from agents import store, svm
    from envs.core import seeds
    from eval.games import play

    config, scenario = run.config, run.scenario
    if not (run.folder / store.BEST).exists():
        with run.console.status("Fitting"):
            arrays = _fit(config, scenario, examples).arrays
        run.save_agent(store.BEST, svm.KIND, asdict(examples.agent(scenario, arrays).settings), arrays)
    agent = examples.agent.from_stored(scenario, store.load(run.folder))
    with run.console.status("Playing validation seeds"):
        score = play(scenario, agent, seeds.validation_seeds(config.validation_games)).scores.mean()
    _report(run, examples, agent.classifier, float(score))


def _gather(config: SvmConfig, scenario: Scenario, progress: Progress) -> Examples:
    import numpy as np

    from agents import svm
    from envs.core import seeds
    from train.imitation.dataset import Examples, Sample
    from train.imitation.demonstrations import load_teacher

    shuffling, training, held_out = np.random.default_rng(config.seed).spawn(3)
    task = progress.add_task("Gathering examples", total=config.games)
    examples = Examples(
        svm.class_for(scenario),
        Sample(config.rows, training),
        Sample(HELD_OUT_ROWS, held_out),
        config.turns,
        config.hold_out,
        lambda games: progress.advance(task, games),
    )
    if config.replays is None:
        teacher = load_teacher(TEACHER if config.teacher is None else config.teacher, scenario)
        examples.play(scenario, teacher, seeds.training_seeds(config.seed, config.games))
    elif replays := scenario.game.replays:
        files = replays.files(config.replays.expanduser())
        progress.update(task, total=len(files))
        files = [files[index] for index in shuffling.permutation(len(files))]
        examples.read(replays.read, files, config.player, config.games)
    else:
        raise InputError(f"the scenario {scenario.name!r} reads no replays: give a --teacher")
    if not len(examples.training) or len(set(examples.agent.rotated(*examples.training.draw())[1])) < 2:
        raise InputError(f"the first {config.turns} turns show fewer than two different actions to learn")
    return examples


def _fit(config: SvmConfig, scenario: Scenario, examples: Examples) -> Classifier:
    from sklearn.svm import SVC

    from agents.svm.classifier import Classifier

    svc = SVC(C=config.penalty, kernel="rbf", gamma=config.gamma, class_weight="balanced")
    svc.fit(*examples.agent.rotated(*examples.training.draw()))
    return Classifier.from_sklearn(svc, examples.agent.IS_FLAG, len(scenario.game.actions))


def _accuracy(classifier: Classifier, sample: Sample) -> dict[str, Any]:
    import numpy as np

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


def _report(run: Run[SvmConfig], examples: Examples, classifier: Classifier, score: float) -> None:
    from agents.store.atomic import write_json
    from train.runs.run import written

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
    run.console.print(f"Support vectors: {classifier.vectors:,}. Validation score: {written(score)}.")


if __name__ == "__main__":
    cli.run(SvmConfig, TRAINER, __doc__, train)

"""The report of a paper's experiment."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from agents.store.atomic import write_atomically, write_json
from envs.core.kernel import Array
from eval import comparison, figures, report
from eval.comparison import Comparison, tables
from eval.report import Section
from eval.statistics.text import INTERVAL, TextTable, format_difference
from train.config import BASELINE
from train.config.studies import PaperConfig
from train.runs.run import Run

FIGURE, CURVES, REWARDS = "figure3.png", "rewards.png", "rewards.json"


@dataclass(frozen=True)
class Study:
    """What a paper compared, and what it found."""

    title: str
    """The title of the report."""
    trained: tuple[str, ...]
    """Trainers whose default run joins the comparison."""
    scripted: tuple[str, ...]
    """Built-in agents that join it."""
    published: dict[str, tuple[str, float]]
    """By our agent's name: the paper's bot that it stands beside, and that bot's score."""
    sources: str
    """Where those scores come from, and how our agents differ."""
    quick: dict[str, dict[str, Any]]
    """By trainer or scripted agent: the settings of the quick form."""


class Findings(NamedTuple):
    """The results of the experiment."""

    bots: Comparison
    """The study's scripted and trained agents."""
    rewards: Comparison
    """The baseline, then a group of runs for each learner and schedule."""
    curves: dict[str, tuple[Array, Array]]
    """By the name of such a group: the steps, and the validation scores with shape `(runs, steps)`."""
    baseline: float
    """The baseline's score on the same validation games."""


def write(run: Run[PaperConfig], study: Study, findings: Findings) -> None:
    """Write the files into the experiment's folder, the numbers before the figures, and print the tables."""
    bots, folder = findings.bots, run.folder
    numbers: dict[str, dict[str, Any]] = defaultdict(dict)
    panels: dict[str, dict[str, figures.Curve]] = defaultdict(dict)
    highest = max(findings.baseline, 1)
    for group, (steps, scores) in findings.curves.items():
        learner, schedule = group.split("-")
        numbers[learner][schedule] = {"steps": steps.tolist(), "scores": scores.tolist()}
        panels[learner.upper()][schedule] = figures.Curve.across_runs(steps, scores)
        highest = max(highest, scores.max())
    write_json(folder / REWARDS, comparison.summary(findings.rewards) | {"curves": numbers})

    published, rewards = _beside_the_paper(study, bots), _by_reward(findings.rewards)
    curves = figures.learning_curves(panels, levels={BASELINE: findings.baseline}, y_label="Validation score")
    curves.axes[0].set_ylim(0, 1.1 * highest)  # a band of few runs can be vast
    write_atomically(folder / CURVES, figures.png(curves))
    if bots.map_measures is not None and len(bots.seeds) > figures.WINDOW:
        write_atomically(folder / FIGURE, figures.png(figures.moving_average(bots)))

    sections = [
        Section("Beside the paper", study.sources + _caveat(run), [published.header, *published.rows]),
        Section(
            "Reward schedules",
            f"Each learner was trained on the unshaped reward from {run.config.runs} seeds, with the preset"
            " of the schedule's name, which also sets how far its returns look ahead. Each run played"
            " the evaluation seeds with the weights that did best in validation. "
            + tables.notes(findings.rewards)[0],
            [rewards.header, *rewards.rows],
        ),
        Section(
            "Learning curves",
            "The interquartile mean of the runs' scores on the validation seeds, with its 95% interval.",
            figure=curves,
        ),
    ]
    title = study.title + (" (quick form)" if run.config.quick else "")
    page = report.write(bots, folder, sections, title=title, command=run.command, games=True)
    for result in (bots, findings.rewards):
        tables.show(result, run.console)
    run.console.print(f"\nThe report is {page}.{_caveat(run)}")


def _caveat(run: Run[PaperConfig]) -> str:
    if run.config.quick:
        return " This is the quick form: its agents are barely trained."
    if (run.scenario.spec, run.config.final_games) != (run.scenario.name, PaperConfig.final_games):
        return " These are not the paper's games, so the scores cannot be compared with its own."
    return ""


def _beside_the_paper(study: Study, result: Comparison) -> TextTable:
    scores, rows = tables.score_table(result), []
    for standing, row in zip(tables.best_first(result), scores.rows, strict=True):
        if standing.entry.name in study.published:
            bot, score = study.published[standing.entry.name]
            rows.append([*row, bot, f"{score:,.0f}", f"{standing.score.value / score - 1:+z.1%}"])
        else:
            rows.append([*row, "", "", ""])
    return TextTable([*scores.header, "The paper's bot", "Its score", "Change"], rows)


def _by_reward(result: Comparison) -> TextTable:
    scores = tables.score_table(result)
    names = [standing.entry.name for standing in tables.best_first(result)]
    by_name = dict(zip(names, scores.rows, strict=True))
    pairs = [pair.reversed() for pair in result.pairs if pair.agent == BASELINE]
    rows = [[pair.agent, *by_name[pair.agent][1:], *format_difference(pair.difference)] for pair in pairs]
    header = ["Learner and reward", *scores.header[1:], f"Against {BASELINE}", INTERVAL]
    return TextTable(header, [*rows, [*by_name[BASELINE], "", ""]])

"""The report of a paper's experiment."""

from agents.store.atomic import write_atomically, write_json
from eval import comparison, figures, report
from eval.comparison import tables
from eval.report import Section
from eval.statistics.text import INTERVAL, TextTable
from train.config import BASELINE
from train.config.studies import PaperConfig
from train.runs.run import Run
from train.studies.paper_plan import Findings, Study

FIGURE, CURVES, REWARDS = "figure3.png", "rewards.png", "rewards.json"


def write(run: Run[PaperConfig], study: Study, findings: Findings) -> None:
    """Write the files into the experiment's folder, the numbers before the figures, and print the tables."""
    bots, folder = findings.bots, run.folder
    numbers = {
        learner: {
            name: {"steps": steps.tolist(), "scores": scores.tolist()}
            for name, (steps, scores) in schedules.items()
        }
        for learner, schedules in findings.curves.items()
    }
    write_json(folder / REWARDS, comparison.summary(findings.rewards) | {"curves": numbers})

    published, rewards = _beside_the_paper(study, findings), _by_reward(findings)
    curves = figures.learning_curves(
        {
            learner.upper(): {name: figures.Curve.across_runs(*curve) for name, curve in schedules.items()}
            for learner, schedules in findings.curves.items()
        },
        levels={BASELINE: findings.baseline},
        y_label="Validation score",
    )
    highest = max(scores.max() for schedules in findings.curves.values() for _, scores in schedules.values())
    curves.axes[0].set_ylim(0, 1.1 * max(highest, findings.baseline, 1))  # a band of few runs can be vast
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


def _beside_the_paper(study: Study, findings: Findings) -> TextTable:
    scores, rows = tables.score_table(findings.bots), []
    for standing, row in zip(tables.best_first(findings.bots), scores.rows, strict=True):
        if standing.entry.name in study.published:
            bot, score = study.published[standing.entry.name]
            rows.append([*row, bot, f"{score:,.0f}", f"{standing.score.value / score - 1:+z.1%}"])
        else:
            rows.append([*row, "", "", ""])
    return TextTable([*scores.header, "The paper's bot", "Its score", "Change"], rows)


def _by_reward(findings: Findings) -> TextTable:
    result = findings.rewards
    scores = tables.score_table(result)
    names = [standing.entry.name for standing in tables.best_first(result)]
    by_name = dict(zip(names, scores.rows, strict=True))
    pairs = [pair.reversed() for pair in result.pairs if pair.agent == BASELINE]
    rows = [
        [pair.agent, *by_name[pair.agent][1:], *row[1:3]]
        for pair, row in zip(pairs, tables.pair_table(pairs).rows, strict=True)
    ]
    header = ["Learner and reward", *scores.header[1:], f"Against {BASELINE}", INTERVAL]
    return TextTable(header, [*rows, [*by_name[BASELINE], "", ""]])

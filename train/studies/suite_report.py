"""The files of the suite's benchmark: a report for each scenario, and one table of them all."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import astuple
from typing import Any

from agents.store.atomic import write_atomically, write_json
from eval import comparison, pages, report
from eval.comparison import Comparison, tables
from eval.statistics import Estimate
from eval.statistics.text import decimals, format_estimate
from train.runs.run import Run
from train.studies.plan import Plan

FORMAT = 1
TEXT, SHEET, NUMBERS = "suite.md", "suite.csv", "suite.json"
BASELINES = ("random", "rule", "ga", "idle")
"""The built-in agents that the learners are compared with, where a scenario has them."""

_RECORDED = ("steps", "shaping", "bonuses", "gamma", "n_steps", "gae_lambda")
_ESTIMATES = ("score", "win_rate", *(f"against_{name}" for name in BASELINES))
_COLUMNS = ("scenario", "agent", *(name + end for name in _ESTIMATES for end in ("", "_low", "_high")))


def write_scenario(run: Run[Any], result: Comparison) -> None:
    title = f"The suite's benchmark: {result.scenario.spec}{_form(run)}"
    report.write(result, run.folder / result.scenario.name, title=title, command=run.command)
    tables.show(result, run.console)


def write(run: Run[Any], results: Mapping[Plan, Comparison]) -> None:
    rows = [row for result in results.values() for row in _sheet_rows(result)]
    write_atomically(run.folder / SHEET, pages.csv_file(_COLUMNS, rows))
    scenarios = [
        comparison.summary(result) | {"training": _training(plan)} for plan, result in results.items()
    ]
    write_json(run.folder / NUMBERS, {"format": FORMAT, "command": run.command, "scenarios": scenarios})
    parts = [f"# The suite's benchmark{_form(run)}", f"`{run.command}`"]
    notes = dict.fromkeys(note for result in results.values() for note in tables.notes(result))
    parts += [note.replace(f"{run.folder}{os.sep}", "") for note in notes]  # make paths relative
    for result in results.values():
        parts += [f"## {tables.title(result)}", _markdown(result)]
    write_atomically(run.folder / TEXT, ("\n\n".join(parts) + "\n").encode())
    run.console.print(f"\nThe tables are in {run.folder / TEXT}{_form(run)}.")


def _form(run: Run[Any]) -> str:
    return " (quick form: its agents are barely trained)" if run.config.quick else ""


def _training(plan: Plan) -> dict[str, dict[str, Any]]:
    """The settings in which the groups differ. Each run's config.json has them all."""
    configs = {group: vars(plan.runs[names[0]]) for group, names in plan.groups.items()}
    return {group: {name: own[name] for name in _RECORDED if name in own} for group, own in configs.items()}


def _gaps(result: Comparison, name: str) -> list[Estimate | None]:
    """An agent's score minus that of each baseline, or `None` against itself and a missing baseline."""
    ways = (way for pair in result.pairs for way in (pair, pair.reversed()))
    found = {way.against: way.difference for way in ways if way.agent == name}
    return [found.get(baseline) for baseline in BASELINES]


def _sheet_rows(result: Comparison) -> Iterator[list[object]]:
    for standing in result.standings:
        row: list[object] = [pages.csv_text(result.scenario.spec), standing.entry.name]
        for estimate in standing.score, standing.win_rate, *_gaps(result, standing.entry.name):
            row += astuple(estimate) if estimate else [None] * 3
        yield row


def _markdown(result: Comparison) -> str:
    digits = decimals([standing.score for standing in result.standings])
    rows = [
        ["agent", "score", "won", *(f"against `{name}`" for name in BASELINES)],
        ["---"] * (3 + len(BASELINES)),
    ]
    for standing in result.standings:
        name = standing.entry.name
        cells = [(standing.score, f"z,.{digits}f"), (standing.win_rate, ".0%")]
        cells += [(gap, f"+z,.{digits}f") for gap in _gaps(result, name)]
        texts = ("{} ({})".format(*format_estimate(value, spec)) if value else "" for value, spec in cells)
        rows.append([f"`{name}`", *texts])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)

"""A sequential test's result, in words and as JSON."""

from dataclasses import asdict
from pathlib import Path

from agents.store.atomic import write_json
from eval import comparison
from eval.games import faults
from eval.games.agent_specs import sampling_notes
from eval.sequential import Finding, Verdict
from eval.statistics.text import format_difference
from eval.trial import Trial

FILE = "verdict.json"
FORMAT = 1


def so_far(finding: Finding) -> str:
    """Describe the difference and the number of seeds, for a progress line."""
    value, interval = format_difference(finding.difference)
    return f"{value} ({interval}) after {finding.pairs:,} seed{'s' * (finding.pairs > 1)}"


def lines(trial: Trial) -> list[str]:
    """Return the lines that `eval.ab` prints."""
    finding, (candidate, baseline, *opponents) = trial.finding, trial.labels
    headline = {
        Verdict.BETTER: f"Better: {candidate} beats {baseline}",
        Verdict.WORSE: f"Worse: {baseline} beats {candidate}",
        Verdict.SAME: f"No difference larger than {trial.margin} between {candidate} and {baseline}",
        Verdict.UNDECIDED: f"Undecided: the seeds ran out before {candidate} and {baseline} were told apart",
    }[finding.verdict]
    against = " against " + " and ".join(opponents) if opponents else ""
    if trial.measure == "rank":
        means = f"Other seats outranked: {finding.candidate:.1f}% and {finding.baseline:.1f}%."
    else:
        means = f"Mean scores: {finding.candidate:,.1f} and {finding.baseline:,.1f}."
    return [
        f"{headline} on {trial.scenario.spec}{against}.",
        f"{means} Difference: {so_far(finding)}, {trial.games:,} games.",
        f"The chance of a false verdict is at most {100 * trial.error_rate:g}%.",
        *sampling_notes(trial.named),
        *faults.notes(trial.failures),
    ]


def write(trial: Trial, folder: Path) -> Path:
    """Write the record as JSON and the log of any faults, and return the record's path."""
    finding = trial.finding
    candidate, baseline, *opponents = ({"name": name} | asdict(origin) for name, origin in trial.named)
    summary = {
        "format": FORMAT,
        "verdict": finding.verdict,
        "scenario": trial.scenario.name,
        "settings": trial.scenario.settings,
        "measure": trial.measure,
        "margin": str(trial.margin),
        "error_rate": trial.error_rate,
        "seed_count": finding.pairs,
        "games": trial.games,
        "candidate": candidate | {"mean": finding.candidate},
        "baseline": baseline | {"mean": finding.baseline},
        "opponents": opponents,
        "difference": finding.difference,
        "faults": faults.summary(trial.failures),
        "versions": comparison.versions(),
    }
    write_json(folder / FILE, summary)
    faults.write(trial.failures, folder)
    return folder / FILE

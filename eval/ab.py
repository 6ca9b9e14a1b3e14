"""Test a candidate against a baseline on paired seeds, and stop as soon as the answer is sure.

Exit status: 0 better, or no difference larger than the margin; 1 worse; 2 an error; 3 out of seeds.

Examples:
    python -m eval.ab rule:mine_at=50 rule
    python -m eval.ab runs/new runs/old --margin 0.5% --require-better
    python -m eval.ab --env halite ga rule
    python -m eval.ab --env halite:players=4 runs/new ga --opponents rule --measure score
"""

import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tyro.conf import Positional

from eval.cli import command
from eval.cli.resuming import Journaled

FAILED, UNDECIDED = 1, 3


@dataclass(frozen=True)
class ABConfig(Journaled):
    COMMAND = "eval.ab"
    POSITIONAL = ("candidate", "baseline")

    candidate: Positional[str] = ""
    """The agent under test: a built-in, a run directory, a weights file, module:attribute or exec:COMMAND."""
    baseline: Positional[str] = ""
    """The agent that it must beat."""
    env: str = "halite-solo"
    """The scenario, with any settings: halite-solo:turns=200."""
    opponents: tuple[str, ...] = ()
    """Agents for the other seats, one for all or one for each. By default the two play each other."""
    measure: Literal["score", "rank"] | None = None
    """The game's score, or the percentage of other seats outranked. By default rank, if there are any."""
    margin: str | None = None
    """The largest difference that does not matter: 50, or 2% of the baseline. By default 1%, for rank 5."""
    error_rate: float = 0.05
    """The greatest probability of a false verdict."""
    require_better: bool = False
    """Also exit with 1 when there is no difference larger than the margin."""
    seeds: str = "1-20000"
    """The seeds that it may use, in order."""
    out: Path | None = None
    """A new or empty folder for verdict.json and any faults.log; by default a new one under runs/."""
    batch_size: int = 512
    """The most games played at once. It changes speed and memory, never a result."""
    threads: int | None = None
    """Threads that step the games; by default one for each core. It never changes a result."""
    resume: Path | None = None
    """Go on with the unfinished games in this folder, with their own settings."""


def main(config: ABConfig) -> None:
    from rich.progress import SpinnerColumn, TextColumn

    import envs
    from envs.core import seeds
    from eval import trial
    from eval.cli.console import plain_console, progress_bar
    from eval.games import runner
    from eval.sequential import Verdict
    from eval.trial import verdict

    config = config.resumed()
    if not config.candidate or not config.baseline:
        raise envs.InputError("name a candidate and a baseline, as in: python -m eval.ab ga rule")
    scenario = envs.scenario(config.env)
    console = plain_console()
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False)
    with (
        runner.from_flags(config, f"ab-{scenario.name}", console) as (folder, options),
        progress_bar(console, *columns) as bar,
    ):
        task = bar.add_task("Playing", total=None)
        result = trial.run(
            scenario,
            config.candidate,
            config.baseline,
            seeds.parse(config.seeds),
            opponents=config.opponents,
            measure=config.measure,
            margin=config.margin,
            error_rate=config.error_rate,
            progress=lambda finding: bar.update(task, description=verdict.so_far(finding)),
            **options,
        )
        record = verdict.write(result, folder)
    console.print("\n".join(verdict.lines(result)))
    console.print(f"The record is {record}.")
    found = result.finding.verdict
    if found == Verdict.UNDECIDED:
        sys.exit(UNDECIDED)
    if found == Verdict.WORSE or (found == Verdict.SAME and config.require_better):
        sys.exit(FAILED)


if __name__ == "__main__":
    try:
        command.run(ABConfig, ABConfig.COMMAND, __doc__, main)
    except Exception:  # Python's own status would pass for the verdict "worse"
        traceback.print_exc()
        sys.exit(command.BAD_INPUT)

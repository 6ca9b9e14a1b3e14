"""Test whether each agent in a list beats the one before it, in surviving units and in score.

With no flags it reruns the A/B ladder of the Snake Master article: 20 snakes against 20 on its board.
Writes ladder.json and ladder.csv.

Examples:
    python -m eval.ladder
    python -m eval.ladder --seeds 1-200 --jobs 4
    python -m eval.ladder --env snake --agents random online rule ga ppo
"""

from dataclasses import dataclass
from pathlib import Path

from eval import workers
from eval.cli import command
from eval.cli.resuming import Journaled


@dataclass(frozen=True)
class LadderConfig(Journaled):
    COMMAND = "eval.ladder"

    env: str = "snake:snakes=20,turns=3000,width=80,height=60,walls=300,balance=1000"
    """A scenario of two players, with any settings."""
    agents: tuple[str, ...] = (
        "random",
        "none=online:credit=none",
        "constant=online:credit=constant",
        "linear=online:credit=linear",
        "halving=online:credit=halving",
    )
    """The agents, beginning with the one that should be weakest. LABEL=AGENT renames one."""
    seeds: str = "1-50"
    """Seeds and ranges, such as 3,7,10-20. Each pair plays each seed from both seats."""
    out: Path | None = None
    """A new or empty folder for the files; by default a new one under runs/."""
    batch_size: int = 16
    """Games played at once. It changes speed and memory, never a result."""
    threads: int | None = None
    """Threads that step the games; by default one for each core. It never changes a result."""
    jobs: workers.Jobs = None
    ray: workers.RayAddress = None
    resume: Path | None = None
    """Go on with the unfinished games in this folder, with their own settings."""


def main(config: LadderConfig) -> None:
    import envs
    from envs.core import seeds as seed_ranges
    from eval.cli.console import counting_bar, plain_console
    from eval.comparison import ladder
    from eval.games import agent_specs, runner

    config = config.resumed()
    seeds = seed_ranges.parse(config.seeds)
    scenario = agent_specs.with_bot_settings(envs.scenario(config.env), config.agents)
    console = plain_console()
    with (
        runner.from_flags(config, f"ladder-{scenario.name}", console) as (folder, options),
        counting_bar(console) as bar,
    ):
        task = bar.add_task("Playing", total=2 * len(seeds) * (len(config.agents) - 1))
        options["progress"] = lambda ended: bar.advance(task, ended)
        result = ladder.run_ladder(scenario, config.agents, seeds, **options)
        ladder.write(result, folder)
    ladder.show(result, console)
    console.print(f"\nThe record is {folder / ladder.SUMMARY}, beside {ladder.GAMES}.")


if __name__ == "__main__":
    command.run(LadderConfig, LadderConfig.COMMAND, __doc__, main)

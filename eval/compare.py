"""Play agents on the same seeds, and report who is better and how sure that is.

Writes results.csv, summary.json and report.html. LABEL=AGENT renames an agent.
Several runs of one recipe under one label are reported as one group.

Examples:
    python -m eval.compare --agents random rule
    python -m eval.compare --agents runs/my-run rule:return_at=800 --seeds 1-2000 --jobs 4
    python -m eval.compare --agents 'dqn=runs/dqn-*' 'ppo=runs/ppo-*' rule
    python -m eval.compare --env halite:players=4 --agents rule random --opponents rule --seeds 1-50
"""

from dataclasses import dataclass
from pathlib import Path

from eval import workers
from eval.cli import command
from eval.cli.resuming import Journaled


@dataclass(frozen=True)
class CompareConfig(Journaled):
    COMMAND = "eval.compare"

    env: str = "halite-solo"
    """The scenario, with any settings: halite-solo:turns=200."""
    agents: tuple[str, ...] = ("random", "rule")
    """Built-ins, runs, weights files, module:attribute or exec:COMMAND. LABEL=PATTERN groups runs."""
    opponents: tuple[str, ...] = ()
    """In a game of several players: one agent for all other seats, or one for each. By default rule."""
    seeds: str = "1-500"
    """Seeds and ranges, such as 3,7,10-20."""
    out: Path | None = None
    """A new or empty folder for the files; by default a new one under runs/."""
    games: bool = True
    """Write each agent's best, median and worst game as pages that the report links."""
    batch_size: int = 512
    """Games played at once. It changes speed and memory, never a result."""
    threads: int | None = None
    """Threads that step the games; by default one for each core, or for each job. No result changes."""
    jobs: workers.Jobs = None
    ray: workers.RayAddress = None
    resume: Path | None = None
    """Go on with the unfinished games in this folder, with their own settings."""


def main(config: CompareConfig) -> None:
    import envs
    from eval.precompiling.alongside import alongside

    config = config.resumed()
    with alongside(envs.scenario(config.env), [*config.agents, *config.opponents]):
        _compare(config)


def _compare(config: CompareConfig) -> None:
    import envs
    from envs.core import seeds as seed_ranges
    from eval import comparison, report
    from eval.cli.console import counting_bar, plain_console
    from eval.comparison import tables
    from eval.games import agent_specs, runner

    seeds, scenario = seed_ranges.parse(config.seeds), envs.scenario(config.env)
    scenario = agent_specs.with_bot_settings(scenario, [*config.agents, *config.opponents])
    entrants = agent_specs.load(scenario, config.agents)
    opponents = agent_specs.opponents(scenario, config.opponents)
    games = comparison.count_games(entrants, seeds, scenario.seats)

    console = plain_console()
    with (
        runner.from_flags(config, f"compare-{scenario.name}", console) as (folder, options),
        counting_bar(console) as bar,
    ):
        task = bar.add_task("Playing", total=games)
        options["progress"] = lambda ended: bar.advance(task, ended)
        result = comparison.play_entrants(scenario, entrants, seeds, opponents=opponents, **options)
        bar.update(task, description="Writing the report")
        page = report.write(result, folder, games=config.games, loaded=[*entrants, opponents])
    tables.show(result, console)
    console.print(f"\nThe report is {page}, beside {report.RESULTS} and {report.SUMMARY}.")


if __name__ == "__main__":
    command.run(CompareConfig, CompareConfig.COMMAND, __doc__, main)

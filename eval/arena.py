"""Play a league in which everybody gets the same games, seats and kinds of map, and rate its entrants.

Games go to league.sqlite as they end. Then it writes leaderboard.html, standings.json, results.csv, and
times.csv with each entrant's CPU time a turn.

Examples:
    python -m eval.arena --env halite --agents random rule ga ppo --out runs/league
    python -m eval.arena --resume runs/league
    python -m eval.arena --resume runs/league --agents new=runs/my-run --seeds 1-100
    python -m eval.arena --env halite:players=4 --agents rule ga 'exec:./bot' --maps 32x32 huge:size=64
"""

from dataclasses import dataclass
from pathlib import Path

from eval import workers
from eval.cli import command

ENV, AGENTS, SEEDS = "halite-solo", ("random", "rule"), "1-50"


@dataclass(frozen=True)
class ArenaConfig:
    env: str | None = None
    """The scenario, with any settings: halite:players=4. By default halite-solo."""
    agents: tuple[str, ...] = ()
    """The entrants, or with --resume the new ones: any agent, or LABEL=AGENT. By default random and rule."""
    seeds: str | None = None
    """Seeds and ranges. Entrants play each from every seat, on every kind of map. By default 1-50."""
    maps: tuple[str, ...] = ()
    """Kinds of map: the game's by name, or your own as NAME:key=value. By default all of the game's."""
    out: Path | None = None
    """A new or empty folder for the league; by default a new one under runs/."""
    resume: Path | None = None
    """The folder of a league to go on with."""
    withdraw: tuple[str, ...] = ()
    """With --resume: delete these entrants and their games, as when one can no longer play."""
    batch_size: int = 512
    """The most games played at once. It changes speed and memory, never a result."""
    threads: int | None = None
    """Threads that step the games; by default one for each core, or for each job. No result changes."""
    jobs: workers.Jobs = None
    ray: workers.RayAddress = None


def main(config: ArenaConfig) -> None:
    from contextlib import ExitStack

    import envs
    from eval import league, league_file, standings
    from eval.cli import folders
    from eval.cli.console import counting_bar, plain_console
    from eval.games.runner import Runner
    from eval.league import cpu_times
    from eval.standings import leaderboard
    from eval.statistics.text import print_table

    Runner(config.batch_size, config.threads)  # it refuses bad values, before any entrant is withdrawn
    if config.withdraw and config.resume is None:
        raise envs.InputError("--withdraw needs --resume")
    console = plain_console()
    with ExitStack() as stack:
        pool = stack.enter_context(workers.started(config.jobs, config.ray))
        if config.resume is None:
            scenario = envs.scenario(config.env or ENV)
            setup = league.found(scenario, config.agents or AGENTS, config.seeds or SEEDS, config.maps)
            label = f"arena-{scenario.name}"
            folder = stack.enter_context(folders.claim(config.out, label, has_agents=False))
            file = stack.enter_context(league_file.opened(folder, is_new=True))
        else:
            folder = config.resume
            file = stack.enter_context(league_file.opened(folder))
            stack.enter_context(folders.held(folder))
            if config.out and config.out.resolve() != folder.resolve():
                raise envs.InputError("a league goes on in its own folder: leave out --out")
            stored = file.read_setup()
            setup = league.revised(
                stored, config.env, config.maps, config.agents, config.seeds, config.withdraw
            )
            file.withdraw(config.withdraw)
        bar = stack.enter_context(counting_bar(console))
        task = bar.add_task("Playing", total=None)
        try:
            results = league.play(
                file,
                setup,
                config.agents,
                batch_size=config.batch_size,
                threads=config.threads,
                progress=lambda ended, total: bar.update(task, completed=ended, total=total),
                workers=pool,
            )
        except (KeyboardInterrupt, OSError, MemoryError):
            if (folder / league_file.NAME).exists():
                console.print(f"The games so far are kept. Go on with --resume {folder}")
            raise
        bar.update(task, description="Rating")
        table = standings.table(setup, results)
        page = leaderboard.write(setup, results, table, folder)
        cpu_times.write(times := file.cpu_times(), folder)
    leaderboard.show(setup, results, table, console)
    print_table(cpu_times.table(times, [row.name for row in table]), console)
    console.print(f"\nThe leaderboard is {page}.")


if __name__ == "__main__":
    command.run(ArenaConfig, "eval.arena", __doc__, main)

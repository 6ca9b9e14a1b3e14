"""Watch a game in the browser or as a video, and ask its agents why.

It plays a new game, or opens FILE: one of our .cgr replays, or a contest's own. Without --out and --video
it writes game.html and game.cgr into a new folder under runs/.

Examples:
    python -m eval.watch --agents ppo --seed 7
    python -m eval.watch --env halite:players=4 --agents ga ppo --out game.html game.cgr
    python -m eval.watch game.cgr --video game.mp4
    python -m eval.watch game.cgr --rerun 120 --seat 1 --debug
    python -m eval.watch game.cgr --rerun 120 --seat 1 --play-on rule
    python -m eval.watch --agents human
"""

import pdb
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tyro

from envs.core.errors import InputError
from envs.core.settings import between
from eval.cli import command
from eval.cli.terminal import inert

if TYPE_CHECKING:
    from rich.console import Console

    from eval.viewer.games import OfficialGame, OwnGame


@dataclass(frozen=True)
class WatchConfig:
    file: Annotated[Path | None, tyro.conf.Positional, tyro.conf.arg(metavar="FILE")] = None
    """A replay to open, in place of a new game."""
    env: str | None = None
    """The scenario, with any settings. The default is halite-solo. With FILE, it names the file's game."""
    agents: tuple[str, ...] = ()
    """The agents from seat 0 on; rule takes the other seats, and human is you at the keyboard.
    With FILE, they stand in for the replay's agents."""
    seed: int | None = None
    """The seed of a new game. The default is 1."""
    out: tuple[Path, ...] = ()
    """Files to write, by suffix: .html for the page, .cgr for our replay, or the contest's own format."""
    video: Path | None = None
    """A .gif or .mp4 file to write."""
    fog: int | None = None
    """Show the video as this seat sees the game."""
    turn: Annotated[int, between(0, 10**9)] | None = None
    """Open the page at this turn, with observations and explanations for all turns near it."""
    megabytes: Annotated[float, between(0, 400)] = 14.0
    """To keep the page this small, observations and explanations are left out for some turns."""
    rerun: int | None = None
    """Go back to this turn, repeat a decision and print it."""
    seat: int | None = None
    """With --rerun: the seat whose decision is repeated. The default is the first that decides."""
    debug: bool = False
    """With --rerun: stop in pdb just before the decision. NUMBA_DISABLE_JIT=1 lets it step into kernels."""
    play_on: str | None = None
    """With --rerun: this agent takes the seat and plays on from that turn."""
    overwrite: bool = False
    """Replace files that exist."""
    open: bool = True
    """Open the page, where there is a browser."""

    @property
    def files(self) -> list[Path]:
        """The files that --out and --video name."""
        return [*self.out, *([self.video] if self.video else [])]


def main(config: WatchConfig) -> None:
    import envs
    from eval.precompiling.alongside import alongside

    _check_flags(config)
    with (
        nullcontext() if config.file else alongside(envs.scenario(config.env or "halite-solo"), config.agents)
    ):
        _watch(config)


def _watch(config: WatchConfig) -> None:
    from eval.cli.console import plain_console
    from eval.viewer import outputs

    console, files = plain_console(), config.files
    game = _game(config, console)
    if files or config.rerun is None or config.play_on:
        turn = config.rerun if config.turn is None else config.turn
        options = outputs.OutputOptions(turn, config.megabytes, config.fog, config.overwrite)
        with console.status("Playing") as status:
            files = outputs.write(game, files, options, lambda now: status.update(f"Playing turn {now:,}"))
        end = game.replay
        for seat, name in enumerate(end.names):
            console.print(f"Seat {seat}, {inert(name)}: score {end.scores[seat]:,}, rank {end.ranks[seat]}")
        for fault in game.faults():
            console.print(f"Seat {fault.seat} {fault.cause} in turn {fault.turn}.")
            for line in fault.stderr.expandtabs().splitlines():
                console.print(inert(line))
        console.print("Wrote", ", ".join(map(str, files)))
    if config.open:
        outputs.open_pages(files)


def _game(config: WatchConfig, console: "Console") -> "OwnGame | OfficialGame":
    import envs
    from eval.games import agent_specs
    from eval.viewer import games, official_replays, outputs
    from eval.viewer.replay import SUFFIX, Replay
    from eval.viewer.reruns import Rerun

    def print_decision(moment: Rerun) -> None:
        pdb.runcall(moment.decide) if config.debug else moment.decide()
        console.print(*map(inert, str(moment).split("\n")), sep="\n")

    if config.file is None:
        scenario = agent_specs.with_bot_settings(envs.scenario(config.env or "halite-solo"), config.agents)
        outputs.check_formats(scenario, config.out, config.fog)
    elif config.file.suffix.lower() == SUFFIX:
        _refuse(config, "with one of our replays, which has its own", "env")
    else:
        _refuse(config, "with a contest's own replay", "agents", "rerun", "megabytes")
        return games.OfficialGame(*official_replays.read(config.file, config.env))
    return games.own_game(
        Replay.load(config.file) if config.file else scenario,
        config.agents,
        seed=1 if config.seed is None else config.seed,
        turn=config.rerun,
        seat=config.seat,
        successor=config.play_on,
        on_rerun=print_decision,
    )


def _check_flags(config: WatchConfig) -> None:
    from eval.viewer import outputs, video

    if config.file is not None:
        _refuse(config, "with a replay file, which has its own", "seed")
    if config.rerun is None:
        _refuse(config, "without --rerun", "seat", "debug", "play_on")
    if config.play_on is not None:
        _refuse(config, "with --play-on", "debug")
    if config.video is None:
        _refuse(config, "without --video", "fog")
    elif config.video.suffix.lower() not in video.MAX_FRAMES:
        raise InputError(f"--video {config.video}: the name must end in {' or '.join(video.MAX_FRAMES)}")
    if config.files and outputs.PAGE not in [file.suffix.lower() for file in config.files]:
        _refuse(config, f"without a {outputs.PAGE} file among --out", "turn", "megabytes")
    if not config.files:
        _refuse(config, "without --out or --video", "overwrite")
        if config.rerun is not None and config.play_on is None:
            _refuse(config, "with a --rerun that writes no page", "turn", "megabytes")
    outputs.check_free(config.files, config.overwrite)


def _refuse(config: WatchConfig, reason: str, *names: str) -> None:
    """Raise if any of the flags with these names was given."""
    for name in names:
        if getattr(config, name) != getattr(WatchConfig(), name):
            raise InputError(f"--{name.replace('_', '-')} cannot be used {reason}")


if __name__ == "__main__":
    command.run(WatchConfig, "eval.watch", __doc__, main)

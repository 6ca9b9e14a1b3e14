"""The check before any bot's kernels, which index its memory by game."""

from envs.core.errors import InputError


def check_started(shown: int, started: int) -> None:
    if shown > started:
        raise InputError(f"the bot was started for {started} games and is shown {shown}: call start({shown})")

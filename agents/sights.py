"""The check that a bot makes before its kernels run, since they index its memory by game unchecked."""

from envs.core.errors import InputError


def check_started(shown: int, started: int) -> None:
    """Refuse a sight of `shown` games in a bot whose `start` made room for only `started`."""
    if shown > started:
        raise InputError(f"the bot was started for {started} games and is shown {shown}: call start({shown})")

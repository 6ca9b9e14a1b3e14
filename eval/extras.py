"""Libraries that only some users need."""

from importlib.util import find_spec

from envs.core.errors import InputError


def require(module: str, extra: str, purpose: str) -> None:
    """Refuse `purpose` unless `module`, which the project's `extra` installs, is there."""
    if find_spec(module) is None:
        raise InputError(f'{purpose} needs {module}: in the project\'s folder, run pip install ".[{extra}]"')

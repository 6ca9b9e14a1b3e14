"""Which flags a command may be given when it goes on with stored settings."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from envs.core.errors import InputError
from envs.core.settings import field_names
from eval.cli import config_file

T = TypeVar("T", bound="Resumable")


class Resumable:
    """The base of a config that has the fields `out` and `resume`."""

    FREE: ClassVar[tuple[str, ...]] = ("resume", "quiet", "jobs", "ray")
    """Settings that change no result, and may differ each time that the work is resumed."""
    AGENTS: ClassVar[tuple[str, ...]] = ()
    """The settings that name agents."""
    POSITIONAL: ClassVar[tuple[str, ...]] = ()

    def check_unchanged(self: T, saved: T, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.FREE and getattr(self, name) != (value := getattr(saved, name)):
                raise InputError(f"{self._flag(name)} cannot change when a run is resumed: it was {value}")

    def resuming(self: T, saved: T, folder: Path) -> T:
        """Return the saved config with this one's free settings, once no other contradicts it.

        A file alone never makes us import a module or run a command, so such an agent must be named again.
        """
        defaults: Any = type(self)()
        given = vars(self)
        self.check_unchanged(saved, [n for n in field_names(defaults) if given[n] != getattr(defaults, n)])
        for name in self.AGENTS:
            if given.get(name) != (value := getattr(saved, name, None)):
                for agent in config_file.code_named([value]):
                    flag = self._flag(name)
                    raise InputError(f"{folder} uses your own agent {agent}: name it again with {flag}")
        return replace(saved, **{name: given[name] for name in given.keys() & self.FREE})  # type: ignore[type-var]

    def _flag(self, name: str) -> str:
        return name.upper() if name in self.POSITIONAL else f"--{name.replace('_', '-')}"


class Journaled(Resumable):
    """The base of the config of a command that keeps its games in a journal until it has ended."""

    FREE = (*Resumable.FREE, "batch_size", "threads")
    AGENTS = ("agents", "opponents", "candidate", "baseline")
    COMMAND: ClassVar[str]

    def check_flags(self, named: Iterable[str]) -> None:
        """A config cannot tell a flag that was set to its default, so the command line names them."""
        if vars(self)["resume"]:
            from eval.games import journal

            self.check_unchanged(journal.saved_config(self), named)

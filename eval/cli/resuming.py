"""The configs of commands that can be resumed, and which of their settings may change when they are."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec

from envs.core.errors import InputError, naming
from envs.core.settings import build, field_names
from envs.core.settings.decoding import versioned
from eval.cli import config_file

JOURNAL, JOURNAL_FORMAT = "unfinished.journal", 1


class Resumable:
    """The base of a config dataclass that has the fields `out` and `resume`."""

    FREE: ClassVar[tuple[str, ...]] = ("resume", "quiet", "jobs", "ray")
    """Settings that change no result, and may differ each time that the work is resumed."""
    AGENTS: ClassVar[tuple[str, ...]] = ()
    """The settings that name agents."""
    POSITIONAL: ClassVar[tuple[str, ...]] = ()
    """The settings that are positional arguments, which messages name in capitals."""

    def check_unchanged(self, saved: Self, names: Iterable[str]) -> None:
        """Refuse any setting among `names` that differs from the saved one and is not free."""
        for name in names:
            if name not in self.FREE and getattr(self, name) != (value := getattr(saved, name)):
                raise InputError(f"{self._flag(name)} cannot change when a run is resumed: it was {value}")

    def resuming(self, saved: Self, folder: Path) -> Self:
        """Return the config saved in `folder` with this one's free settings, and refuse any other change.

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


class JournalHeader(msgspec.Struct):
    """The first line of a journal. `eval.games.journal` reads and writes the others."""

    format: int = JOURNAL_FORMAT
    command: str = ""
    config: dict[str, Any] = {}

    @classmethod
    def read(cls, path: Path) -> Self:
        with naming(path), path.open("rb") as file:
            return versioned(file.readline(), cls, "a journal", JOURNAL_FORMAT)


class Journaled(Resumable):
    """The base of the config of a command that keeps its settings and games in a journal until it ends."""

    FREE = (*Resumable.FREE, "batch_size", "threads")
    AGENTS = ("agents", "opponents", "candidate", "baseline")
    COMMAND: ClassVar[str]
    """The command's module."""

    def header(self) -> JournalHeader:
        chosen = {name: value for name, value in vars(self).items() if name not in ("out", *self.FREE)}
        return JournalHeader(command=self.COMMAND, config=chosen)

    def resumed(self, named: Iterable[str] = ()) -> Self:
        """With `resume`, return the config that is stored in that folder, and otherwise this one.

        `named` are the settings that the user gave, which must not change even to their default values.
        """
        if not (folder := vars(self)["resume"]):
            return self
        if not (path := folder / JOURNAL).is_file():
            raise InputError(f"{folder} has no {JOURNAL}: its command has ended, or had not begun")
        if (header := JournalHeader.read(path)).command != self.COMMAND:
            raise InputError(f"{path} belongs to {header.command}, not to {self.COMMAND}")
        with naming(path):
            saved = build(type(self), header.config | {"out": folder})
        self.check_unchanged(saved, named)
        return self.resuming(saved, folder)

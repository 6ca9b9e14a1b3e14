"""Turn a config dataclass into a command, with flags, a config file, and one line of error for bad input.

tyro parses the flags, but its errors are not shown as they are. Version 1.0 prints a box of 6 to 12 lines and
exits, offers no nearest value for a misspelt choice, and blames a missing flag before the misspelt one that
was meant for it. Its hook for errors is private. So `_one_line` takes the cause out of the box.
"""

import argparse
import contextlib
import dataclasses
import inspect
import io
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

import tyro

from envs.core.errors import InputError, unknown
from envs.core.settings import build, field_names
from eval.cli import config_file, streams
from eval.cli.resuming import Journaled
from eval.cli.terminal import check_utf8, inert

T = TypeVar("T")

BAD_INPUT, INTERRUPTED = 2, 130

_FILE_HELP = "Read settings from a TOML file, or from a run's config.json. Flags override them."
_TRUST_HELP = (
    "Let that file name exec:, sb3: and module:attribute agents and a Ray cluster, which all run code."
)
_FILE_FLAGS = [
    ("config", Annotated[Path | None, tyro.conf.arg(metavar="FILE", help=_FILE_HELP)], None),
    ("trust", Annotated[tyro.conf.FlagCreatePairsOff[bool], tyro.conf.arg(help=_TRUST_HELP)], False),
]


class CommandLine(Generic[T]):
    """The flags for the fields of a config dataclass, which override the settings in the `--config` file.

    Args:
        kind: The dataclass.
        module: The command's module, such as "eval.compare".
        description: The text at the top of `--help`.
        args: The command's arguments, without the program's name.
    """

    def __init__(self, kind: type[T], module: str, description: str | None, args: Sequence[str]) -> None:
        self.kind, self.module, self.description, self.args = kind, module, description, args
        self.program = f"python -m {module}"
        """How the usage line of `--help` begins."""
        self.path = _config_path(args)
        self.file = config_file.read(self.path, kind, module) if self.path else config_file.Settings({})
        flags = Counter(arg.partition("=")[0].replace("-", "_") for arg in args)
        self.flagged = [name for name in field_names(kind) if flags[f"__{name}"] or flags[f"__no_{name}"]]
        self._repeated = [name for name in self.flagged if flags[f"__{name}"] > 1]

    @property
    def named(self) -> list[str]:
        """The settings that a flag or the file gives, even if it gives them their default values."""
        return [*self.flagged, *self.file.values]

    def parse(self, default: T | None = None, *, may_help: bool = True) -> T:
        """Return the config.

        Args:
            default: The source of settings that are not named. Without it they have the dataclass's defaults.
            may_help: Whether `--help` prints the help and exits, or is ignored.
        """
        args = [arg for arg in self.args if may_help or arg not in ("-h", "--help")]
        with_file = dataclasses.make_dataclass("Flags", _FILE_FLAGS, bases=(self.kind,), frozen=True)
        fields = inspect.signature(self.kind).parameters.values()
        missing = {field.name: tyro.MISSING for field in fields if field.default is field.empty}
        defaults = with_file(**(vars(default) if default else missing) | self.file.values)
        flags = self._read_flags(defaults, args)
        self._check_repeats(flags)
        check_utf8(vars(flags).values())
        if self.path and not flags.trust:
            self._check_harmless(flags)
        return build(self.kind, {name: getattr(flags, name) for name in field_names(self.kind)})

    def _read_flags(self, default: Any, args: Sequence[str]) -> Any:
        message = io.StringIO()
        try:
            with contextlib.redirect_stderr(message):
                return tyro.cli(
                    type(default),
                    prog=self.program,
                    description=self.description,
                    args=args,
                    default=default,
                )
        except SystemExit as stop:
            if not stop.code:
                raise
            self._check_spelling(field_names(default))
            raise _one_line(message.getvalue()) from None

    def _check_spelling(self, names: list[str]) -> None:
        """Refuse the first unknown flag, and offer the nearest one."""
        flags = [f"--{name.replace('_', '-')}" for name in [*names, "help"]]
        for flag in (arg.partition("=")[0] for arg in self.args if re.match("--[A-Za-z]", arg)):
            if (plain := re.sub("^--no-", "--", flag.replace("_", "-"))) not in flags:
                nearest = get_close_matches(plain[2:].lower(), [known[2:] for known in flags], n=1)
                hint = f"did you mean --{nearest[0]}?" if nearest else "see --help"
                raise InputError(f"unknown flag {flag}; {hint}")

    def _check_repeats(self, flags: Any) -> None:
        """A second list would replace the first, where the user meant to add to it."""
        for name in self._repeated:
            if isinstance(getattr(flags, name), tuple):
                raise InputError(f"--{name.replace('_', '-')} is given twice: list all its values after one")

    def _check_harmless(self, flags: Any) -> None:
        """A file alone never makes us run code."""
        for name, value in self.file.values.items():
            if name not in self.flagged and value == getattr(flags, name):
                for code in [value] if name == "ray" and value else config_file.code_named([value]):
                    raise InputError(f"{self.path} names {code!r}, which runs code: add --trust to allow it")


def _config_path(args: Sequence[str]) -> Path | None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config", type=Path, action="append", nargs="?", default=[])
    paths = parser.parse_known_args(args)[0].config
    if len(paths) > 1:
        raise InputError("--config is given twice: it takes one file")
    return paths[0] if paths else None


def _one_line(box: str) -> InputError:
    """Keep the cause from the box that tyro draws, in UTF-8 or in ASCII."""
    body = re.sub(r"\x1b\[[0-9;]*m", "", box).partition("\n")[2].lstrip("- ")
    cause = " ".join(re.split(r"──|-----|Got errors", body)[0].replace("│", " ").split())
    if choice := re.match(r"invalid choice '(.*)' for argument '(\S+)'. Expected one of \((.*?)\)", cause):
        return unknown(choice[2], choice[1], re.findall(r"'(.*?)'", choice[3]))
    return InputError(cause)


@contextlib.contextmanager
def reporting_errors() -> Iterator[None]:
    """Turn bad input, file errors, a lack of memory and Ctrl-C into one line on stderr and an exit status."""
    with streams.guarded():
        try:
            yield
        except (InputError, OSError) as error:
            print("error:", *map(inert, str(error).splitlines()), file=sys.stderr)
            sys.exit(BAD_INPUT)
        except MemoryError as error:
            print(f"error: out of memory. {error}".rstrip(), file=sys.stderr)
            sys.exit(BAD_INPUT)
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            sys.exit(INTERRUPTED)


def run(kind: type[T], module: str, description: str | None, action: Callable[[T], object]) -> None:
    """Parse this process's command line as a `CommandLine` does, and call `action` with the config."""
    with reporting_errors():
        line = CommandLine(kind, module, description, sys.argv[1:])
        if isinstance(config := line.parse(), Journaled):
            config.resumed(line.named)  # only the command line knows which flags were given
        action(config)

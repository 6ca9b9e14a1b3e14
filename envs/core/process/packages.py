"""Tell the user when a file of theirs hides one of our four packages, as an `agents.py` hides `agents`.

Any of the four may be the hidden one, so this file imports none of them. `envs` imports it, and the other
three run it by its path.
"""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

PACKAGES = ("envs", "agents", "eval", "train")
"""Each of these imports the ones before it."""

_ROOT = Path(__file__).resolve().parents[3]


def check_dependencies(package: str) -> None:
    """Stop the import of one of our packages, or its command, if a package that it needs is hidden."""
    # A program may play the agents of its own agents.py with `eval.games`.
    is_library = package == "eval" and not _is_command_starting()
    for name in ["envs"] if is_library else PACKAGES[: PACKAGES.index(package)]:
        _require(name)


def _require(name: str) -> None:
    """If this package is hidden, end a command with one line, or raise `ImportError` in a program."""
    if message := hidden(name):
        if _is_command_starting():
            print(f"error: {message}", file=sys.stderr)
            sys.exit(2)
        raise ImportError(message)


def explain_failures() -> None:
    """If the program ends because it took the user's file for our package, say that in place of a traceback.

    A program that needs no hidden package, such as a user's own train.py, runs without a word.
    """
    messages = {name: message for name in PACKAGES if (message := hidden(name))}
    for name in filter(_runs_in_place_of_a_command, messages):
        _require(name)
    usual_hook = sys.excepthook

    def explain(kind: Any, error: BaseException, traceback: Any) -> None:
        if message := messages.get(_package_blamed(error)):
            print(f"error: {message} ({kind.__name__}: {error})", file=sys.stderr)
        else:
            usual_hook(kind, error, traceback)

    if messages:
        sys.excepthook = explain


def hidden(name: str) -> str | None:
    """Return the line to print if importing `name` gives something other than our package."""
    if name in sys.modules:
        found = getattr(sys.modules[name], "__file__", None)
    else:
        found = getattr(find_spec(name), "origin", None)
    ours = _ROOT / name / "__init__.py"
    if not found or not ours.is_file() or Path(found).resolve() == ours.resolve():
        return None
    path = Path(found).parent if Path(found).stem == "__init__" else found
    return f"{path} hides contestgym's package {name!r}: rename it, or work in another folder"


def _is_command_starting() -> bool:
    """Return whether `python -m` is still looking for its module."""
    return sys.argv[:1] == ["-m"]


def _runs_in_place_of_a_command(name: str) -> bool:
    """Return whether `python -m NAME.COMMAND` has found the user's NAME.py, which can hold no command."""
    is_file = name in sys.modules and not hasattr(sys.modules[name], "__path__")
    return _is_command_starting() and is_file and any(word.startswith(f"{name}.") for word in sys.orig_argv)


def _package_blamed(error: BaseException) -> str:
    """Return the package in which `error` missed a name or a module that ours has, or an empty string."""
    if isinstance(error, AttributeError) and isinstance(error.obj, type(sys)):
        package, member = error.obj.__name__, error.name or ""
    elif isinstance(error, ModuleNotFoundError):
        package, _, member = (error.name or "").partition(".")
    elif isinstance(error, ImportError) and str(error).startswith("cannot import name '"):
        package, member = error.name or "", str(error).split("'")[1]
    else:
        return ""
    folder = _ROOT / package
    if package not in PACKAGES or not (folder / "__init__.py").is_file():
        return ""
    is_module = (folder / member).is_dir() or (folder / f"{member}.py").is_file()
    return package if is_module or f'"{member}"' in (folder / "__init__.py").read_text() else ""

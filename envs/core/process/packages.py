"""Says which file of the user's hides one of our four packages.

Any of them may be the hidden one, so this file imports none, and the others run it by its path.
"""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

PACKAGES = ("envs", "agents", "eval", "train")

_ROOT = Path(__file__).resolve().parents[3]


def require(*names: str) -> None:
    """Stop an import or a command that needs one of these packages, if that is hidden."""
    for message in filter(None, map(hidden, names)):
        if is_command_starting():
            print(f"error: {message}", file=sys.stderr)
            sys.exit(2)
        raise ImportError(message)


def is_command_starting() -> bool:
    """Whether `python -m` is still looking for its module."""
    return sys.argv[:1] == ["-m"]


def explain_failures() -> None:
    """If the program ends because it took the user's file for our package, say that in place of a traceback.

    A program that needs no hidden package, such as a user's own train.py, runs without a word.
    """
    messages = {name: message for name in PACKAGES if (message := hidden(name))}
    if not messages:
        return
    if is_command_starting():  # only a folder can hold a command
        require(*(name for name in messages if _is_asked_for_command(name)))
    usual = sys.excepthook

    def explain(kind: Any, error: BaseException, traceback: Any) -> None:
        if message := messages.get(_package_blamed(error)):
            print(f"error: {message} ({kind.__name__}: {error})", file=sys.stderr)
        else:
            usual(kind, error, traceback)

    sys.excepthook = explain


def hidden(name: str) -> str | None:
    """The line to say if importing `name` gives something else than our package."""
    if name in sys.modules:
        found = getattr(sys.modules[name], "__file__", None)
    else:
        found = getattr(find_spec(name), "origin", None)
    ours = _ROOT / name / "__init__.py"
    if not found or not ours.is_file() or Path(found).resolve() == ours.resolve():
        return None
    place = Path(found).parent if Path(found).stem == "__init__" else found
    return f"{place} hides contestgym's package {name!r}: rename it, or work in another folder"


def _is_asked_for_command(name: str) -> bool:
    """Whether `python -m NAME.COMMAND` has led to a plain file."""
    is_file = name in sys.modules and not hasattr(sys.modules[name], "__path__")
    return is_file and any(word.startswith(f"{name}.") for word in sys.orig_argv)


def _package_blamed(error: BaseException) -> str:
    """The package that lacked a name or a module which ours has."""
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

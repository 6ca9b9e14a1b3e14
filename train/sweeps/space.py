"""The settings that a sweep searches and those that it holds, read from "NAME=..." text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias, get_origin, get_type_hints

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from envs.core.errors import InputError, unknown
from envs.core.settings import check, field_names

Value: TypeAlias = str | int | float
"""A number from a range, or a choice as it was typed."""

_NETWORKS = ("learning_rate=2e-4..1e-2:log", "batch_size=128,256,512,1024")
DEFAULTS = {
    "ppo": (*_NETWORKS, "entropy_weight=1e-3..0.05:log", "gae_lambda=0.7..0.99"),
    "dqn": (*_NETWORKS, "temperature=0.01..0.3:log", "n_steps=1..30:log"),
    "imitate": _NETWORKS,
    "ga": ("population=8..64:log", "tournament=2..8"),
    "svm": ("penalty=0.03..30:log", "gamma=1e-3..0.1:log"),
}
_RESERVED = {"env", "seed", "opponents", "out", "resume", "final_games", "quiet", "jobs", "ray"}
_RANGE = re.compile(r"([-+.\de_]{1,40}?)\s*\.\.\s*([-+.\de_]{1,40})\s*(:\s*log)?", re.IGNORECASE)
_DIGITS = 4


class SearchSpace:
    """The `distributions` of the searched settings, and the text of those that are `held`.

    Args:
        kind: The trainer's config class.
        search: The items of `--search`.
        held: The items of `--set`.
        is_default: Whether `search` is the trainer's default, from which a held setting drops out.
    """

    def __init__(self, kind: type, search: Sequence[str], held: Sequence[str], is_default: bool) -> None:
        self._hints = get_type_hints(kind, include_extras=True)
        self._types = get_type_hints(kind)
        self._names = [name for name in field_names(kind) if name not in _RESERVED]
        self.held = self._by_name("--set", held)
        self.distributions: dict[str, BaseDistribution] = {}
        for name, text in self._by_name("--search", search).items():
            if name not in self.held:
                self.distributions[name] = self._distribution(name, text)
            elif not is_default:
                raise InputError(f"{name} cannot be both searched and set")
        if not self.distributions:
            raise InputError("nothing is left to search: name a setting with --search")

    def settings(self, values: Mapping[str, Value]) -> dict[str, Any]:
        """The trainer's settings for a trial's values."""
        return {name: self._typed(name, value) for name, value in {**self.held, **values}.items()}

    def extremes(self) -> Iterator[dict[str, Value]]:
        """Yield a few sets of values, which between them have every choice and both ends of every range."""
        ends = {name: _ends(distribution) for name, distribution in self.distributions.items()}
        for index in range(max(map(len, ends.values()))):
            yield {name: values[index % len(values)] for name, values in ends.items()}

    def rounded(self, values: Mapping[str, Value]) -> dict[str, Value]:
        """Shorten drawn numbers, so that they can be typed as flags."""
        short = dict(values)
        for name, distribution in self.distributions.items():
            if isinstance(distribution, FloatDistribution):
                value = float(f"{values[name]:.{_DIGITS}g}")
                short[name] = min(max(value, distribution.low), distribution.high)
        return short

    def _by_name(self, flag: str, items: Sequence[str]) -> dict[str, str]:
        texts: dict[str, str] = {}
        for item in items:
            key, equals, text = (part.strip() for part in item.partition("="))
            name = key.lower().replace("-", "_")
            if not equals:
                raise InputError(f"expected NAME=... for {flag}, got {item!r}")
            if name in _RESERVED:
                raise InputError(f"{name} is a flag of the sweep itself: leave it out of {flag}")
            if name not in self._names:
                raise unknown("setting of the trainer", key, self._names)
            if name in texts:
                raise InputError(f"{name} is given twice in {flag}")
            texts[name] = text
        return texts

    def _distribution(self, name: str, text: str) -> BaseDistribution:
        if not (span := _RANGE.fullmatch(text)):
            choices = list(dict.fromkeys(choice.strip() for choice in text.split(",")))
            if len(choices) < 2:
                raise InputError(f"expected LOW..HIGH, LOW..HIGH:log or A,B,C for {name}, got {text!r}")
            return CategoricalDistribution(choices)
        if self._types[name] not in (int, float):
            raise InputError(f"{name} is no single number: give its choices as A,B,C")
        low, high, is_log = self._typed(name, span[1]), self._typed(name, span[2]), bool(span[3])
        if low >= high or (is_log and low <= 0):
            raise InputError(f"the range {name}={text} must rise" + (", from above 0" if is_log else ""))
        return (IntDistribution if self._types[name] is int else FloatDistribution)(low, high, log=is_log)

    def _typed(self, name: str, value: Value) -> Any:
        is_list = get_origin(self._types[name]) is tuple
        return check(name, str(value).replace(",", " ").split() if is_list else value, self._hints[name])


def _ends(distribution: Any) -> Sequence[Any]:
    if isinstance(distribution, CategoricalDistribution):
        return distribution.choices
    return distribution.low, distribution.high

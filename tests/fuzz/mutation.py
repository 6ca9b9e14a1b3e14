"""Mutants of good inputs, and the property that every parser has: a result, or a refusal in one line.

The tests draw the same examples in every run. `FUZZ=30 pytest tests/fuzz` draws 30 times as many new ones.
Kernels check no bounds. `NUMBA_DISABLE_JIT=1` turns a stray index into an error, and tries every view.
"""

import json
import math
import os
import re
from collections import defaultdict
from contextlib import contextmanager
from typing import get_args

import msgspec
from hypothesis import HealthCheck, note, settings
from hypothesis import strategies as st

from envs.core.errors import MAX_MESSAGE, InputError
from envs.core.wire import Fault

_WHOLE = [0, 1, -1, 2, 3, 4, 5, 9, 10, 16, 17, 60, 64, 127, 128, 200, 255, 256, 1000, 10_000, 100_000]
_WHOLE += [2**15, 2**16, 10**6, 10**9, 2**31 - 1, 2**31, -(2**31), 2**32, 2**63 - 1, -(2**63), 2**64 - 1]
_WORDS = ["", " ", "\t", "\r", "\n", "\0", "\x1b", "\u2028", "\ufeff", "\ud800", "é", "٣", "²", "😀"]
_WORDS += [*"\"'\\[]{},:=#.-/~%", "nan", "inf", "null", "true", "1e999", "0x" + "f" * 5000, "9" * 5000]

numbers = st.sampled_from([*_WHOLE, 0.5, -0.0, 1e-300, 1e8, 1e300, math.inf, math.nan])
words = st.sampled_from(_WORDS)
values = numbers | words | st.sampled_from([None, True, False, [], {}, [[]], [0], {"x": {}}])

outcomes = []
"""Whether each input of the present test was accepted."""

_CHANGES = st.sampled_from([0, *[1, 1, 1, 2, 2, 3] * 3])  # Hypothesis begins with the unchanged sample
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[A-Za-z_]+|.", re.DOTALL)


def fuzzed(examples):
    """Hypothesis's settings for a test that CI gives so many examples."""
    factor = float(os.environ.get("FUZZ", 0))
    return settings(
        max_examples=math.ceil(examples * (factor or 1)),
        derandomize=not factor,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@contextmanager
def may_refuse():
    try:
        yield
    except (InputError, Fault) as refusal:
        assert len(str(refusal).splitlines()) == 1 and len(str(refusal)) <= MAX_MESSAGE
        outcomes.append(False)
    else:
        outcomes.append(True)


def encoded(text):
    """A lone surrogate becomes bytes that are not UTF-8."""
    return text.encode(errors="surrogatepass")


def mostly(usual, *others):
    """Seven draws in eight are from the first strategy."""
    return st.sampled_from([usual] * 7 + [st.one_of(others)]).flatmap(lambda chosen: chosen)


def near_bounds(hint):
    """Values that a setting's type names, such as its bounds, and now and then any other."""
    named, waiting = [], [hint]
    for part in waiting:
        waiting += get_args(part)
        if isinstance(part, msgspec.Meta) and part.ge is not None:
            named += [part.ge, part.ge + 1, part.le - 1, part.le]
        named += [True, False] if part is bool else [part] if isinstance(part, str | int) else []
    return mostly(st.sampled_from(named or [1]), values)


def texts(sample, donors=""):
    """The sample with a few lines or tokens changed. Lines of `donors` may be put in."""
    lines, spare = sample.splitlines(keepends=True) or [""], (sample + donors).splitlines(keepends=True)
    places, new_lines = (
        _by_shape(range(len(lines)), lambda at: _form(lines[at])),
        _by_shape(spare or [""], _form),
    )
    new_tokens = st.sampled_from(sorted(set(_TOKEN.findall(sample)) | {" "}))

    @st.composite
    def mutants(draw):
        changed = list(lines)
        for _ in range(draw(_CHANGES)):
            at, how = draw(places), draw(st.integers(0, 9))
            tokens = _TOKEN.findall(changed[at]) or [""]
            counts = [index for index, token in enumerate(tokens) if token[:1].isascii() and token.isdigit()]
            if how < 4 and counts:
                index = draw(st.sampled_from(counts))
                tokens[index] = str(draw(_near(int(tokens[index][:20]))))
            elif how < 7:
                tokens[draw(st.integers(0, len(tokens) - 1))] = draw(new_tokens | words | numbers.map(str))
            elif how == 7:
                tokens *= draw(st.sampled_from([0, 0, 2, 20, 300]))
            else:
                tokens.insert(0, draw(new_lines))
            note(f"line {at + 1}: {changed[at][:200]!r} -> {''.join(tokens)[:200]!r}")
            changed[at] = "".join(tokens)
        return "".join(changed)

    return mutants()


def trees(sample):
    """Nested lists and dicts with a few parts changed. Every field is as likely, however often it occurs."""
    paths = [()]
    for path in paths:
        node = _part(sample, path)
        keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
        paths += [(*path, key) for key in keys]

    def shape(path):
        is_short = len(parent := _part(sample, path[:-1])) < 8 and isinstance(parent, list)
        return (*(_form(str(key)) for key in path), path[-1] if is_short else None)

    places = _by_shape(paths[1:], shape)

    @st.composite
    def mutants(draw):
        tree, chosen = sample, dict.fromkeys(draw(places) for _ in range(draw(_CHANGES)))
        for path in sorted(chosen, key=len, reverse=True):
            new = draw(_like(_part(sample, path)))
            note(f"{path} -> {new!r:.200}")
            tree = _replaced(tree, path, new)
        return tree

    return mutants()


@st.composite
def damaged(draw, content):
    """The bytes with some overwritten, left out or put in."""
    at = draw(st.integers(0, len(content)))
    return (
        content[:at] + draw(st.binary(max_size=4)) + content[at + draw(st.sampled_from([0, 1, 4, 10**9])) :]
    )


def as_json(tree):
    return encoded(json.dumps(tree, ensure_ascii=False, separators=(",", ":")))


def _like(old):
    if isinstance(old, bool):
        return st.just(not old) | values
    if isinstance(old, int | float):
        return mostly(_near(old), values)
    if isinstance(old, str):
        return mostly(texts(old), values)
    if isinstance(old, bytes):
        return mostly(damaged(old), values)
    if isinstance(old, list):
        cut = [[], old[1:], old[:-1], old[::-1], old + old[-1:], old * 2, old[:1] * 300]
        return mostly(st.sampled_from(cut), values)
    if isinstance(old, dict) and old:
        renamed = st.tuples(st.sampled_from(list(old)), (numbers | words).map(str))
        return (
            renamed.map(lambda pair: {pair[1] if key == pair[0] else key: old[key] for key in old}) | values
        )
    return values


def _near(number):
    return st.sampled_from([number + 1, number - 1, number + 4, number * 2, number // 2, 0, 1]) | numbers


def _form(text):
    return re.sub(r"[\d.-]+", "0", text)


def _by_shape(items, shape):
    groups = defaultdict(list)
    for item in items:
        groups[shape(item)].append(item)
    return st.sampled_from(list(map(st.sampled_from, groups.values()))).flatmap(lambda group: group)


def _part(tree, path):
    for key in path:
        tree = tree[key]
    return tree


def _replaced(tree, path, new):
    if not path:
        return new
    copy = tree.copy()
    copy[path[0]] = _replaced(tree[path[0]], path[1:], new)
    return copy

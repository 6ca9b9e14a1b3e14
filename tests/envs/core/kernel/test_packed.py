import ast
import copy
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import envs.core
from envs.core.kernel import Compiled, record
from envs.core.kernel.packed import PackedArguments


class Pair(NamedTuple):
    records: np.ndarray
    grid: np.ndarray


@Compiled
def write(packed, value):
    pair, factor, every_other = packed.pair, packed.factor, packed.every_other

    def scaled():  # an inner function makes Numba look for dead code
        return value * factor

    pair.grid[1, 2] = scaled()
    pair.records[1].mass = every_other[2]
    return pair.grid.shape[1] + len(every_other)


def new_packed(rows):
    pair = Pair(np.zeros(2, record(flag=np.bool_, mass=np.float32)), np.zeros((rows, rows + 1), np.int16))
    return PackedArguments(
        nothing=np.zeros((0, 3)), pair=pair, factor=-3, every_other=np.arange(4 * rows)[::2]
    )


def test_a_kernel_reads_and_writes_the_arrays_themselves_at_any_size():
    bound = write.bind(new_packed(2), 0)
    for rows in 2, 5:
        packed = new_packed(rows)
        assert bound(packed, 7) == rows + 1 + 2 * rows
        assert packed.pair.grid[1, 2] == packed.pair.grid.sum() == -21
        assert packed.pair.records.tolist() == [(False, 0), (False, 4)]


def test_an_address_is_never_copied():
    with pytest.raises(TypeError, match="address"):
        copy.deepcopy(new_packed(2))


@pytest.mark.parametrize("half", [0.5, np.float32(0.5)])
def test_a_fraction_is_refused_and_not_rounded(half):
    with pytest.raises(envs.InputError, match="must hold arrays"):
        PackedArguments(pair=Pair(np.zeros(2), half))


def test_no_kernel_takes_more_than_three_parts_at_once():
    sizes = [
        len(node.value.elts)
        for path in Path(envs.core.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Assign)
        and isinstance(node.value, ast.Tuple)
        and "packed." in ast.unparse(node)
    ]
    assert max(sizes) == 3

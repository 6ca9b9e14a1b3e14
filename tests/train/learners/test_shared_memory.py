import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

from train.learners.group import Group, ProcessLost
from train.learners.optimiser import orthogonalised
from train.learners.shared_memory import SLOT_BYTES, SharedMemory


@pytest.fixture
def pipes():
    """For each of three processes, its pairs of pipes."""
    up, down = [os.pipe(), os.pipe()], [os.pipe(), os.pipe()]
    yield [[(up[at][0], down[at][1]) for at in (0, 1)], *([(down[at][0], up[at][1])] for at in (0, 1))]
    for end in sum(up + down, ()):
        os.close(end)


@pytest.fixture
def groups(tmp_path, pipes):
    """Threads stand in for the processes."""
    SharedMemory.create(path := tmp_path / "memory", 3)
    return [Group(3, index, SharedMemory(path, index, own)) for index, own in enumerate(pipes)]


def in_each(groups, work):
    with ThreadPoolExecutor(len(groups)) as threads:
        return list(threads.map(work, groups))


@pytest.mark.parametrize("length", [1, SLOT_BYTES // 2 + 1])
def test_every_process_gets_the_mean_however_long_the_tensor_is(groups, length):
    def work(group):
        tensors = [torch.arange(length) * 3.0 * (group.index + turn) for turn in range(4)]
        for tensor in tensors:
            group.average([tensor])
        return torch.stack(tensors), group.gathered([group.index]).tolist()

    for means, table in in_each(groups, work):
        assert torch.equal(means, torch.outer(torch.arange(1, 5) * 3.0, torch.arange(length)))
        assert table == [[0], [1], [2]]


def test_each_matrix_is_orthogonalised_once_and_every_process_gets_all(groups):
    generator, seen = torch.Generator().manual_seed(0), []
    matrices = [torch.randn(shape, generator=generator) for shape in [(4, 4), (9, 4), (4, 5), (2, 2)]]

    def work(group):
        return group.mapped(lambda matrix: seen.append(group.index) or orthogonalised(matrix), matrices)

    for results in in_each(groups, work):
        assert all(map(torch.equal, results, map(orthogonalised, matrices)))
    assert sorted(seen) == [0, 1, 2, 2]


def test_nobody_waits_for_a_process_that_has_ended(groups, pipes):
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), pipes[1][0][1])  # it closes the pipe, and keeps its number in use
    with pytest.raises(ProcessLost):
        groups[0].gathered([1])

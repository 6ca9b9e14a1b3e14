from unittest import mock

import pytest
import torch

from agents.networks import Network
from envs.core.batch import Batch
from tests.train import runs
from tests.train.learners.mock_gpu import GPU, mock_gpu
from tests.train.runs import train, weights

pytestmark = pytest.mark.filterwarnings("ignore:PyTorch was compiled without cuDNN")

SHORT = {"steps": 256, "validations": 1, "validation_games": 2}
FLEETS = {"env": runs.FLEETS, "games": 4}


def test_the_mock_refuses_what_cuda_refuses():
    with mock_gpu():
        there = torch.ones(2).to(GPU)
        assert (there + there).cpu().numpy().tolist() == [2, 2]
        for misuse in lambda: there + torch.ones(2), there[:1].numpy:
            with pytest.raises(AssertionError):
                misuse()


@pytest.mark.parametrize(
    ("trainer", "settings"),
    [
        ("dqn", {}),
        ("imitate", {}),
        ("ppo", {"view": "grid"}),
        ("ppo", {"symmetry": "augment"}),
        ("ppo", FLEETS | {"network": "gru", "opponents": ("self",), "overlap": True}),
        ("ppo", FLEETS | {"critic": "central"}),
    ],
)
def test_learners_opponents_and_validation_compute_on_the_gpu_alone(trainer, settings, tmp_path):
    with mock_gpu() as gpu:
        there = train(trainer, tmp_path / "gpu", device="cuda", **SHORT | settings)
    assert {on_gpu for name, on_gpu in gpu.events if name == "linear"} == {True}
    assert weights(there) == weights(train(trainer, tmp_path / "cpu", device="cpu", **SHORT | settings))


def test_more_epochs_send_no_more_observations_to_the_gpu(tmp_path):
    def uploaded(epochs):
        with mock_gpu() as gpu:
            train("ppo", tmp_path / str(epochs), device="cuda", epochs=epochs, **SHORT)
        return sum(len(sent) for name, sent in gpu.events if name == "upload" and sent.dtype == torch.uint8)

    assert uploaded(3) == uploaded(1) > SHORT["steps"]


def test_with_overlap_one_half_is_stepped_before_the_other_is_waited_for(tmp_path):
    step = Batch.step
    with mock_gpu() as gpu:

        def noted(*args):
            gpu.events.append(("step", None))
            return step(*args)

        with mock.patch.object(Batch, "step", noted):
            train("ppo", tmp_path, device="cuda", overlap=True, **SHORT)
    names = [name for name, _ in gpu.events if name != "upload"]
    first = names.index("linear")
    assert names[first : first + 8] == ["linear"] * 4 + ["wait", "step"] * 2


def test_a_run_goes_on_from_one_device_on_the_other(tmp_path):
    with mock_gpu(), runs.stopped(0.5):
        train("ppo", tmp_path / "moved", device="cuda", overlap=True, **SHORT)
    moved = runs.resume("ppo", tmp_path / "moved", device="cpu")
    assert weights(moved) == weights(train("ppo", tmp_path / "whole", overlap=True, **SHORT))


@pytest.mark.parametrize("method", ["to", "forward"])
def test_a_full_gpu_is_one_line(method, tmp_path, capsys):
    with mock.patch.object(Network, method, side_effect=torch.OutOfMemoryError("CUDA out of memory.\nSee")):
        assert runs.command("ppo", "--env", runs.SOLO, "--games", 4, "--out", tmp_path, "--quiet") == 2
    (line,) = [line for line in capsys.readouterr().err.splitlines() if not line.startswith("Compiling")]
    assert line.startswith("error: out of memory. The GPU is full: lower --batch-size")

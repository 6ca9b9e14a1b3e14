import numpy as np
import pytest

from tests.train.runs import curve, train, weights
from train.learners.collector import Collector

pytestmark = pytest.mark.usefixtures("toys")


@pytest.mark.parametrize("trainer", ["dqn", "ppo"])
def test_garbage_in_empty_slots_changes_no_loss_or_weight(trainer, tmp_path, monkeypatch):
    clean, step, spoilt = train(trainer, tmp_path / "clean", env="toy"), Collector.step_each, []

    def spoil(collector, *args):
        """The slots of units that died or are yet to be born, and the rows that hold no experience yet."""
        result, grubs, ring = step(collector, *args), collector.match.state.grubs.view(), collector.buffer
        grubs.flags.writeable = True
        empty = ~grubs["alive"]
        for field in "id", "place", "energy", "ate", "order":
            grubs[field][empty] = 99
        ring.observations[ring.count :], ring.masks[ring.count :] = 255, True
        ring.links[ring.count :] = (0, np.nan, 4)
        spoilt.append((empty.sum(), max(ring.capacity - ring.count, 0)))
        return result

    monkeypatch.setattr(Collector, "step_each", spoil)
    dirty = train(trainer, tmp_path / "dirty", env="toy")
    assert np.sum(spoilt, axis=0).all()
    assert curve(dirty, "train/loss") == curve(clean, "train/loss") and weights(dirty) == weights(clean)

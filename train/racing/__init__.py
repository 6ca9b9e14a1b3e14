"""The parts of `train.race`."""

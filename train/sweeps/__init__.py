"""The parts of `train.sweep`."""

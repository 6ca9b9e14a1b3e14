"""Experiments of many runs: the paper's and the suite's benchmark."""

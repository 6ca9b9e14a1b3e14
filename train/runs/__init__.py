"""A run: its folder, its checkpoints and logs, and the loop that drives a learner."""

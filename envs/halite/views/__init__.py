"""The views of Halite, each an `envs.core.game.View`."""

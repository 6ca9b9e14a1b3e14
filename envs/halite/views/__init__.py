"""The observations of Halite. Each view is a module that implements `envs.core.game.View`.

Those whose names begin with `solo` belong to `halite-solo`, and the others to `halite`. Begin with
`solo_planes`, the simplest. `tactics` extends `compact`. `overview` shows a whole game to a centralised
critic.
"""

"""The observations of Halite. Each view is a module that implements `envs.core.game.View`.

`compact` and `planes` belong to `halite`, and `solo_compact` and `solo_planes` to `halite-solo`. Begin with
`solo_planes`, the simplest. `overview` shows a whole game to a centralised critic.
"""

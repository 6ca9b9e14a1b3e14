"""Multi-agent libraries play whole games, unmodified. `.ci/libraries` installs them and runs these tests."""

import pytest

# The world of Agario is so small, and its food so rich, that a player is eaten before the end.
GAMES = {
    "halite": {"turns": 40, "max_units": 4},
    "halite-solo": {"turns": 40},
    "ants": {"turns": 40, "max_units": 3},
    "vindinium": {"turns": 80},
    "snake": {"turns": 40, "max_units": 3},
    "agario": {
        "turns": 60,
        "size": 200,
        "food_mass": 20,
        "virus_radius": 10,
        "speed_factor": 100,
        "inertia_factor": 20,
    },
}
MATCHES = [(name, GAMES[name] | {"opponents": "random"}) for name in ("halite", "vindinium", "agario")]


@pytest.fixture(
    params=[*GAMES.items(), *MATCHES], ids=lambda game: game[0] + "-opponents" * ("opponents" in game[1])
)
def game(request):
    """The arguments of `envs.parallel_env` and `envs.aec_env`."""
    name, settings = request.param
    return {"name": name} | settings

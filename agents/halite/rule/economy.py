"""When the scripted fleet buys ships and dropoffs."""

from envs.core.kernel import Record, kernel
from envs.halite.state import NOBODY, State


@kernel
def wants_dropoff(sight: State, game: int, player: int, fleet: Record, params: Record) -> bool:
    """Whether the best site is rich enough, the fleet large enough, and the game young enough."""
    return (
        fleet.builder != NOBODY
        and fleet.best_site >= params.site_above
        and sight.players[game, player].ships >= params.site_ships * fleet.structures
        and sight.rules[game].turn_limit - sight.games[game].turn >= params.site_until
    )


@kernel
def wants_ship(sight: State, game: int, player: int, params: Record) -> bool:
    """Whether enough halite and time are left for one more ship to pay for itself."""
    status = sight.games[game]
    turns_left = sight.rules[game].turn_limit - status.turn
    in_reach = status.halite * min(1.0, turns_left / max(params.spawn_turns, 1.0))
    # The fewer the rivals, the more of a new ship's haul is taken from its own fleet.
    needed = params.spawn_above * (0.5 + 1 / sight.players.shape[1]) * (status.ships + 1)
    return turns_left >= params.spawn_until and in_reach >= needed

"""When the fleet spends: ships and dropoffs."""

from envs.core.kernel import Record, kernel
from envs.halite.state import NOBODY, State


@kernel
def wants_dropoff(sight: State, game: int, player: int, fleet: Record, bot: Record) -> bool:
    return (
        fleet.builder != NOBODY
        and fleet.best_site >= bot.site_above
        and sight.players[game, player].ships >= bot.site_ships * fleet.structures
        and sight.rules[game].turn_limit - sight.games[game].turn >= bot.site_until
    )


@kernel
def wants_ship(sight: State, game: int, player: int, bot: Record) -> bool:
    status = sight.games[game]
    turns_left = sight.rules[game].turn_limit - status.turn
    in_reach = status.halite * min(1.0, turns_left / max(bot.spawn_turns, 1.0))
    # The fewer the rivals, the more of a new ship's haul is taken from its own fleet.
    needed = bot.spawn_above * (0.5 + 1 / sight.players.shape[1]) * (status.ships + 1)
    return turns_left >= bot.spawn_until and in_reach >= needed

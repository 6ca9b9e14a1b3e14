"""A turn of Agario. Every operation is in the original engine's order, so results match to the last bit."""

from envs.agario.config import THROW_SPEED, VIRUS_MASS
from envs.agario.rules import eating, ending, fog, maps, motion, pieces
from envs.agario.rules.bodies import append_virus, set_mass, settle
from envs.agario.state import EJECT, MOVE, SPLIT, State
from envs.core.kernel import kernel
from envs.core.kernel.scalars import clamp

_SHRINK_PERIOD, _SHRINK_ABOVE, _SHRINK_SHARE = 50, 100, 0.01


@kernel
def play_turn(state: State, game: int) -> None:
    """Play the ticks of one turn under the players' present commands, and then update what they see."""
    for index in range(state.players.shape[1]):
        player = state.players[game, index]
        player.last_score, player.losses = player.score, 0
    for _ in range(state.rules[game].turn_ticks):
        play_tick(state, game)
        maps.spawn(state, game)
        ending.check_end(state, game)
        if state.games[game].over:
            break
    fog.update_sights(state, game)


@kernel
def give_command(state: State, game: int, player: int, x: float, y: float, command: int) -> None:
    """Set a player's command.

    The target holds until the next one, but a split or an ejection happens once.
    """
    rules, commanded = state.rules[game], state.players[game, player]
    commanded.x, commanded.y = clamp(x, 0.0, rules.width), clamp(y, 0.0, rules.height)
    commanded.command = command


@kernel
def play_tick(state: State, game: int) -> None:
    """Play the part of a tick that needs no random draws. Bots call this to simulate the game."""
    motion.steer(state, game)
    state.games[game].tick += 1
    motion.drift(state, game)
    motion.push_apart(state, game)
    motion.move(state, game)
    _eject_and_split(state, game)
    _shrink(state, game)
    eating.eat(state, game)
    pieces.merge(state, game)
    pieces.burst(state, game)
    for index in range(state.games[game].fragments):
        settle(state.rules[game], state.fragments[game, index])
    _divide_viruses(state, game)


@kernel
def _eject_and_split(state: State, game: int) -> None:
    """Each player changes only its own fragments here, so one pass equals the original's two."""
    for index in range(state.players.shape[1]):
        player = state.players[game, index]
        if player.command == EJECT:
            pieces.eject(state, game, index)
            player.command = MOVE
        elif player.command == SPLIT:
            pieces.split(state, game, index)
            player.command = MOVE


@kernel
def _shrink(state: State, game: int) -> None:
    progress = state.games[game]
    for index in range(progress.fragments if progress.tick % _SHRINK_PERIOD == 0 else 0):
        fragment = state.fragments[game, index]
        if fragment.mass > _SHRINK_ABOVE:
            loss = (fragment.mass - _SHRINK_ABOVE) * _SHRINK_SHARE
            set_mass(state.rules[game], fragment, fragment.mass - loss)


@kernel
def _divide_viruses(state: State, game: int) -> None:
    for index in range(state.games[game].viruses if state.games[game].virus_checks else 0):
        virus = state.viruses[game, index]
        if virus.mass > state.rules[game].virus_split_mass:
            virus.mass = VIRUS_MASS
            append_virus(state, game, virus.x, virus.y, THROW_SPEED, virus.feed_angle)

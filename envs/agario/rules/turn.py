"""A tick of Agario, with every operation in the original engine's order, so that results match to the bit."""

from envs.agario.rules import eating, motion, pieces
from envs.agario.rules.bodies import append_virus, limit, settle, weigh
from envs.agario.state import EJECT, MOVE, SPLIT, THROW_SPEED, VIRUS_MASS, State
from envs.core.kernel import kernel
from envs.core.ranks import rank_among

_SHRINK_PERIOD, _SHRINK_ABOVE, _SHRINK_SHARE = 50, 100, 0.01


@kernel
def give_command(state: State, game: int, player: int, x: float, y: float, command: int) -> None:
    """The target holds until the next command. A split or an ejection happens once."""
    rules, commanded = state.rules[game], state.players[game, player]
    commanded.x, commanded.y = limit(x, 0.0, rules.width), limit(y, 0.0, rules.height)
    commanded.command = command


@kernel
def play_tick(state: State, game: int) -> None:
    """All of a tick that is free of chance. `envs.agario.rules.maps.spawn` and `check_end` complete it."""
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
    """Players touch only their own fragments here, so one pass does for the original's two."""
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
            weigh(state.rules[game], fragment, fragment.mass - loss)


@kernel
def _divide_viruses(state: State, game: int) -> None:
    for index in range(state.games[game].viruses if state.games[game].unrest else 0):
        virus = state.viruses[game, index]
        if virus.mass > state.rules[game].virus_split_mass:
            virus.mass = VIRUS_MASS
            append_virus(state, game, virus.x, virus.y, THROW_SPEED, virus.feed_angle)


@kernel
def rank(state: State, game: int, player: int) -> int:
    return rank_among(state.players[game]["score"], player)


@kernel
def check_end(state: State, game: int) -> None:
    """A lone survivor plays on until it leads. A player without opponents plays to the tick limit."""
    progress, seats = state.games[game], state.players.shape[1]
    survivor = state.players[game, state.fragments[game, 0].owner]
    beaten = 0
    for other in range(seats if survivor.fragments == progress.fragments else 0):
        beaten += state.players[game, other].score < survivor.score
    progress.over = progress.tick >= state.rules[game].ticks or 0 < beaten == seats - 1

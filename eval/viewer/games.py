"""The two kinds of game that can be shown: our own, whose agents can be asked, and a contest engine's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from envs.core.game import State
from envs.core.recording import Recording
from envs.core.scenario import Scenario
from envs.core.wire import Failure
from eval.games import faults
from eval.viewer import reruns
from eval.viewer.page import Progress, of_game, of_recording
from eval.viewer.playback import Playback, record
from eval.viewer.players import HUMAN, Occupant, PlayerSpec, load_player
from eval.viewer.replay import Replay


class OwnGame:
    """A game of ours that has not been stepped yet. Making its page plays it.

    Args:
        playback: The game at its first step, made with `observe=True`.
    """

    def __init__(self, playback: Playback) -> None:
        self.scenario, self._playback = playback.scenario, playback
        self.is_new = playback.script is None
        """Whether its agents choose the actions. Otherwise it repeats a replay."""

    @property
    def replay(self) -> Replay:
        """The whole game. A new game is played to its end for this."""
        return self._playback.script or self._playback.finish()

    def page(self, turn: int | None, megabytes: float, progress: Progress) -> str:
        return of_game(self._playback, turn=turn, megabytes=megabytes, progress=progress)

    def states(self) -> tuple[Iterator[State], int]:
        """Return the state at the start and after every step, and the number of steps."""
        replay = self.replay
        return Playback.of(replay).states(), replay.steps

    def faults(self) -> list[Failure]:
        """Return the crashes, time-outs and bad answers of its contest bots."""
        return faults.take(each.player.agent for each in self._playback.controllers if each.player.agent)


@dataclass(frozen=True)
class OfficialGame:
    """A game that a contest's own engine recorded. Its methods are those of `OwnGame`."""

    scenario: Scenario
    replay: Recording
    is_new = False

    def page(self, turn: int | None, megabytes: float, progress: Progress) -> str:
        return of_recording(self.scenario, self.replay, turn=turn)

    def states(self) -> tuple[Iterator[State], int]:
        return self.replay.states(), sum(1 for _ in self.replay.states()) - 1

    def faults(self) -> list[Failure]:
        return []


def own_game(
    source: Replay | Scenario,
    agents: Sequence[PlayerSpec] = (),
    *,
    seed: int = 1,
    turn: int | None = None,
    seat: int | None = None,
    successor: str | None = None,
    on_rerun: Callable[[reruns.Rerun], object] = reruns.Rerun.decide,
) -> OwnGame:
    """Set up the game that `eval.watch` shows.

    Args:
        source: A replay, or the scenario of a new game.
        agents: The agents from seat 0 on. In a new game, `human` is the person at the keyboard.
        seed: The seed of a new game.
        turn: A turn to go back to, once the game has been played.
        seat: Whose decision to go back to. By default it is the first seat that decides in `turn`.
        successor: The name of an agent that takes this seat and plays on from `turn`.
        on_rerun: Without a successor, this is given the game as it stood before the decision.
    """
    if isinstance(source, Replay):
        replay = source
    elif HUMAN in agents:
        from eval.viewer import human  # it loads pygame

        replay = human.record(source, agents, seed)
        agents = [Occupant(HUMAN) if agent == HUMAN else agent for agent in agents]
    elif turn is None:
        return OwnGame(Playback.start(source, agents, seed, observe=True))
    else:
        replay = record(source, agents, seed)

    players = replay.load_players(agents)
    if turn is not None and successor is not None:
        seat = reruns.first_to_decide(replay, turn, seat)
        newcomer = load_player(replay.scenario, successor)
        replay = reruns.play_on(replay, turn, newcomer, seat, players)
        players[seat] = newcomer
        players = replay.load_players(players)
    elif turn is not None:
        on_rerun(reruns.before_decision(replay, turn, seat, players))
    return OwnGame(Playback.of(replay, players, observe=True))

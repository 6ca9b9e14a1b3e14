"""A short clip of a trained agent, for TensorBoard's Images tab."""

from collections.abc import Sequence

from tensorboard.compat.proto.summary_pb2 import Summary

from envs.core.scenario import Scenario
from envs.core.seeds import FIRST_VALIDATION_SEED
from eval.viewer import video
from eval.viewer.playback import Playback

TAG = "clip"
FRAMES, PIXELS = 60, 384
MAX_STEPS = 600
"""The clip of a longer game shows only its beginning."""


def summary(scenario: Scenario, agent: str, opponents: Sequence[str]) -> Summary:
    """The agent's game on the first validation seed, as a GIF."""
    others = [*opponents] * ((scenario.seats - 1) // max(len(opponents), 1))
    playback = Playback.start(scenario, [f"this run={agent}", *others], FIRST_VALIDATION_SEED)
    while not playback.is_over and playback.steps < MAX_STEPS:
        playback.play(playback.decide())
    replay = playback.replay()
    states = Playback.of(replay).states()
    frames = list(video.frames(scenario.game, states, replay.names, replay.steps, FRAMES, pixels=PIXELS))
    height, width, channels = frames[0].shape
    image = Summary.Image(
        height=height, width=width, colorspace=channels, encoded_image_string=video.gif(frames)
    )
    return Summary(value=[Summary.Value(tag=TAG, image=image)])

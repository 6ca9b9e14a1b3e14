"""A feature extractor for SB3's `CnnPolicy`, whose own needs images of at least 36x36."""

from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from agents.networks.bodies import convolutions
from envs.api.spaces import ChannelsFirst


class PlanesExtractor(BaseFeaturesExtractor):
    """The convolutions of `--network cnn` and one dense layer. Pass it as `features_extractor_class`.

    Args:
        observation_space: A space of planes, of shape `(planes, height, width)`.
        features_dim: The number of features that it gives for each observation.
    """

    def __init__(self, observation_space: spaces.Box, features_dim: int = 128) -> None:
        super().__init__(observation_space, features_dim)
        shape = observation_space.shape
        # Wrappers such as `VecFrameStack` make a space of their own. If it has more planes than a plane
        # has rows, SB3 mistakes the columns for the channels and moves them to the front.
        self._transposed = (
            len(shape) == 3 and not isinstance(shape, ChannelsFirst) and shape[0] == shape[2] < shape[1]
        )
        planes, features = convolutions("cnn", (*shape[1:], shape[0]) if self._transposed else shape)
        self.layers = nn.Sequential(planes, nn.Linear(features, features_dim), nn.ReLU())

    def forward(self, observations: Tensor) -> Tensor:
        return self.layers(observations.movedim(1, 3) if self._transposed else observations)

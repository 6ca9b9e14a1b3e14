"""A feature extractor for SB3's `CnnPolicy`, whose own needs images of at least 36x36."""

from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from agents.networks import convolutions


class PlanesExtractor(BaseFeaturesExtractor):
    def __init__(self, observation_space: spaces.Box, features_dim: int = 128) -> None:
        super().__init__(observation_space, features_dim)
        planes, features = convolutions("cnn", observation_space.shape)
        self.layers = nn.Sequential(planes, nn.Linear(features, features_dim), nn.ReLU())

    def forward(self, observations: Tensor) -> Tensor:
        return self.layers(observations)

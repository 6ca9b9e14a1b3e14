"""A network of your own: CONTESTGYM_PLUGINS=custom_network python -m train.dqn --network gated"""

import math

from torch import nn

from agents.networks import register_body

FEATURES = 64


def gated(shape):
    """Return the layers that read a batch of scaled observations, and the number of their outputs."""
    layers = nn.Sequential(
        nn.Flatten(), nn.Linear(math.prod(shape), 2 * FEATURES), nn.GLU(), nn.LayerNorm(FEATURES)
    )
    return layers, FEATURES


register_body("gated", gated)

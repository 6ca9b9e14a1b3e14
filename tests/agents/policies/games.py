"""A network that uses all that an agent can, and a record of the games that an agent plays."""

import torch

import envs
from agents.networks import Network, NetworkSpec
from agents.networks.agent import NetworkAgent
from eval.games import play

SEEDS = [500_000, 500_001]
SPECS = {
    "halite-solo": "halite-solo:turns=20",
    "halite": "halite:turns=25,size=32,frames=2",
    "ants": "ants:turns=40",
    "vindinium": "vindinium:turns=60,frames=2",
    "snake": "snake:turns=25",
    "agario": "agario:turns=15",
}


def network_agent(scenario, body="gru", temperature=1.0):
    """It samples, remembers, follows advice and takes the pose. Its weights are so large that all matter."""
    scenario = envs.scenario(scenario) if isinstance(scenario, str) else scenario
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = Network(NetworkSpec(body, (16,)), scenario.layout, len(scenario.game.actions))
    for weight in network.parameters():
        weight.data *= 3
    return NetworkAgent(scenario, network, scenario.layout.symmetries is not None, temperature=temperature)


class Recorded:
    """Keeps what an agent saw and did, by the dice of each decision."""

    def __init__(self, agent):
        vars(self).update(agent=agent, decisions={})

    options = property(lambda self: self.agent.options)

    def __getattr__(self, name):
        return getattr(self.agent, name)

    def __setattr__(self, name, value):
        setattr(self.agent, name, value)

    def start(self, games):
        self.agent.start(games)

    def act(self, sight, rows):
        actions = self.agent.act(sight, rows)
        for dice, observation, action in zip(rows.dice.tolist(), rows.observation, actions, strict=True):
            self.decisions[dice] = observation.tobytes(), action.tolist()
        return actions


def opponents(spec):
    return {"opponents": "random"} if envs.scenario(spec).seats > 1 else {}


def evaluated(spec, agent, seeds=SEEDS):
    """The decisions from all seats, and the scores by seed and seat, in the loop of `eval.compare`."""
    recorded = Recorded(agent)
    scores = play(envs.scenario(spec), recorded, seeds, threads=1, **opponents(spec)).scores
    return recorded.decisions, scores

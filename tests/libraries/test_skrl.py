import torch

import envs
from tests.libraries import SEED, require

require("skrl")

from skrl.envs.wrappers.torch import wrap_env  # noqa: E402
from skrl.memories.torch import RandomMemory  # noqa: E402
from skrl.multi_agents.torch.mappo import MAPPO  # noqa: E402
from skrl.trainers.torch import SequentialTrainer  # noqa: E402
from skrl.utils import set_seed  # noqa: E402
from skrl.utils.model_instantiators.torch import categorical_model, deterministic_model  # noqa: E402

# skrl refuses its own default for the keywords of these parts, whatever the environment.
PARTS = "learning_rate_scheduler", "observation_preprocessor", "state_preprocessor", "value_preprocessor"


def models_of(env, name):
    spaces = {
        "observation_space": env.observation_space(name),
        "state_space": env.state_space(name),
        "action_space": env.action_space(name),
    }

    def network(source):
        return [{"name": "net", "input": source, "layers": ["flatten", 8], "activations": "tanh"}]

    models = {
        "policy": categorical_model(**spaces, network=network("OBSERVATIONS"), output="ACTIONS"),
        "value": deterministic_model(**spaces, network=network("STATES"), output="ONE"),
    }
    for role, model in models.items():
        model.init_state_dict(role=role)
    return models


def test_mappo_trains_on_a_whole_game_and_goes_on_to_the_next(game):
    set_seed(SEED)
    played, steps = envs.parallel_env(**game), game["turns"] + 1
    env = wrap_env(played, wrapper="pettingzoo", verbose=False)
    memories = {name: RandomMemory(memory_size=steps) for name in env.possible_agents}
    models = {name: models_of(env, name) for name in env.possible_agents}
    experiment = {"write_interval": 0, "checkpoint_interval": 0}
    keywords = {f"{part}_kwargs": {name: {} for name in env.possible_agents} for part in PARTS}
    mappo = MAPPO(
        possible_agents=env.possible_agents,
        models=models,
        memories=memories,
        observation_spaces=env.observation_spaces,
        state_spaces=env.state_spaces,
        action_spaces=env.action_spaces,
        cfg={"rollouts": steps, "learning_epochs": 1, "experiment": experiment} | keywords,
    )
    critic = models[env.possible_agents[0]]["value"]
    before = torch.nn.utils.parameters_to_vector(critic.parameters())
    settings = {
        "timesteps": steps,
        "disable_progressbar": True,
        "headless": True,
        "close_environment_at_exit": False,
    }
    SequentialTrainer(env=env, agents=mappo, cfg=settings).train()
    after = torch.nn.utils.parameters_to_vector(critic.parameters())
    assert after.isfinite().all() and not torch.equal(before, after)
    ends = [
        (memory.get_tensor_by_name("terminated") | memory.get_tensor_by_name("truncated")).flatten().tolist()
        for memory in memories.values()
    ]
    assert any(ends[0]) and all(own == ends[0] for own in ends)
    assert played.batch.seeds.item() != SEED

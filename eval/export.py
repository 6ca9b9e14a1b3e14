"""Write a trained network as one ONNX file, with the scaling, the pose and the mask inside.

Examples:
    python -m eval.export --agent ppo --out ppo.onnx
    python -m eval.export --env snake --agent runs/my-run --out snake.onnx
"""

from dataclasses import dataclass
from pathlib import Path

from envs.core.errors import InputError, naming
from eval.cli import command


@dataclass(frozen=True)
class ExportConfig:
    agent: str
    """A run directory, a weights file, or a built-in network such as ppo."""
    out: Path
    """A new file whose name ends in .onnx."""
    env: str = "halite-solo"
    """The scenario, with any settings."""
    float32: bool = False
    """Compute in float32, which more runtimes and devices have. A near tie may then go the other way."""


def main(config: ExportConfig) -> None:
    from eval.cli import extras, folders

    if config.out.suffix != ".onnx":
        raise InputError(f"the name of --out must end in .onnx, got {config.out}")
    folders.check_new_file(config.out)
    for module in "onnxruntime", "onnxscript":
        extras.require(module, "onnx", "eval.export")

    import torch

    import agents
    import envs
    from agents.models.onnx import OnnxAgent
    from agents.networks.agent import NetworkAgent
    from agents.networks.export import to_onnx
    from agents.store.atomic import write_atomically
    from eval.cli.console import plain_console

    scenario = envs.scenario(config.env)
    agent = agents.load(config.agent, scenario)
    if not isinstance(agent, NetworkAgent):
        raise InputError(f"{config.agent} is no network of train.ppo, train.dqn or train.imitate")
    with naming(config.agent):
        try:
            model = to_onnx(agent, torch.float32 if config.float32 else torch.float64)
        except torch.onnx.OnnxExporterError as error:
            cause = str(error.__cause__ or error).splitlines()[0]
            raise InputError(f"torch cannot export its network: {cause}") from None
        try:
            OnnxAgent(model, scenario)
        except InputError as error:
            raise InputError(f"{error}{'' if config.float32 else '; try --float32'}") from None
    write_atomically(config.out, model)
    view = ", ".join(f"{name}={value}" for name, value in agent.options.items())
    plain_console().print(f"Wrote {config.out}, which reads the observations of {scenario.name} with {view}.")


if __name__ == "__main__":
    command.run(ExportConfig, "eval.export", __doc__, main)

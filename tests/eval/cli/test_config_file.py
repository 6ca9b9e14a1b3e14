import io
import json
import pkgutil
import runpy
import sys
from pathlib import Path

import pytest

import envs
import eval as eval_package
import train
from envs import InputError
from eval.ab import ABConfig
from eval.cli.command import CommandLine
from eval.compare import CompareConfig
from train.config import PPOConfig
from train.recipes import configure
from train.runs import cli

COMMANDS = [
    f"{package.__name__}.{module.name}"
    for package in (eval_package, train)
    for module in pkgutil.iter_modules(package.__path__)
    if not module.ispkg and '"__main__"' in (Path(package.__path__[0]) / f"{module.name}.py").read_text()
]
SAMPLE = 'env = "halite:players=4"\nagents = ["rule", "ga"]\nseeds = "1-9"\nbatch_size = 7\n'


@pytest.fixture
def read(tmp_path):
    def read(text, *flags, kind=CompareConfig):
        (tmp_path / "file").write_bytes(text if isinstance(text, bytes) else text.encode())
        return CommandLine(kind, "eval.test", None, ["--config", str(tmp_path / "file"), *flags]).parse()

    return read


@pytest.fixture
def ppo(tmp_path, monkeypatch):
    """The config that train.ppo would train with."""

    def ppo(text, *flags):
        (tmp_path / "file").write_text(text)
        monkeypatch.setattr(sys, "argv", ["ppo", "--config", str(tmp_path / "file"), *flags])
        cli.main(PPOConfig, None, (configs := []).append)
        return configs[0]

    return ppo


def run_file(config):
    return json.dumps({"format": 1, "trainer": "ppo", "config": vars(config)})


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize("module", COMMANDS)
def test_every_command_reads_a_file_and_mends_a_misspelt_key(module, tmp_path, monkeypatch, capsys):
    (tmp_path / "file").write_text('envv = "halite"')
    monkeypatch.setattr(sys, "argv", [module, f"--config={tmp_path / 'file'}"])
    with pytest.raises(SystemExit, match="2"):
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    (line,) = capsys.readouterr().err.splitlines()
    assert "file: unknown setting 'envv'; did you mean 'env'?" in line


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize(
    ("command", "nearest"),
    [
        *((f"{module} --confg file", "--config") for module in COMMANDS),
        ("eval.compare --env halit", "'halite'"),
        ("eval.compare --env ants:turnz=5", "'turns'"),
        ("eval.compare --agents rulle:return_at=3", "'rule'"),
        ("eval.compare --agents rule:return_att=3", "'return_at'"),
        ("eval.watch --agents humn", "'human'"),
        ("train.ppo --env halite --opponents slef", "'self'"),
        ("train.ppo --preset papr", "'paper'"),
        ("train.sweep --set view=compct", "'compact'"),
    ],
)
def test_a_misspelt_name_gets_the_nearest_one(command, nearest, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", command.split())
    with pytest.raises(SystemExit, match="2"):
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    (line,) = capsys.readouterr().err.splitlines()
    assert f"did you mean {nearest}?" in line
    assert not list(tmp_path.glob("runs/*"))


@pytest.mark.parametrize(
    "spec", ["halite:size=48,width=32", "halite:height=32,size=40", "agario:turns=10,ticks=4000"]
)
def test_a_named_default_that_another_setting_replaces_is_refused(spec):
    with pytest.raises(InputError, match="contradicts another setting"):
        envs.scenario(spec)


def test_flags_override_the_file_also_with_a_default_value(read):
    assert read(SAMPLE, "--agents", "ppo", "--batch-size", "512") == CompareConfig(
        "halite:players=4", ("ppo",), seeds="1-9"
    )


def test_the_file_may_give_positional_arguments_and_switches(read):
    text = 'candidate = "ga"\nbaseline = "rule"\nrequire_better = true\nmargin = 50'
    assert read(text, kind=ABConfig) == ABConfig("ga", "rule", require_better=True, margin="50")
    assert read(text, "ppo", "--no-require-better", kind=ABConfig) == ABConfig("ppo", "rule", margin="50")


def test_a_file_as_people_save_it_gives_the_same_config(read):
    typed = SAMPLE.replace("batch_size = 7", '\n# seven\nBatch-Size = "7"').replace("\n", "\r\n")
    assert read(typed.encode("utf-8-sig")) == read(SAMPLE)


def test_a_choice_may_be_in_any_case(read):
    assert read('reward = "Interval"', kind=PPOConfig).reward == "interval"


def test_values_take_the_forms_of_their_flags(read):
    config = read('opponents = "ga"\nseeds = [3, "7-9"]\nout = "~/x"\n[agents]\nmine = "runs/a"')
    assert (config.opponents, config.seeds, config.agents) == (("ga",), "3,7-9", ("mine=runs/a",))
    assert config.out == Path.home() / "x"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "is empty"),
        ("seeds = 1-500", r"not valid TOML.*line 1"),
        ("batch_size = 1.5", "batch_size=1.5 is not allowed"),
        ("batch_size = 1\nbatch-size = 2", "set twice"),
        ("env = true", "env=True is not allowed"),
        ("env = {a = 1}", "env must hold text"),
        ('out = "a\\u0000"', "out must hold text"),
        ('config = "other"', "unknown setting 'config'"),
        ("trust = true", "unknown setting 'trust'"),
        pytest.param("seeds = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * 1_000_001, "too large", id="large"),
        (SAMPLE.encode("utf-16"), "not UTF-8"),
        ('{"env": "halite"}', "not a run's config"),
        ('{"format": 2, "command": "train.ga"}', "has format 2"),
        ('{"format": 1, "trainer": "ga", "config": {}}', r"run of train\.ga, not of eval\.test"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("agent", ["exec:./bot", " exec:./bot", "mine:Bot", "new=mine:Bot", "new=exec:a b,c"])
def test_a_file_alone_runs_no_code(read, agent):
    text = f'agents = ["rule:mine_at=9", "{agent}"]'
    with pytest.raises(InputError, match="add --trust"):
        read(text)
    assert read(text, "--trust").agents[1] == agent
    assert read(text, "--agents", "rule").agents == ("rule",)


def test_a_misspelt_choice_gets_the_nearest_one(read):
    for text, flags in ('reward = "intervall"', ()), ("seed = 1", ("--reward", "intervall")):
        with pytest.raises(InputError, match="did you mean 'interval'"):
            read(text, *flags, kind=PPOConfig)


def test_the_file_chooses_a_trainers_recipe_and_outranks_it(ppo):
    config = ppo('env = "halite"\ngames = 256\nsteps = 1e6\nhidden = 64', "--seed", "3")
    assert config == configure(PPOConfig, env="halite", games=256, steps=10**6, hidden=(64,), seed=3)


def test_a_key_without_effect_is_refused_like_its_flag(ppo, capsys):
    with pytest.raises(SystemExit):
        ppo("pool_size = 4")
    assert "--pool-size has no effect" in capsys.readouterr().err


def test_a_runs_config_stands_for_the_flags_that_made_it(ppo):
    saved = configure(PPOConfig, gamma=0.5, games=256, symmetry="augment")
    assert ppo(run_file(saved)) == saved
    again = ppo(run_file(saved), "--preset", "paper", "--gamma", "0.75")
    assert again == configure(PPOConfig, gamma=0.75, games=256, symmetry="augment", preset="paper")


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_a_misspelt_flag_gets_the_same_line_on_any_terminal(read, monkeypatch, encoding):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    with pytest.raises(InputError, match=r"^unknown flag --seed; did you mean --seeds\?$"):
        read(SAMPLE, "--seed")


def test_a_file_alone_joins_no_cluster(read):
    with pytest.raises(InputError, match="add --trust"):
        read('ray = "auto"')

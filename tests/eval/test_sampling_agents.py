"""Every command says which agents sample their actions."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

import envs
from agents import loading, store
from eval import ab, arena, compare, ladder

ENV = "halite:turns=5,size=32"
COMMANDS = {
    "compare": lambda a, b: compare.main(compare.CompareConfig(ENV, (a, b), seeds="1", games=False)),
    "opponent": lambda a, b: compare.main(compare.CompareConfig(ENV, (b,), (a,), seeds="1", games=False)),
    "ab": lambda a, b: ab.main(ab.ABConfig(a, b, ENV, seeds="1")),
    "arena": lambda a, b: arena.main(arena.ArenaConfig(ENV, (a, b), seeds="1")),
    "ladder": lambda a, b: ladder.main(ladder.LadderConfig(ENV, (a, b), seeds="1")),
}


@pytest.mark.usefixtures("one_torch_thread")
@pytest.mark.parametrize("command", COMMANDS)
def test_only_the_agent_that_samples_is_named(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shipped = store.load(loading.built_in(envs.scenario(ENV))["ppo"])
    for choice in "sample", "best":
        settings = shipped.settings | {"choice": choice, "temperature": 1.0}
        store.save(Path(f"{choice}.safetensors"), replace(shipped, settings=settings))
    with suppress(SystemExit):  # the status of an undecided A/B test
        COMMANDS[command]("sample.safetensors", "best.safetensors")
    note = "Actions are sampled from the policy for: sample.safetensors."
    assert note in capsys.readouterr().out
    assert all(note in page.read_text() for page in tmp_path.glob("runs/*/*.html"))

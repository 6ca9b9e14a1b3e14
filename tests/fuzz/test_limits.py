"""Input past a limit is refused by a process that has 512 MiB to spare. `pytest -rP` shows how quickly."""

import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import msgspec
import pytest
import safetensors.numpy
import zstandard

ROOT, MIB = Path(__file__).parents[2], 2**20
STATED = {
    "in `halite-solo`": "envs.halite.config:MAX_SIDE",
    "in `ants`": "envs.ants.fixed_map:MAX_SIDE",
    "in `vindinium`": "envs.vindinium.boards:MAX_SIZE",
    "in `snake`": "envs.snake.config:MAX_SIDE",
    "Ants map": "envs.ants.fixed_map:MAX_BYTES",
    "Vindinium map": "envs.vindinium.boards:MAX_BYTES",
    "a batch": "envs.core.batch:MAX_GAMES",
    "`--games`": "envs.core.batch.storage:MAX_BYTES",
    "a comparison": "eval.comparison.playing:MAX_GAMES",
    "a league": "eval.league.schedule:MAX_GAMES",
    "a list of them": "envs.core.seeds:MAX_SEEDS",
    "file's header": "agents.store:MAX_HEADER",
    "a config file": "eval.cli.config_file:MAX_BYTES",
    "in TOML": "eval.cli.config_file:MAX_DEPTH",
    "`.cgr`": "eval.viewer.replay:MAX_BYTES",
    "`.hlt`": "envs.halite.replay:MAX_BYTES",
    "`.replay`": "envs.ants.replay:MAX_BYTES",
    "`.events`": "envs.vindinium.replay:MAX_BYTES",
    "`.log`": "envs.agario.replay:MAX_BYTES",
    "in JSON": "envs.core.settings.files:MAX_VALUES",
    "in lines": "envs.core.settings.files:MAX_LINES",
    "a bot's answer": "agents.external.links:MAX_ANSWER_BYTES",
    "from an engine": "eval.remote.stdio:MAX_LINE_BYTES",
    "an Ants engine": "envs.ants.client:MAX_CHARACTERS",
    "server's answer": "eval.remote.connections:MAX_ANSWER_BYTES",
    "request's body": "eval.server.guards:MAX_BODY_BYTES",
}
CAUSES = {
    "eval.watch bomb.cgr": "the limit is 512 MiB",
    "eval.watch bomb.hlt": "the limit is 128 MiB",
    "eval.watch bomb.hlt.gz": "the limit is 128 MiB",
    "eval.watch bomb.replay.gz": "the limit is 64 MiB",
    "eval.watch bomb.events.gz": "the limit is 64 MiB",
    "eval.watch bomb.log.gz": "the limit is 256 MiB",
    "eval.watch --env ants:map=bomb.map.gz": "the limit is 1,000,000 bytes",
    "eval.watch settings.cgr": "settings are too large",
    "eval.watch names.cgr": "length <= 4096",
    "eval.watch lists.hlt.gz": "the limit is 5,000,000 values",
    "eval.watch lists.replay.gz": "the limit is 5,000,000 values",
    "eval.watch lines.events.gz": "the limit is 10,000,000 lines",
    "eval.watch line.events.gz": "line 1 is too long",
    "eval.watch deep.hlt": "nested too deeply",
    "eval.watch deep.cgr": "nested too deeply",
    "eval.compare --config deep.json": "nested too deeply",
    "eval.compare --config deep.toml": "nested too deeply",
    "eval.compare --config dotted.toml": "nested too deeply",
    "eval.compare --config /dev/zero": "the limit is 1,000,000 bytes",
    "eval.compare --agents deep.safetensors": "nested too deeply",
    "eval.compare --agents header.safetensors": "the limit is 1 MiB",
    "eval.compare --agents layers.safetensors": "length <= 100",
    "eval.compare --seeds 1-1000000000000": "seed 1000000000000 is not",
    "eval.compare --seeds 1-4000000000": "the limit is 1,000,000",
    "eval.compare --env snake:players=256,width=256,height=256 --seeds 1-400000": "the limit is 20,000,000",
    "eval.compare --env halite-solo:width=1000000": "from 2 to 128",
    "eval.compare --env ants:map=huge.map": "from 9 to 200",
    "eval.compare --env vindinium:map=huge.txt": "the limit is 60",
    "eval.compare --env vindinium:map=/dev/zero": "the limit is 100,000 bytes",
    "eval.compare --env agario:turns=100000,repeat=1000": "the limit is 100,000",
    "eval.compare --agents planner:width=100000 --env halite-solo:width=128,height=128": "the limit is 4",
    "eval.play --env halite < /dev/zero": "longer than 1 MiB",
    "eval.play --env ants < endless.txt": "more than 2 MiB without 'ready'",
    "train.dqn --games 1000000000000": "from 1 to 100,000",
    "train.dqn --games 100000 --env ants:size=contest,players=10": "the limit is 16",
    "train.dqn --env snake:players=200,snakes=256,width=256,height=256,radius=32,frames=16 --view compact "
    "--buffer-size 1000": "out of memory",
    "train.dqn --buffer-size 1000000000000": "to 1,000,000,000",
    "train.dqn --buffer-size 1000000000": "the limit is 16",
    f"train.dqn --hidden{' 4096' * 101}": "length <= 100",
}


def gzipped(piece, mebibytes, before=b""):
    """Members that follow one another are one file."""
    return gzip.compress(before) + gzip.compress(piece * (MIB // len(piece))) * mebibytes


def zstd_bomb(gibibytes):
    """A frame of blocks that each say: 128 KiB of zeros."""
    return zstandard.FRAME_HEADER + b"\0\x38" + b"\2\0\x10\0" * (gibibytes * 2**13) + b"\1\0\0"


def replay_with(key, value):
    return zstandard.compress(b"\x82\xa6format\1" + msgspec.msgpack.encode(key) + value)


def weights(settings):
    header = f'{{"format":1,"kind":"network","scenario":"halite-solo","settings":{settings}}}'
    return safetensors.numpy.save({}, {"contestgym": header})


def hostile_files():
    many = b"\xdd" + (30 * MIB).to_bytes(4)
    return {
        **dict.fromkeys(["bomb.cgr", "bomb.hlt"], zstd_bomb(100)),
        **{f"bomb.{kind}.gz": gzipped(b" ", 4096) for kind in ("hlt", "replay", "events", "log", "map")},
        "settings.cgr": replay_with("settings", b"\x81\xa1x" + many + b"\x90" * (30 * MIB)),
        "names.cgr": replay_with("names", many + b"\xa2ab" * (30 * MIB)),
        "lists.hlt.gz": gzipped(b"[],", 60, b'{"REPLAY_FILE_VERSION":3,"GAME_CONSTANTS":{"x":['),
        "lists.replay.gz": gzipped(b"[0],", 60, b'{"replaydata":{"scores":['),
        "lines.events.gz": gzipped(b"\n", 60),
        "line.events.gz": gzipped(b"a ", 60, b"data: "),
        "deep.hlt": b'{"x":' * MIB,
        "deep.cgr": replay_with("x", b"\x91" * MIB),
        "deep.json": b'{"config":{"env":' + b"[" * 900_000,
        "deep.toml": b"env = " + b"[" * 900_000,
        "dotted.toml": b"a." * 400_000 + b"a = 1",
        "deep.safetensors": weights('{"x":' + "[" * 900_000),
        "header.safetensors": weights('{"x":[' + "[]," * 10 * MIB + "0]}"),
        "layers.safetensors": weights(json.dumps({"design": {"body": "mlp", "hidden": [1] * 300_000}})),
        "huge.map": b"rows 999999999\ncols 999999999\nplayers 2\n",
        "huge.txt": b"##" * 20_000 + b"\n" * 20_000 + b"##",
        "endless.txt": (b"x" * 1000 + b"\n") * 5000,
        "empty": b"",
        "commands.json": json.dumps(list(CAUSES)).encode(),
    }


def test_the_manual_states_the_limits_that_the_code_has():
    table = (ROOT / "docs" / "reference" / "formats.md").read_text("utf-8").partition("## Limits")[2]
    for row, name in STATED.items():
        limit = resolve_name(name)
        forms = f"{limit:,}|{limit / 2**10:g} KiB|{limit / 2**20:g} MiB|{limit / 2**30:g} GiB"
        assert re.search(rf"{row}[^|]*\|[^|]* ({forms})[ .;,]", table), row


def test_input_past_a_limit_is_refused_under_a_memory_cap():
    pytest.importorskip("resource")
    for name, content in hostile_files().items():
        Path(name).write_bytes(content)
    environment = os.environ | {"PYTHONPATH": str(ROOT), "NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, "-m", "tests.fuzz.capped", "commands.json"]
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    wrong = {}
    for command, (status, said, seconds) in json.loads(output).items():
        print(f"{seconds:5.2f} s  {command[:100]}")
        if status != 2 or len(said.splitlines()) != 1 or CAUSES[command] not in said:
            wrong[command] = said
    assert not wrong
    assert not list(Path().glob("runs/*"))

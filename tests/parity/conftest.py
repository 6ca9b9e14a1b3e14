"""Gives a test that names a kind of trace below each such file under --traces."""

import pytest

PATTERNS = {
    "halite_game": "halite/**/*.jsonl*",
    "halite_map_table": "halite/maps/*.csv",
    "halite_map_examples": "halite/maps/*.jsonl",
    "halite_paper_maps": "halite/maps/*.npz",
    "halite_replay": "halite/**/*.hlt",
    "ants_game": "ants/**/*.jsonl*",
    "ants_transcript": "ants/protocol/*.txt",
    "snake_game": "snake/**/*.jsonl*",
    "snake_transcript": "snake/protocol/*.txt",
    "snake_learner": "snake/learner/**/*.jsonl*",
    "vindinium_game": "vindinium/**/*.jsonl*",
    "vindinium_generator_cases": "vindinium/generator/**/*.jsonl*",
    "vindinium_transcript": "vindinium/protocol/*.txt",
    "agario_trace": "agario/**/*.jsonl*",
    "agario_whole_game": "agario/long/**/*.jsonl*",
    "agario_starts": "agario/starts/**/*.jsonl*",
    "agario_dialogue": "agario/protocol/**/*.jsonl*",
    "agario_log": "agario/**/*.log*",
}


def pytest_generate_tests(metafunc):
    folder = metafunc.config.getoption("--traces")
    found = {name: sorted(folder.glob(pattern)) for name, pattern in PATTERNS.items()}
    found["halite_game"] = [path for path in found["halite_game"] if path not in found["halite_map_examples"]]
    found["snake_game"] = [path for path in found["snake_game"] if path not in found["snake_learner"]]
    cases = found["vindinium_generator_cases"]
    found["vindinium_game"] = [path for path in found["vindinium_game"] if path not in cases]
    others = {*found["agario_whole_game"], *found["agario_starts"], *found["agario_dialogue"]}
    found["agario_trace"] = [path for path in found["agario_trace"] if path not in others]
    if replays := metafunc.config.getoption("--replays"):
        found["halite_replay"] = sorted(replays.rglob("*.hlt"))
        if not found["halite_replay"]:
            pytest.exit(f"no .hlt files under {replays}", returncode=2)
    if not any(found.values()):
        pytest.exit(f"no traces under {folder}: expected files such as halite/*.jsonl.gz", returncode=2)
    for name in found.keys() & set(metafunc.fixturenames):
        metafunc.parametrize(name, found[name], ids=lambda path: path.name)

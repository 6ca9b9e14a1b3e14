"""The wheel, built from the sdist, serves a user who has no clone, no home folder and no UTF-8.

The installation is read-only. It borrows this environment's libraries, so nothing is downloaded.
"""

import ast
import csv
import json
import os
import shlex
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PACKAGES = ("envs", "agents", "eval", "train")
SHORT = "--env halite-solo:turns=60"


def own_files(folder):
    found = (path for package in PACKAGES for path in (folder / package).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix() for path in found if "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT], check=True)
    (built,) = folder.glob("*.whl")
    return built


class User:
    def __init__(self, folder, wheel):
        self.work, self.temporary, place = folder / "my work", folder / "tmp", folder / "venv"
        self.work.mkdir(), self.temporary.mkdir(), venv.create(place, symlinks=os.name == "posix")
        paths = sysconfig.get_paths("venv", {"base": place, "platbase": place})
        self.executable, self.site = Path(paths["scripts"], "python"), Path(paths["purelib"])
        install = ["install", "--no-deps", "--no-index", "--no-compile", wheel]
        subprocess.run([sys.executable, "-m", "pip", "--python", self.executable, *install], check=True)
        # Python reads no .pth file in a folder that a .pth file names, so the clone stays out of reach.
        (self.site / "libraries.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")

        # A file in a folder's place stops root too.
        for source in self.site.rglob("*.py"):
            source.with_name("__pycache__").touch()
        (folder / "home").touch()
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("NUMBA", "PYTHON", "XDG", "MPL", "CONTESTGYM"))
        }
        self.environment |= {"HOME": str(folder / "home"), "TMPDIR": str(self.temporary)}
        self.environment |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        self.environment["NUMBA_CPU_NAME"] = "generic"

    def python(self, *words, status=0):
        done = subprocess.run(
            [self.executable, *words], cwd=self.work, env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def run(self, command):
        return self.python("-m", *command.split())


@pytest.fixture(scope="module")
def user(wheel, tmp_path_factory):
    return User(tmp_path_factory.mktemp("user"), wheel)


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == own_files(ROOT)


def test_every_library_that_is_imported_is_declared_with_a_lower_bound(user):
    imported = set()
    for file in (name for name in own_files(user.site) if name.endswith(".py")):
        for node in ast.walk(ast.parse((user.site / file).read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [n.name for n in node.names]
                imported |= {name.partition(".")[0] for name in names}
    (installed,) = metadata.distributions(name="contestgym", path=[str(user.site)])
    bounded = {canonicalize_name(Requirement(line).name) for line in installed.requires if ">=" in line}
    bounded.add("llvmlite")  # each Numba pins its own
    providers = metadata.packages_distributions()
    libraries = imported - sys.stdlib_module_names - set(PACKAGES)
    assert not {
        name for name in libraries if not bounded & {*map(canonicalize_name, providers.get(name, [name]))}
    }


def test_a_read_only_install_plays_the_golden_game_on_a_generic_cpu_and_keeps_its_code(user):
    code = """
import sys, envs
from eval.conformance.random_play import trajectory_hash
print(trajectory_hash("halite-solo", turns=40), "torch" in sys.modules, envs.__file__, sep="\\n")
"""
    first, second = (user.python("-c", code) for _ in range(2))
    golden = json.loads((ROOT / "tests" / "conformance" / "golden.json").read_bytes())["halite-solo"]
    assert first.stdout.splitlines() == [golden, "False", str(user.site / "envs" / "__init__.py")]
    assert second.stdout == first.stdout and "Compiling" not in second.stderr
    assert list(user.temporary.glob("contestgym*/*.nbc")) and own_files(user.site) == own_files(ROOT)


def test_the_readmes_main_jobs_work_from_the_wheel(user):
    flags = "--steps 20000 --validations 1 --validation-games 2 --final-games 2"
    user.run(f"train.dqn {SHORT} {flags}")
    (run,) = (user.work / "runs").glob("dqn-*")

    user.run(f"eval.compare {SHORT} --agents runs/{run.name} rule dqn ppo --seeds 1-3 --out report")
    with (user.work / "report" / "results.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 12 and {row["agent"] for row in rows if int(row["score"])} >= {"rule", "dqn", "ppo"}
    assert "data:image/svg+xml" in (user.work / "report" / "report.html").read_text(encoding="utf-8")

    user.run(f"eval.watch {SHORT} --agents rule --out game.html --video game.mp4 --no-open")
    assert "<canvas" in (user.work / "game.html").read_text(encoding="utf-8")
    assert (user.work / "game.mp4").stat().st_size > 1000


def test_a_missing_extra_is_installed_without_a_clone(user):
    code = "import sys, runpy; sys.modules['optuna'] = None\n"
    code += "runpy.run_module('train.sweep', run_name='__main__')"
    (line,) = user.python("-c", code, status=2).stderr.splitlines()
    executable, *install, wanted = shlex.split(line.partition("Run: ")[2])
    assert (Path(executable), install) == (user.executable, ["-m", "pip", "install"])
    assert Requirement(wanted).name == "optuna"
    user.python(*install, wanted, "--dry-run", "--no-index", "--no-deps")

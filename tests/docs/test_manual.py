"""Every block, command and link of the manual works."""

import os
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from urllib.parse import urlsplit

import pytest

import envs
from tests import ROOT
from tests.docs import manual, shell
from tests.docs.manual import PAGES

EXAMPLES = ROOT / "docs" / "examples"

OUTCOMES = {
    "README.md": lambda names, _: len(names["observations"]) == 256,
    "docs/tutorials/write-a-bot.md": lambda names, printed: (
        "better after" in printed
        and names["mean_score"](names["Homebody"](names["scenario"]))
        < names["mean_score"](names["agents"].load("rule", names["scenario"]))
    ),
    "docs/tutorials/bring-a-learner.md": lambda names, _: (
        not names["pending"] and any(reward > 0 for _, _, reward, _, _ in names["transitions"])
    ),
    "docs/reference/arena.md": lambda _, printed: printed.endswith("rule (1, 1)\n"),
    "docs/reference/servers.md": lambda _, printed: "contestgym: rank" in printed,
    "docs/reference/viewer.md": lambda names, _: names["moment"].matches,
    "docs/games/ants.md": lambda names, _: not names["batch"].live.any(),
    "docs/games/halite.md": lambda names, _: names["batch"].state.games["finished"].all(),
    "docs/games/snake.md": lambda names, _: (names["batch"].state.games["tick"] == 200).all(),
    "docs/games/vindinium.md": lambda _, printed: printed.startswith("move 200/200"),
}
"""What must hold of the names that a page's Python blocks leave, and of what they print."""


def pages_with(*languages, but=None):
    pages = [page for page in PAGES if page != but and manual.blocks(page, *languages)]
    return pytest.mark.parametrize("page", pages)


@pytest.fixture(autouse=True)
def readers_folder(tmp_path, monkeypatch, one_torch_thread):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)
    for page in PAGES:
        for block in manual.blocks(page, "toml"):
            Path(file_name(block)).write_text(block.text, encoding="utf-8")


def file_name(block):
    named = re.match(r"# (\w+\.toml)\n", block.text)
    assert named, f"start this block with a comment such as '# ppo.toml', for its command:\n{block.text}"
    return named[1]


def test_every_block_is_of_a_kind_that_is_tested():
    kinds = {(page, block.language) for page in PAGES for block in manual.blocks(page)}
    others = {(page, kind) for page, kind in kinds if kind not in ("python", "sh", "console", "toml")}
    assert others <= {("docs/games/vindinium.md", "")}  # a map, which the tests of that page read


@pages_with("python", but=manual.LIBRARIES_PAGE)
def test_python_blocks_run_without_a_warning(page, recwarn, capsys, monkeypatch):
    shell.provide_replays(Path("replays"), envs.scenario("halite"))
    script = ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", script)
    names = vars(script)
    for block in manual.blocks(page, "python"):
        exec(compile("\n" * block.line + block.text, ROOT / page, "exec"), names)
    shown = [str(each.message) for each in recwarn if issubclass(each.category, UserWarning | RuntimeWarning)]
    assert not [message for message in shown if "GPU" not in message]
    assert page not in OUTCOMES or OUTCOMES[page](names, capsys.readouterr().out)


@pages_with("sh", "console")
def test_shell_blocks_run(page):
    if shell.plugins(page):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, EXAMPLES)))}
        subprocess.run([sys.executable, "-m", shell.__name__, page], env=environment, check=True)
    else:
        shell.run_page(page)


@pages_with("toml")
def test_config_files_load(page):
    for name in map(file_name, manual.blocks(page, "toml")):
        (module,) = [path for package in ("train", "eval") for path in ROOT.glob(f"{package}/{name[:-5]}.py")]
        shell.check(["python", "-m", f"{module.parent.name}.{module.stem}", "--config", name])


def test_commands_in_sentences_tables_and_help_texts_are_accepted():
    lines = {span for page in PAGES for span in manual.code_spans(page)}
    for path in [*ROOT.glob("eval/*.py"), *ROOT.glob("train/*.py")]:
        examples = re.search(r'^Examples:\n(.*?)^"""', path.read_text(encoding="utf-8"), re.M | re.S)
        lines |= set(map(str.strip, examples[1].splitlines() if examples else []))
    whole = [line for line in lines if not re.search(r"\b[A-Z]+\b|\.\.\.", line)]  # the others have blanks
    commands = sorted(line for line in whole if re.search(r"python -m \w|^pip |^pytest ", line))
    assert len(commands) > 50
    for words, _ in manual.commands("\n".join(commands)):
        shell.check(words)


def test_links_lead_to_files_and_headings():
    broken = []
    for page in PAGES:
        for link in (link for link in map(urlsplit, manual.links(page)) if not link.scheme):
            target = ((ROOT / page).parent / link.path).resolve() if link.path else ROOT / page
            if not target.exists() or (link.fragment and link.fragment not in manual.anchors(target)):
                broken.append(f"{page}: {link.geturl()}")
    assert not broken


def test_the_index_links_to_every_page():
    linked = {f"docs/{link}" for link in ["index.md", *manual.links("docs/index.md")]}
    assert {page for page in PAGES if page.startswith("docs/")} <= linked


def test_the_modules_functions_and_files_that_the_manual_names_exist():
    spans = {span for page in PAGES if page != "CHANGELOG.md" for span in manual.code_spans(page)}
    names = [span for span in spans if re.fullmatch(r"(envs|agents|eval|train)(\.[A-Za-z_]\w*)+", span)]
    paths = [span for span in spans if re.fullmatch(r"(envs|agents|eval|tests|docs)/[a-z0-9_/.-]+", span)]
    assert len(names) > 100 and len(paths) > 10
    for name in names:
        resolve_name(name)
    assert not [path for path in paths if not (ROOT / path).exists()]


def test_the_tests_that_the_manual_names_exist():
    files = [*ROOT.glob("tests/**/test_*.py"), *ROOT.glob("eval/conformance/test_*.py")]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    named = {span for page in PAGES for span in manual.code_spans(page) if re.fullmatch(r"test_\w+", span)}
    assert named and not named - set(re.findall(r"^def (test_\w+)", source, re.MULTILINE))


def test_ci_installs_and_tests_as_the_readme_says():
    script = [words for words, _ in manual.commands((ROOT / ".ci" / "run").read_text(encoding="utf-8"))]
    blocks = [manual.commands(block.text) for block in manual.blocks("README.md", "sh")]
    (steps,) = [block for block in blocks if any("pytest" in words for words, _ in block)]
    assert all(words in script for words, _ in steps)

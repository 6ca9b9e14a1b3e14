"""The rules of docs/architecture.md that import-linter cannot state."""

from graphlib import TopologicalSorter
from pkgutil import resolve_name

import grimp
import pytest

import envs
from tests import ROOT

PACKAGES = "envs", "agents", "eval", "train"
GAMES = {source.split(".")[1] for source in envs.registry.SOURCES.values() if source.startswith("envs.")}


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph(*PACKAGES, cache_dir=None)


@pytest.mark.parametrize("game", sorted(GAMES))
def test_only_a_games_own_folders_import_it_and_it_imports_no_adapter(graph, game):
    folders = f"envs.{game}", f"agents.{game}"
    own = {module for folder in folders for module in (folder, *graph.find_descendants(folder))}
    assert {importer for module in own for importer in graph.find_modules_that_directly_import(module)} <= own
    assert not graph.direct_import_exists(importer=f"envs.{game}", imported="envs.api", as_packages=True)


def test_no_module_is_in_an_import_circle_with_its_own_package(graph):
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules


@pytest.mark.parametrize("game", sorted(GAMES))
def test_games_use_the_same_names(game):
    rules = "turn:play_turn", "opening:new_game", "ending:is_over", "ending:score", "ending:rank"
    names = "game:GAME", "render:scene", "render:describe", "referee:Referee", "views.overview:overview"
    for name in (*names, *(f"rules.{name}" for name in rules)):
        assert resolve_name(f"envs.{game}.{name}")
    files = "config", "state", "engine", "protocol", "host", "client", "rules/maps", "views/compact"
    assert all((ROOT / "envs" / game / f"{name}.py").is_file() for name in files)


@pytest.mark.parametrize("game", sorted(GAMES))
def test_rules_and_views_know_nothing_of_the_contests_input_and_output(graph, game):
    contest = {
        f"envs.{game}.{name}" for name in ("protocol", "host", "client", "referee", "replay", "export")
    }
    for folder in ("rules", "views", "features"):
        assert not graph.find_upstream_modules(f"envs.{game}.{folder}", as_package=True) & contest


@pytest.mark.parametrize("package", PACKAGES)
def test_no_folder_has_more_than_twenty_modules(package):
    folders = [file.parent for file in (ROOT / package).rglob("*.py")]
    assert [folder for folder in set(folders) if folders.count(folder) > 20] == []


@pytest.mark.parametrize("package", ["eval", "train"])
def test_every_file_at_the_top_is_a_command(package):
    files = (ROOT / package).glob("[!_]*.py")
    assert [file for file in files if '__name__ == "__main__"' not in file.read_text("utf-8")] == []

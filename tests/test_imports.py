"""The import rules that name games. The registry says which there are; import-linter checks the rest."""

import grimp
import pytest

import envs

GAMES = {source.split(".")[1] for source in envs.registry.SOURCES.values() if source.startswith("envs.")}


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("envs", "agents", "eval", "train", cache_dir=None)


@pytest.mark.parametrize("game", sorted(GAMES))
def test_only_a_games_own_folders_import_it_and_it_imports_no_adapter(graph, game):
    folders = f"envs.{game}", f"agents.{game}"
    own = {module for folder in folders for module in (folder, *graph.find_descendants(folder))}
    assert {importer for module in own for importer in graph.find_modules_that_directly_import(module)} <= own
    assert not graph.direct_import_exists(importer=f"envs.{game}", imported="envs.api", as_packages=True)

import json

from click.testing import CliRunner

from grepglass.tui.cli.index import command

from support.semantic import SHOP, failing_hub


def index(*args):
    return CliRunner().invoke(command, list(map(str, args)), catch_exceptions=False)


def test_it_builds_every_stage_and_writes_nothing_in_the_tree(tree):
    root = tree(SHOP)
    before = sorted(root.rglob("*"))
    done = index("--root", root)
    assert done.stdout.startswith("3 files indexed: stage chunks, 100% embedded by ")
    assert sorted(root.rglob("*")) == before


def test_it_shows_the_size_and_clears(tree):
    root = tree(SHOP)
    size = json.loads(index("--root", root, "--stage", "keywords", "--json").stdout)["bytes"]
    assert json.loads(index("--all", "--size", "--json").stdout)["bytes"] == size > 0
    assert index("--root", root, "--clear").stdout.startswith("Cleared ")
    assert index("--root", root, "--size").stdout == "There is no index.\n"


def test_a_failed_download_is_a_warning(tree, tmp_path, monkeypatch):
    with failing_hub(monkeypatch, tmp_path / "models"):
        done = index("--root", tree(SHOP))
    assert (done.exit_code, done.stdout.split("\n")[0]) == (0, "3 files indexed: keywords only.")
    assert "could not download" in done.stderr


def test_all_is_refused_for_a_build():
    assert index("--all").exit_code == 2

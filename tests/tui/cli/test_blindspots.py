import json
import subprocess

import pytest
from click.testing import CliRunner

from grepglass.tui.cli.blindspots import command

pytestmark = pytest.mark.ripgrep

FILES = {".github/ci.yml": "on: push\n", "logo.bin": b"\0", "app.py": "pass\n"}


@pytest.fixture
def run(tree):
    root = tree(FILES, git=True)
    subprocess.run(["git", "add", "."], cwd=root, check=True)
    return lambda *words: CliRunner().invoke(
        command, ["--root", str(root), *words], standalone_mode=False, catch_exceptions=False
    )


def test_json_is_a_line_for_each_profile(run):
    lines = run("--profile", "codex,opencode", "--json").stdout.splitlines()
    codex, opencode = map(json.loads, lines)
    assert (codex["profile"], opencode["profile"]) == ("codex", "opencode")
    assert codex["unsearched"][0].items() >= {"path": ".github", "files": 1, "rule": None}.items()
    assert [each["cause"] for each in opencode["unsearched"]] == ["binary"]


def test_profiles_that_miss_the_same_files_share_their_lines(run):
    text = run("--profile", "codex,default").stdout
    assert "  codex, default\n    1 tracked file in dotfiles: .github/\n" in text


@pytest.mark.parametrize(
    ("profile", "fail_on", "status"),
    [
        ("codex", "any", 1),
        ("opencode", "any", 0),
        ("opencode", "binary", 1),
        ("codex", "ignored", 0),
    ],
)
def test_fail_on_guards_tracked_files(run, profile, fail_on, status):
    assert run("--profile", profile, "--fail-on", fail_on).return_value == status

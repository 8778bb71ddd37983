"""The manual's links lead somewhere, and its examples give the output that it shows."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from grepglass.search.harnesses import load_profile
from grepglass.search.settings import Settings, config_folder, load_settings

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/*.md"))]


def blocks_in(language):
    block = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(block.findall(page.read_text()), 1)
    ]


# The other lines open the app, or need an installer, an agent's client or a large tree.
PLAIN_COMMANDS = [
    line
    for block in blocks_in("sh")
    for line in re.findall(r"^grepglass [a-z].*", block.values[0], re.MULTILINE)
]


def anchors_in(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_in(target), f"{path}#{anchor}"


def run(line, folder, home, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"HOME": str(home), "PATH": path, "COLUMNS": "120"} | variables
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
    return subprocess.run(["bash", "-c", line], cwd=folder, env=variables, text=True, **streams)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    assert run("grepglass demo --keep sample", folder, folder).returncode == 0
    sample = folder / "sample"
    # These are the files that the manual's commands name as the reader's own.
    log = next(sample.glob(".claude/projects/*/callers.jsonl"))
    (sample / "ci-logs").mkdir()
    shutil.copy(log, sample / "run.jsonl")
    shutil.copy(log, sample / "ci-logs")
    call = {"id": "1", "function": {"name": "ls", "arguments": "{}"}}
    messages = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "1"}]
    (sample / "run.json").write_text(json.dumps(messages))
    return sample


def plain(text):
    """Spacing and ripgrep's version are not compared."""
    return " ".join(re.sub(r"ripgrep \d[\d.]*", "ripgrep", text).split())


@pytest.mark.parametrize("example", blocks_in("console"))
def test_an_example_gives_the_lines_that_it_shows(example, sample, tmp_path):
    """An example may leave out whole lines, and `…` stands for any text.

    Each has a data folder of its own, or the session that Ask saves would become `last`.
    Without ripgrep, another backend answers in other words, so the example need only succeed.
    """
    for step in re.split(r"^\$ ", example, flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        done = run(command, sample / "shop", sample, XDG_DATA_HOME=str(tmp_path))
        output = rest = plain(done.stdout)
        assert done.returncode in (0, 1) and "Traceback" not in output, output
        pieces = map(plain, re.split(r"[\n…]", shown)) if shutil.which("rg") else ()
        for piece in filter(None, pieces):
            assert piece in rest, output
            rest = rest.partition(piece)[2]


@pytest.mark.parametrize("command", PLAIN_COMMANDS)
def test_a_command_that_is_shown_without_output_succeeds(command, sample):
    done = run(command, sample / "shop", sample)
    assert done.returncode == 0 and done.stdout, done.stdout


def test_the_librarys_example_runs(sample):
    [example] = (block.values[0] for block in blocks_in("python") if block.id == "commands-1")
    done = run(shlex.join([sys.executable, "-c", example]), sample / "shop", sample)
    assert done.returncode == 0 and "workers/nightly.py:15" in done.stdout, done.stdout


@pytest.mark.parametrize("text", blocks_in("toml"))
def test_a_profile_or_a_settings_file_is_accepted(text):
    name = "profiles/mine.toml" if "extends" in text else "settings.toml"
    path = config_folder() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if "extends" in text:
        assert load_profile(str(path)).name == "mine"
    else:
        assert load_settings() != Settings()

"""The manual's links lead somewhere, and its examples give the output that it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLES = [
    pytest.param(example, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, example in enumerate(EXAMPLE.findall(page.read_text()), 1)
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
    variables |= os.environ | {"HOME": str(home), "PATH": path, "COLUMNS": "120"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
    return subprocess.run(["bash", "-c", line], cwd=folder, env=variables, text=True, **streams)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    assert run("grepglass demo --keep sample", folder, folder).returncode == 0
    return folder / "sample"


def plain(text):
    """Spacing and ripgrep's version are not compared."""
    return " ".join(re.sub(r"ripgrep \d[\d.]*", "ripgrep", text).split())


@pytest.mark.ripgrep
@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_gives_the_lines_that_it_shows(example, sample, tmp_path):
    """An example may leave out whole lines, and `…` stands for any text.

    Each has a data folder of its own, or the session that Ask saves would become `last`.
    """
    for step in re.split(r"^\$ ", example, flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        output = rest = plain(
            run(command, sample / "shop", sample, XDG_DATA_HOME=str(tmp_path)).stdout
        )
        for piece in filter(None, map(plain, re.split(r"[\n…]", shown))):
            assert piece in rest, output
            rest = rest.partition(piece)[2]

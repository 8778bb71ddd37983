"""Keeps every test away from the user's own home, settings and terminal."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

from support.trees import write_tree

# Textual reads some of these when it is imported, so a fixture would be too late.
for name in ("NO_COLOR", "TEXTUAL_THEME", "ALLOWED_ROOTS", "RIPGREP_CONFIG_PATH"):
    os.environ.pop(name, None)

# A background job starts with Ctrl-C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

MOVES_USER_FILES = ("XDG_", "GIT_CONFIG", "CLAUDE_", "MIMOCODE_", "OPENCLAW_", "PI_CODING_")
MODEL_CACHE = Path(__file__).parent.parent / ".pytest_cache" / "models"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate, Phase.shrink],
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test rather than skip it")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


def pytest_configure(config):
    config.addinivalue_line("markers", "ripgrep: needs ripgrep on PATH")


def pytest_sessionstart():
    """A search embeds if the model is on disk, so no test may depend on who downloaded it."""
    if not any(MODEL_CACHE.rglob("*.onnx")):
        command = [sys.executable, "-m", "grepglass.search.semantic.download", ""]
        subprocess.run(command, env=os.environ | {"FASTEMBED_CACHE_PATH": str(MODEL_CACHE)})


def pytest_runtest_setup(item):
    if item.get_closest_marker("ripgrep") and not shutil.which("rg"):
        pytest.skip("ripgrep is not on PATH")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty home folder. Only the downloaded embedding model is shared between tests."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    for name in list(os.environ):
        if name.startswith(MOVES_USER_FILES) or name.endswith("_HOME"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("FASTEMBED_CACHE_PATH", str(MODEL_CACHE))
    return folder


@pytest.fixture
def no_model(home, monkeypatch):
    """The embedding model has not been downloaded, so a search goes by keywords alone."""
    monkeypatch.setenv("FASTEMBED_CACHE_PATH", str(home / "models"))


@pytest.fixture
def tree(tmp_path):
    """Call with `{name: body}`, and `git=True` for a repository; gives the root."""
    return lambda files, git=False: write_tree(tmp_path / "project", files, git=git)

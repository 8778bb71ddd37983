import shutil

import pytest
from textual.notifications import Notification

from grepglass.search import Engine
from grepglass.search.backends.matcher import Matcher
from grepglass.tui import keys
from grepglass.tui.app import GrepglassApp
from grepglass.tui.workspace import status_bar

from support.app import User
from support.shop import write_shop

HOME_LENGTH = 160


def pytest_configure(config):
    # The snapshots of skipped tests would count as unused, and fail the run.
    if not shutil.which("rg"):
        config.option.warn_unused_snapshots = True


@pytest.fixture(autouse=True)
def home(home, request, monkeypatch):
    """Some replies hold full paths, so a snapshot's token counts follow the folder's length."""
    if "snap_compare" in request.fixturenames:
        home /= "x" * (HOME_LENGTH - len(str(home)))
        home.mkdir()
        monkeypatch.setenv("HOME", str(home))
    return home


@pytest.fixture(autouse=True)
def lasting_notifications(monkeypatch):
    """On a busy machine one could expire before the test has read it."""
    monkeypatch.setattr(Notification, "has_expired", False)


@pytest.fixture(autouse=True)
def terminal_with_function_keys(monkeypatch):
    """The keys that the screen names depend on the terminal and the system."""
    monkeypatch.delenv("TERM_PROGRAM", raising=False)
    monkeypatch.setattr(keys, "_is_mac", lambda: False)


@pytest.fixture
def shop(home):
    return write_shop(home / "shop")


@pytest.fixture
def app_matches(snap_compare, monkeypatch):
    """Runs `script(user)`, which asserts the numbers, then compares the screen with its snapshot.

    Keep the root inside the home folder, so that the header shows no temporary path.
    """
    monkeypatch.setattr(Matcher, "version", lambda self: "15.2.0")
    monkeypatch.setattr(status_bar, "duration", lambda seconds: "14 ms")

    def compare(app, script, size=(120, 36)):
        async def run_before(pilot):
            user = User(pilot)
            await user.settle()
            await script(user)

        return snap_compare(app, terminal_size=size, run_before=run_before)

    return compare


@pytest.fixture
def root_matches(app_matches):
    """As `app_matches`, for the app as it opens on a root."""

    def compare(root, script, size=(120, 36), tab="grep"):
        with Engine(root) as engine:
            return app_matches(GrepglassApp(engine, tab), script, size)

    return compare

import time
from contextlib import asynccontextmanager

import pytest

from grepglass.search import Engine
from grepglass.tui.demo.sample import temporary_sample
from grepglass.tui.demo.script import STEPS
from grepglass.tui.demo.tour import DemoApp

from support.app import app_test, driving

TOUR = (
    ("sessions", "cut at 20 of 27 matches", ["Files", "call"]),
    ("sessions", "saw 25 of the 26 uses", ["▲ Renamed issue_refund", "workers/nightly.py:15"]),
    ("grep", "hid the 7 matches", ["replay agrees.  ", "sees nothing below", "nightly.py:15"]),
    ("semantic", "wrote split_by_price", ["def allocate(", "def split_by_price("]),
    ("compare", "one gets 50 lines", ["▶ A claude-code", "Who sees what"]),
    ("sessions", "Across 12 sessions", ["Split shop/admin.py"]),
)
"""For each step: its tab, some of its caption, and what the pane above the caption shows."""


@asynccontextmanager
async def touring(size=(120, 36), change=lambda root: None):
    with temporary_sample(time.time()) as sample, Engine(sample.root) as engine:
        change(sample.root)
        async with driving(DemoApp(engine, sample), size) as user:
            yield user


def caption(user):
    return str(user.app.tour.caption.content)


@pytest.mark.usefixtures("no_model")
@app_test
async def test_every_step_shows_what_it_says_on_a_small_screen_with_no_model():
    assert len(TOUR) == len(STEPS)
    async with touring((80, 24)) as user:
        for tab, said, shown in TOUR:
            assert (user.workspace.tab.name, said in caption(user)) == (tab, True), caption(user)
            above = "\n".join(user.lines()[: user.app.tour.region.y])
            assert [text for text in shown if text not in above] == [], above
            assert user.app.tour.size.height == 3
            await user.press("enter")
        assert "your own sessions" in user.screen()
        await user.press("enter")
        assert not user.app.wants_own_sessions
        await user.pilot.press("y")  # The app quits, so it will never settle.
        assert user.app.wants_own_sessions


@app_test
async def test_the_map_ends_on_the_missed_file_and_leaving_returns_the_keys_to_the_app():
    async with touring() as user:
        session = user.app.sessions.session
        while session.is_playing:
            session.play_on()
        await user.settle()
        assert "nightly.py" in user.selected()[0]
        await user.press("left", "right", "right", "left", "y")
        assert "2/6" in user.screen()
        await user.press("escape")
        assert "your own sessions" in user.screen()
        await user.press("escape", "y", "left")
        assert "your own sessions" not in user.screen()
        assert "before call 31 of 31" in user.screen()
        assert not user.app.wants_own_sessions


@app_test
async def test_the_tour_says_so_if_the_sample_was_changed():
    def mend(root):
        (root / ".git").rename(root / "git")
        (root / "workers/nightly.py").unlink()

    async with touring(change=mend) as user:
        assert "The sample no longer shows" in caption(user)

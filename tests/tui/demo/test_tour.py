import time

import pytest

from grepglass.search import Call
from grepglass.tui.demo.repository import GATEWAY, UNIQUE_INDEX
from grepglass.tui.demo.sample import temporary_sample, write_sample
from grepglass.tui.demo.script import STEPS
from grepglass.tui.demo.tour import DemoApp

from support.app import app_test, driving
from support.logs import load

TOUR = (
    ("sessions", "replayed its 5 searches and reads, and put ▲ on the 1", "▲ Denied"),
    ("sessions", "stopped at 100 of 140 files", "showed 100 of its 140"),
    ("find", "The migration is number 101", UNIQUE_INDEX),
    ("find", "finds 1 file", UNIQUE_INDEX),
    ("sessions", "no matches", GATEWAY),
    ("grep", ".gitignore:3 shop/generated/", f"{GATEWAY}:9"),
    ("sessions", "line 42, so the agent read the file from offset=42", "one line past the match"),
    ("grep", "began at line 43", "42  checks.require_not_refunded"),
    ("sessions", "Press F4", f"{GATEWAY}:9"),
    ("compare", "one gets 50 lines and another 141", "qwen-code"),
    ("sessions", "^X O sorts it", "▲ 1 misled"),
    ("sessions", "grepglass report", None),
)


@pytest.fixture
def sample(home):
    return write_sample(home, time.time())


def caption(user):
    return str(user.app.tour.query_one("Static").content)


def test_the_log_holds_the_engines_own_replies_and_is_removed_on_exit():
    with temporary_sample(time.time()) as sample:
        session = load("last", sample.home, sample.home / "shop")
        assert (session.harness, session.skipped) == ("qwen-code", {})
        assert session.title.startswith("Sample")
        replies = [sample.engine.call(Call(call.tool, call.args)).text for call in session.calls]
        assert [call.text for call in session.calls] == replies
    assert not sample.home.exists()


@app_test
async def test_every_step_shows_what_it_says_with_no_program_installed(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home / "bin"))
    assert len(TOUR) == len(STEPS)
    async with driving(DemoApp(write_sample(home, time.time())), (80, 24)) as user:
        for tab, said, selected in TOUR:
            assert (user.workspace.tab.name, said in caption(user)) == (tab, True), caption(user)
            assert selected is None or selected in user.selected()[0]
            assert user.app.tour.size.height == 4
            assert user.app.tour.region.y >= user.workspace.status.region.bottom
            await user.press("enter")
        assert "Your turn" in caption(user)
        assert "5 sessions" in user.screen()
        assert "Changes worth making" in user.screen()
        await user.press("escape", *"ledger", "enter")
        assert "3 wasted calls" in user.words()


@app_test
async def test_the_tour_steps_back_and_a_skip_returns_the_keys_to_the_app(sample):
    async with driving(DemoApp(sample)) as user:
        await user.press("left", "right", "right", "left")
        assert "2/12" in user.screen()
        assert user.workspace.tab.name == "sessions"
        await user.press("escape", "enter")
        assert "Your turn" in caption(user)
        assert ", as logged; replay agrees." in user.words()


@app_test
async def test_the_tour_says_so_if_the_sample_was_changed(sample):
    (sample.home / "shop" / ".gitignore").unlink()
    (sample.home / "shop" / GATEWAY).unlink()
    async with driving(DemoApp(sample)) as user:
        await user.press(*["enter"] * 4)
        assert "The sample no longer shows" in caption(user)


@pytest.mark.ripgrep
@pytest.mark.parametrize(("step", "size"), [(4, (120, 36)), (5, (80, 24))], ids=["why", "small"])
def test_a_step(app_matches, home, step, size):
    app = DemoApp(write_sample(home, time.time()))

    async def script(user):
        await user.press(*["enter"] * step)
        assert TOUR[step][1] in caption(user)
        assert f"{GATEWAY}:9" in user.screen()

    assert app_matches(app, script, size)

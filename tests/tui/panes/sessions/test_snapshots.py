"""Each view and error state, with its numbers. To refresh them, add `--snapshot-update`."""

import time

import pytest

from grepglass.tui.panes.sessions.listing import columns

from support.logs import START
from support.session_pane import Log, app_on, commit_all, healthy, misled, text_in, wasteful

pytestmark = pytest.mark.ripgrep
SMALL, USUAL = (80, 24), (120, 36)
EACH_LOOK = pytest.mark.parametrize(
    ("theme", "size"), [("dark", USUAL), ("light", SMALL)], ids=["dark", "light-small"]
)


def shows(user, *texts):
    words = text_in(user, user.workspace)
    for text in texts:
        assert text in words


@EACH_LOOK
def test_review(app_matches, app, theme, size):
    async def script(user):
        user.app.theme = theme
        shows(user, "It read 3 files and changed 1.", "jobs/nightly.py:3", "after call 6 of 6")

    assert app_matches(app, script, size)


@EACH_LOOK
def test_timeline(app_matches, app, theme, size):
    async def script(user):
        user.app.theme = theme
        await user.press("2", *["left"] * 5)
        shows(user, "2 Grep ‹issue_refund› shop/routes.py 6 of 24", "before call 2 of 6")
        shows(user, "the agent sees nothing below", "CAPPED 6 of 24", "hidden 18")

    assert app_matches(app, script, size)


@EACH_LOOK
def test_files(app_matches, app, theme, size):
    async def script(user):
        user.app.theme = theme
        await user.press("3")
        shows(user, "saw 4 of 8")
        await user.press("end", "up")
        shows(user, "call 2 hid 18", "forgotten at 5")
        assert user.pane.session.detail.page.state.plain == "saw 6 of 24 lines"

    assert app_matches(app, script, size)


@EACH_LOOK
def test_context(app_matches, app, theme, size):
    async def script(user):
        user.app.theme = theme
        await user.press("4")
        shows(user, "2.3k ┤", "2.1k at request 7", "there at the start", "94% 14k")

    assert app_matches(app, script, size)


def test_a_diff_and_a_failed_run(app_matches, app):
    async def script(user):
        await user.press("2", "left", "left", "left")
        shows(user, "shop/refunds.py +1 −1")
        await user.press("right")
        shows(user, "$ python -m pytest jobs failed", "3 · refunds.issue_refund(stuck_order)")

    assert app_matches(app, script)


def test_files_with_only_the_log(app_matches, engine, home, root):
    log = healthy(root, cwd="/srv/shop").greps("route").write(home)
    log.write_text(log.read_text() + '{"type": "mess\n')

    async def script(user):
        await user.press("3", "down", "down")
        shows(user, "the files in the log", "! Only the log is checked", "read 1×")
        await user.press("tab")
        shows(user, "saw 30 lines")
        shows(user, "/srv/shop, is not on this machine", "1 █ cart_step_1 = 0")

    assert app_matches(app_on(engine, log), script, SMALL)


def test_a_subagents_missing_log_leaves_the_rest_unknown(app_matches, engine, home, root):
    commit_all(root, -60)
    log = healthy(root).calls("Task", "Nothing else matters.", prompt="Look around")

    async def script(user):
        await user.press("3")
        shows(user, "█ in context 1", "? not known 7")

    assert app_matches(app_on(engine, log.write(home)), script)


def test_a_session_that_has_only_begun(app_matches, engine, home, root):
    log = Log(root, "Make refunds partial").write(home, is_running=True)

    async def script(user):
        for key in "143":
            await user.press(key, "left", "right", "space", "enter")
        await user.press("2")
        shows(user, "● running · before any call", "no request yet", "0 calls")

    assert app_matches(app_on(engine, log), script, SMALL)


def test_the_list(app_matches, monkeypatch, engine, home, root):
    misled(root, session_id="old").write(home)
    wasteful(root, session_id="middle", second=1000).write(home)
    healthy(root, session_id="new", second=3600).write(home, is_running=True)
    healthy(root, "Somewhere else", session_id="far", cwd="/srv/other").write(home)
    age = columns.age_text
    monkeypatch.setattr(columns, "age_text", lambda s: age(s - time.time() + START + 9000))

    async def script(user):
        shows(user, "3 in this project", "● running What is the first step? no sign")
        shows(user, "2h Where is tax_rate defined? ▲ 1 misled", "Somewhere else log only")

    assert app_matches(app_on(engine), script)


def test_no_sessions(app_matches, monkeypatch, engine):
    async def script(user):
        shows(user, "No agent has left a session under ~.", "grepglass demo")

    monkeypatch.setattr(f"{columns.__package__}.session_list.log_formats", lambda: ["pi"])
    assert app_matches(app_on(engine), script, SMALL)

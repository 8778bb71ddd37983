"""Logs that are still being written."""

import pytest
from textual import events

from grepglass.tui.panes.sessions import progress

from support.app import app_test, driving, running
from support.session_pane import Log, app_on, healthy, misled, text_in


@pytest.fixture
def app(engine, home, log):
    return app_on(engine, log.write(home, is_running=True))


async def grow(user, log, home):
    log.write(home, is_running=True)
    user.workspace.panes["sessions"].session.poll()
    await user.settle()


@app_test
async def test_a_running_session_follows_until_the_cursor_is_moved(app, home, log):
    async with driving(app) as user:
        session = user.pane.session
        assert "● running · after call 6 of 6" in user.screen()
        await grow(user, log.reads("jobs/weekly.py"), home)
        assert "after call 7 of 7" in user.screen()
        assert "print('weekly')" in text_in(user, session.detail)
        await user.press("up")
        await grow(user, log.reads("docs/shipping.md"), home)
        assert "before call 7 of 8" in user.screen()
        assert "print('weekly')" in text_in(user, session.detail)
        await user.press("end")
        await grow(user, log.says("All done now."), home)
        assert "All done now." in text_in(user, session.detail)


@app_test
async def test_the_view_stays_where_the_mouse_has_scrolled_it(app, home, log):
    async with driving(app, (80, 24)) as user:
        view = user.pane.session.view
        assert view.scroll_y > 0
        for _ in range(5):
            view.post_message(events.MouseScrollUp(view, 1, 1, 0, 0, 0, False, False, False))
        await user.settle()
        await grow(user, log.reads("jobs/weekly.py"), home)
        assert view.scroll_y == 0


@app_test
async def test_a_log_that_goes_and_is_replaced_is_still_followed(app, home, log, root):
    async with driving(app) as user:
        await user.press("left")
        log.write(home).unlink()
        user.pane.session.poll()
        await user.settle()
        assert "! Shown as last read" in user.screen()
        assert "before call 6 of 6" in user.screen()
        await grow(user, Log(root, "Start again").reads("jobs/weekly.py"), home)
        assert "Start again" in user.lines()[1]
        assert "after call 1 of 1" in user.screen()
        assert "Shown as last read" not in user.screen()


@app_test
async def test_the_map_and_the_lens_follow_too(app, home, log):
    async with driving(app) as user:
        await user.press("3")
        await grow(user, log.reads("jobs/weekly.py"), home)
        assert user.pane.session.view.key == "jobs/weekly.py"
        await user.go("grep")
        await user.type("Rule 1 of shipping")
        assert "saw 0 of 1" in user.screen()
        await grow(user, log.reads("docs/shipping.md"), home)
        assert "saw 1 of 1" in user.screen()


@app_test
async def test_a_cached_verdict_holds_until_the_new_one_is_ready(engine, home, root, monkeypatch):
    misled(root).write(home)
    async with driving(app_on(engine)) as user:
        cached = text_in(user, user.pane.list.query_one("#preview"))
        assert "Not audited" not in cached
        monkeypatch.setattr(progress, "review_of", lambda audit: None)
        await user.press("enter")
        assert cached in text_in(user, user.pane.session.head)


@app_test
async def test_a_new_log_appears_in_the_list_marked_as_running(engine, home, root):
    misled(root).write(home)
    async with driving(app_on(engine)) as user:
        assert "running" not in user.screen()
        healthy(root, session_id="b2").write(home, is_running=True)
        user.pane.list.poll()
        await user.settle()
        assert "● running What is the first step?" in user.words()
        assert "Where is tax_rate" in user.selected()[0]


@app_test
async def test_the_recent_sessions_are_this_projects_and_open_on_enter(home, root):
    healthy(root, "Somewhere else", session_id="far", cwd="/srv/other").write(home)
    async with running(root) as user:
        recent = user.pane.recent
        assert "None yet" in text_in(user, recent)
        assert not recent.open_selected()
        misled(root, session_id="earlier").write(home)
        recent.poll()
        await user.settle()
        healthy(root).write(home, is_running=True)
        recent.poll()
        await user.settle()
        assert "● running What is the first step?" in text_in(user, recent)
        assert "Somewhere else" not in user.screen()
        await user.type("refund")
        assert "What is the first step?" not in user.screen()
        await user.press("ctrl+u", "enter")
        assert "● running · after call 1 of 1" in user.screen()

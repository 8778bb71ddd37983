"""The list of sessions, and its overview."""

import asyncio

import pytest

from grepglass.search.sessions import SessionDigester, sessions_at
from grepglass.tui.panes.sessions.listing.table import without_boilerplate

from support.app import app_test, driving, running
from support.bundles import contracts_zip
from support.logs import write
from support.session_pane import Log, app_on, healthy, misled, text_in, wasteful

MISLED, HEALTHY, WASTEFUL = "Where is", "What is the first", "Which steps"


@pytest.fixture
def logs(home, root):
    """Three sessions of this project. The healthy one is the newest."""
    return [
        misled(root, session_id="old").write(home),
        wasteful(root, session_id="middle", second=1000).write(home),
        healthy(root, session_id="new", second=3600).write(home),
    ]


def table(user):
    return text_in(user, user.pane.list.outline)


def order_on_screen(user):
    return sorted(
        (t for t in (MISLED, HEALTHY, WASTEFUL) if t in table(user)), key=table(user).index
    )


@app_test
async def test_a_column_that_holds_one_value_is_left_out(engine, home, root, logs):
    async with driving(app_on(engine)) as user:
        assert "verdict" in table(user)
        assert not {"agent", "branch", "folder", "claude-code", "main"} & set(table(user).split())
        healthy(root, session_id="far", cwd="/srv/other").write(home)
        user.pane.list.poll()
        await user.settle()
        assert "folder" in table(user).split()
        assert "Other folders 1 session" in table(user)


def test_an_opening_that_starts_many_titles_is_left_out():
    plans = [f"Implement the following plan: {name}" for name in ("Add tax", "Add fees", "Fix it")]
    others = ["Implement the cart", "Review this diff now", "Review this diff again"]
    shortened = without_boilerplate([*plans, *others])
    assert list(shortened.values()) == ["… Add tax", "… Add fees", "… Fix it", *others]


@app_test
async def test_one_command_sorts_by_each_column_in_turn(engine, logs):
    async with driving(app_on(engine)) as user:
        assert order_on_screen(user) == [HEALTHY, WASTEFUL, MISLED]
        await user.press("ctrl+x", "O", "escape")
        assert "▾verdict" in table(user)
        assert MISLED in user.selected()[0]
        while "▾calls" not in table(user):
            await user.press("ctrl+x", "O", "escape")
        assert order_on_screen(user)[0] == WASTEFUL


@pytest.mark.parametrize(
    ("typed", "found"),
    [("FIRST claude", [HEALTHY]), ("stp13", [WASTEFUL]), ("def taxrate", [MISLED]), ("zebra", [])],
)
@app_test
async def test_the_filter_is_fuzzy_and_searches_prompts_and_patterns(engine, logs, typed, found):
    async with driving(app_on(engine)) as user:
        await user.type(typed)
        assert order_on_screen(user) == found


@app_test
async def test_the_filter_takes_the_path_of_a_log(engine, logs, tmp_path):
    async with driving(app_on(engine)) as user:
        await user.type(str(write(tmp_path / "notes.txt", "no log")))
        await user.press("enter")
        assert "is no session log" in text_in(user, user.pane)
        await user.type(str(logs[0]))
        await user.press("enter")
        assert user.pane.session.progress.audit.session.id == "old"
        await user.press("escape")
        assert "3 in this project" in user.words()


@app_test
async def test_the_overview_has_the_totals_of_the_audits_and_follows_the_filter(engine, logs):
    verdicts = [SessionDigester().digest(sessions_at(log)[0]).verdict for log in logs]
    async with driving(app_on(engine), (120, 60)) as user:
        overview = user.pane.list.overview
        assert str(sum(verdicts[1:], verdicts[0])) in text_in(user, overview)
        await user.type("first step")
        assert str(verdicts[2]) in text_in(user, overview)


@pytest.mark.parametrize(("has_root", "count"), [(False, 3), (True, 1)])
@app_test
async def test_leaving_a_named_session_lists_the_others_unless_a_root_was_given(
    engine, logs, root, has_root, count
):
    async with driving(app_on(engine, logs[0], root=str(root) if has_root else None)) as user:
        await user.press("escape")
        assert len(order_on_screen(user)) == count


@app_test
async def test_a_long_list_scrolls_and_gives_way_to_a_focused_overview(engine, home, root):
    for number in range(20):
        Log(root, f"Task number{number}", session_id=f"s{number}", second=-number).write(home)
    async with driving(app_on(engine), (80, 24)) as user:
        await user.press(*["pagedown"] * 4)
        assert "number19" in user.selected()[0]
        await user.press("tab")
        assert user.pane.list.overview.size.height >= 12


@app_test
async def test_a_log_that_cannot_be_audited_costs_only_its_own_row(engine, logs):
    app = app_on(engine, logs[0].parent)
    logs[0].unlink()
    async with driving(app) as user:
        assert (table(user).count("unreadable"), table(user).count("no sign")) == (1, 2)
        assert "1 log could not be read." in text_in(user, user.pane.list.overview)


@app_test
async def test_an_archives_own_sessions_are_this_projects(home):
    async with running(contracts_zip(home), tab="ask") as user:
        await user.type("assignment")
        await user.press("enter", "ctrl+t")
        assert "1 in this project" in user.words()


@app_test
async def test_leaving_the_list_stops_the_work_on_its_overview(engine, logs, monkeypatch):
    tokens = []

    def report_until_cancelled(self, digested, *, unreadable, cancel):
        tokens.append(cancel)
        cancel.sleep(3600)

    async with driving(app_on(engine)) as user:
        monkeypatch.setattr(SessionDigester, "report", report_until_cancelled)
        user.pane.list.redraw()
        while not tokens:
            await asyncio.sleep(0.01)
        await user.workspace.show_tab("grep")
        await user.settle()
        assert all(token.cancelled for token in tokens)

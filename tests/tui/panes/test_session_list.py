import time
from dataclasses import replace

import pytest

from grepglass.search.sessions import SessionDigester, sessions_at
from grepglass.tui.panes.sessions import session_rows

from support.app import app_test, driving, running
from support.bundles import contracts_zip
from support.logs import START, write
from support.session_pane import app_on, healthy, misled, wasteful, write_log

MISLED, HEALTHY, WASTEFUL = "Where is", "What is the first", "Which steps"


@pytest.fixture
def logs(home, root):
    """Three sessions of this project. The healthy one is the newest."""
    return [
        write_log(home, misled(root, "old", str(root))),
        write_log(home, wasteful(root, "middle", str(root), second=1000)),
        write_log(home, healthy(root, "new", str(root), second=3600)),
    ]


def order_on_screen(user):
    titles = [title for title in (MISLED, HEALTHY, WASTEFUL) if title in user.screen()]
    return sorted(titles, key=user.screen().index)


def test_the_list(app_matches, monkeypatch, engine, home, root, logs):
    write_log(home, misled(root, "away", second=5000))
    age = session_rows.age_text
    monkeypatch.setattr(session_rows, "age_text", lambda s: age(s - time.time() + START + 9000))

    async def script(user):
        listed = [" ".join(line.split()).strip("─ ") for line in user.lines()[4:10]]
        assert listed[0] == "3 sessions in this project"
        assert listed[1].startswith("▶ 1h no sign 0 ~")
        assert listed[2].startswith("2h no sign 2 ~")
        assert listed[3].startswith("2h ▲ 1 misled 0 ~")
        assert listed[4] == "1 session in other folders"
        assert listed[5].startswith("1h log only")

    assert app_matches(app_on(engine), script, (80, 24))


def test_no_sessions(app_matches, monkeypatch, engine):
    async def script(user):
        assert "No agent has left a session under ~." in user.words()
        assert "grepglass demo" in user.words()

    monkeypatch.setattr("grepglass.tui.panes.sessions.session_list.log_formats", lambda: ["pi"])
    assert app_matches(app_on(engine), script, (80, 24))


@app_test
async def test_one_key_sorts_by_each_column_in_turn(engine, logs):
    async with driving(app_on(engine)) as user:
        assert order_on_screen(user) == [HEALTHY, WASTEFUL, MISLED]
        for column, first in (("verdict", MISLED), ("wasted", WASTEFUL), ("tokens", MISLED)):
            await user.press("ctrl+n")
            assert f"▾{column}" in user.screen()
            assert order_on_screen(user)[0] == first
            assert first in user.selected()[0]


def test_sorting_by_branch_puts_sessions_with_none_last(logs):
    (summary,) = sessions_at(logs[0])
    listed = [
        session_rows.ListedSession(replace(summary, branch=branch), True)
        for branch in (None, "main", "fix")
    ]
    in_order = session_rows.sorted_by(listed, session_rows.SortColumn.BRANCH)
    assert [session.branch for session in in_order] == ["fix", "main", ""]


@pytest.mark.parametrize(
    ("typed", "found"),
    [("FIRST pi", [HEALTHY]), ("stp13", [WASTEFUL]), ("def taxrate", [MISLED]), ("zebra", [])],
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
        assert "is no session log" in user.words()
        await user.type(str(logs[0]))
        await user.press("enter")
        assert "1 call misled the agent." in user.words()
        await user.press("escape")
        assert "3 sessions in this project" in user.words()


@app_test
async def test_the_overview_has_the_totals_of_the_audits_and_follows_the_filter(engine, logs):
    verdicts = [SessionDigester().digest(sessions_at(log)[0]).verdict for log in logs]
    async with driving(app_on(engine), (120, 60)) as user:
        await user.press("f3")
        assert str(sum(verdicts[1:], verdicts[0])) in user.words()
        assert "a stray quote in the pattern 2 1" in user.words()
        await user.type("first step")
        assert str(verdicts[2]) in user.words()
        await user.press("escape")
        assert order_on_screen(user) == [HEALTHY]


@app_test
async def test_a_log_that_cannot_be_audited_costs_only_its_own_row(engine, logs):
    app = app_on(engine, logs[0].parent)
    logs[0].unlink()
    async with driving(app) as user:
        assert user.screen().count("unreadable") == 1
        assert user.screen().count("no sign") == 2
        await user.press("f3")
        assert "1 log could not be read." in user.words()


@app_test
async def test_an_archives_own_sessions_are_this_projects(home):
    async with running(contracts_zip(home), tab="ask") as user:
        await user.type("assignment")
        await user.press("enter", "ctrl+t")
        assert "1 session in this project" in user.words()

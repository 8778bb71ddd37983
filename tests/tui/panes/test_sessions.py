import subprocess
import time

import pytest

from grepglass.search import Engine
from grepglass.tui.panes.sessions import chooser

from support.app import app_test, driving, running
from support.bundles import contracts_zip
from support.logs import START, lines, write
from support.session_pane import (
    app_on,
    called,
    healthy,
    misled,
    said,
    write_log,
    write_project,
)


@pytest.fixture
def root(home):
    return write_project(home)


@pytest.fixture
def engine(root):
    with Engine(root) as engine:
        yield engine


@pytest.fixture
def log(home, root):
    return write_log(home, misled(root))


@pytest.fixture
def app(engine, log, root):
    return app_on(engine, log, root=str(root))


@app_test
async def test_the_cause_is_two_keys_from_launch_and_the_call_a_third(home, root):
    write_log(home, misled(root, cwd=str(root)))
    async with running(root) as user:
        assert "sessions" not in user.workspace.panes
        await user.press("ctrl+t", "enter")
        assert "build/tax.py:1 matches and is ignored by .gitignore:1 build/" in user.words()
        await user.press("enter")
        assert (user.workspace.tab.name, user.pane.engine.profile.name) == ("grep", "pi")
        assert (user.pane.reply.shown, user.pane.reply.hidden_count) == (0, 1)
        assert "build/tax.py:1" in user.selected()[0]


@app_test
async def test_findings_come_round_in_order_of_rank(app):
    async with driving(app) as user:
        assert "finding 1 of 2 · from replay" in user.words()
        await user.press("ctrl+n")
        assert "finding 2 of 2 · from the log" in user.words()
        assert "CAPPED 100 of 121" in user.screen()
        await user.press("n")
        assert "finding 1 of 2" in user.words()
        await user.press("p")
        assert "finding 2 of 2" in user.words()


@app_test
async def test_the_log_decides_what_is_above_the_line(app, root):
    (root / "routes.py").write_text("route('/new')\n" * 3)
    async with driving(app) as user:
        await user.click('grep pattern="route"')
        assert "≠" in user.selected()[0]
        assert "Replay differs" in user.words()
        assert "routes.py changed after the call" in user.words()
        await user.press("enter")
        assert user.pane.reply.shown == 100
        assert "route('/page/1')" in user.words()


@app_test
async def test_a_read_opens_as_a_whole_call(app):
    async with driving(app) as user:
        await user.click('read path="cart.py"')
        await user.press("enter", "ctrl+n", "enter", "down")
        assert user.lines()[2].startswith(" call ")
        assert user.selected()[0].split()[1:3] == ["1", "step_1"]


@pytest.mark.ripgrep
@app_test
async def test_a_failure_that_read_as_empty_has_a_remedy(engine, home, root):
    failed = called(root, "bash", command="rg -n 'route(' 2>/dev/null | head -1")
    log = write_log(home, [*healthy(root), *failed])
    async with driving(app_on(engine, log, root=str(root))) as user:
        assert "a failure that read as empty" in user.selected()[0]
        assert "It missed routes.py:1. Remedy: bash" in user.words()


@app_test
async def test_follows_a_log_that_grows(app, log, root):
    async with driving(app) as user:

        async def grow(records):
            log.write_text(log.read_text() + lines(records))
            user.pane.session.poll()
            await user.settle()

        await grow(called(root, "grep", pattern="step_30"))
        assert "replayed 4 of 4" in user.words()
        assert "empty although matches exist" in user.selected()[0]
        await user.press("ctrl+f")
        await grow([said("The last step is 30.")])
        assert "following" in user.words()
        assert "The last step is 30." in user.selected()[0]
        await user.press("up")
        assert "following" not in user.words()
        await user.resize(80, 16)
        assert "tax_rate[/]" not in user.lines()[5]
        assert user.lines()[4].split()[3:6] == ["shown", "hidden", "tokens"]


@app_test
async def test_a_log_that_vanishes_stays_on_screen(app, log):
    async with driving(app) as user:
        log.unlink()
        user.pane.session.poll()
        await user.settle()
        assert "shown as last read" in user.notifications()
        assert "replayed 3 of 3" in user.words()


@app_test
async def test_a_tree_can_be_given_from_inside(engine, log, root):
    async with driving(app_on(engine, log)) as user:
        await user.press("enter")
        assert "What call 2 told the agent" in user.screen()
        await user.press("escape")
        await user.choose("ctrl+g", str(root / "nowhere"))
        assert "nowhere" in user.screen()
        assert len(user.app.screen_stack) == 2
        await user.type(str(root))
        await user.press("enter")
        assert "2 findings │ replayed 3 of 3" in user.words()


@pytest.mark.ripgrep
@app_test
async def test_replays_on_a_commit_and_removes_its_export(app, root):
    git = ["git", "-C", root, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "add", "."], check=True)
    subprocess.run([*git, "commit", "-qm", "Start"], check=True)
    async with driving(app) as user:
        await user.choose("ctrl+r", "HEAD")
        assert "1 finding │ replayed 3 of 3 at HEAD" in user.words()
        export = type(root)(user.pane.session.case.engine.roots.cwd)
        assert (export / "cart.py").exists()
    assert not export.exists()


@app_test
async def test_the_screen_is_not_saved_in_the_sessions_tree(
    engine, home, log, monkeypatch, tmp_path
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    async with driving(app_on(engine, log, root=str(home))) as user:
        await user.press("home", "f12")
    assert [len(list(folder.rglob("*.svg"))) for folder in (home, tmp_path)] == [0, 1]


@app_test
async def test_a_bad_commit_is_named(engine, log, root):
    async with driving(app_on(engine, log, root=str(root), at="no-such-commit")) as user:
        assert "That session cannot be opened" in user.words()
        assert "no-such-commit" in user.words()


@app_test
async def test_the_filter_narrows_and_takes_a_path(engine, home, root, log, tmp_path):
    write_log(home, healthy(root))
    async with driving(app_on(engine, home=home)) as user:
        await user.type("FIRST pi")
        assert "1 session in other folders" in user.words()
        await user.type(str(write(tmp_path / "notes.txt", "no log")))
        await user.press("enter")
        assert "is no session log" in user.words()
        await user.type(str(log))
        await user.press("enter")
        assert "replayed 0 of 3" in user.words()
        await user.press("escape")
        assert "2 sessions in other folders" in user.words()


@app_test
async def test_an_archives_own_sessions_are_this_projects(home):
    async with running(contracts_zip(home), tab="ask") as user:
        await user.type("assignment")
        await user.press("enter", "ctrl+t")
        assert "1 session in this project" in user.words()


@app_test
async def test_lists_the_files_seen_and_marks_their_lines(app):
    async with driving(app) as user:
        await user.press("f4", "backspace")
        assert "it saw lines of 2 files" in user.words()
        assert (user.viewer.location.row.path, user.viewer.location.seen) == ("cart.py", [(3, 7)])
        await user.press("down", "enter")
        assert "saw lines 1-100 of routes.py" in user.words()
        await user.press("escape")
        assert "finding 1 of 2" in user.words()


@pytest.mark.ripgrep
@pytest.mark.parametrize("size", [(120, 36), (80, 24)], ids=["wide", "small"])
def test_top_finding(app_matches, app, size):
    async def script(user):
        assert "2 findings │ replayed 3 of 3 │ 0 skipped" in user.words()
        assert '2 grep pattern="route" 100 21 ' in user.words()
        assert "[bold]tax_rate[/]" in user.words()
        assert 'Remedy: grep pattern="def tax_rate" path="build"' in user.words()

    assert app_matches(app, script, size)


@pytest.mark.ripgrep
def test_never_seen(app_matches, app):
    async def script(user):
        await user.press("f4")
        await user.type("routes.py:121")
        assert "never saw routes.py:121. Of that file it saw lines 1-100" in user.words()
        assert '2 grep pattern="route"' in user.selected()[0]

    assert app_matches(app, script)


def test_no_tree(app_matches, engine, log):
    log.write_text(log.read_text() + '{"type": "mess')

    async def script(user):
        assert "replayed 0 of 3 │ 1 skipped" in user.words()
        assert "/srv/shop, is not on this machine. ^G or --root" in user.words()
        assert "from the log alone" in user.words()
        assert '2 grep pattern="route" 100 ? ' in user.words()

    assert app_matches(app_on(engine, log), script, (80, 24))


def test_healthy(app_matches, engine, home, root):
    app = app_on(engine, write_log(home, healthy(root)), root=str(root))

    async def script(user):
        assert "0 findings │ replayed 1 of 1" in user.words()
        assert "No findings in 1 search or read, all replayed" in user.words()

    assert app_matches(app, script)


def test_session_list(app_matches, monkeypatch, engine, home, root):
    write_log(home, misled(root, "old", str(root)))
    write_log(home, healthy(root, "new", str(root), second=3600))
    write_log(home, misled(root, "away", second=5000))
    age = chooser.age_text
    monkeypatch.setattr(chooser, "age_text", lambda s: age(s - time.time() + START + 9000))

    async def script(user):
        listed = [" ".join(line.split()).strip("─ ") for line in user.lines()[3:8]]
        assert listed[0] == "2 sessions in this project"
        assert listed[1] == "▶ 1h pi What is the first step?"
        assert listed[3] == "1 session in other folders"

    assert app_matches(app_on(engine), script, (80, 24))


def test_no_sessions(app_matches, engine):
    async def script(user):
        assert "No agent has left a session under ~." in user.words()
        assert "grepglass demo" in user.words()

    assert app_matches(app_on(engine), script, (80, 24))

import subprocess
from pathlib import Path

import pytest

from grepglass.search.sessions import SessionDigester, sessions_at

from support.app import app_test, driving, running
from support.logs import lines, pi_call, pi_header
from support.session_pane import (
    app_on,
    called,
    commit_all,
    healthy,
    misled,
    said,
    wasteful,
    write_log,
)


@pytest.fixture
def log(home, root):
    return write_log(home, misled(root))


@pytest.fixture
def app(engine, log, root):
    return app_on(engine, log, root=str(root))


def viewer_text(user):
    region = user.viewer.region
    return "\n".join(line[region.x :].strip("│") for line in user.lines()[region.y : region.bottom])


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
async def test_a_session_opens_with_the_commands_verdict_and_the_contradiction(app, log, root):
    verdict = SessionDigester(str(root)).digest(sessions_at(log)[0]).verdict
    async with driving(app) as user:
        assert str(verdict) in user.words()
        assert "said “There is no tax_rate function in this repository.”" in user.words()
        assert "but build/tax.py:1 def tax_rate(region):" in user.words()
        assert user.viewer.row.path == "build/tax.py"


@app_test
async def test_notes_are_folded_until_the_cursor_steps_to_one(app):
    async with driving(app) as user:
        assert "▸ 1 note, with no sign of harm" in user.words()
        assert "capped and never continued" not in user.words()
        await user.press("ctrl+n")
        assert "note 1 of 1 · capped and never continued" in user.words()
        assert "CAPPED 100 of 121" in user.screen()
        await user.press("n")
        assert "misled 1 of 1" in user.words()
        await user.press("t")
        assert "▲ misled: empty although matches exist" in user.selected()[0]
        await user.press("p")
        assert "· note: capped and never continued" in user.selected()[0]


@app_test
async def test_wasted_calls_are_grouped_by_cause_and_enter_unfolds_them(engine, home, root):
    async with driving(app_on(engine, write_log(home, wasteful(root)), root=str(root))) as user:
        assert "▸ a stray quote in the pattern 2 calls ~" in user.words()
        assert user.words().count('‹step_13"›') == 1
        await user.press("enter", "down", "down")
        assert '3 grep ‹step_13"›' in user.selected()[0]
        assert "wasted 2 of 2" in user.words()


@app_test
async def test_the_log_decides_what_is_above_the_line_and_a_key_says_why_replay_differs(app, root):
    (root / "routes.py").write_text("route('/new')\n" * 3)
    async with driving(app) as user:
        await user.click("grep ‹route›")
        assert "≠" in user.selected()[0]
        assert "not verified; i says why" in user.words()
        assert "changed after the call" not in user.screen()
        await user.press("i")
        assert "routes.py changed after the call" in user.screen()
        await user.press("escape", "enter")
        assert user.pane.reply.shown == 100
        assert "route('/page/1')" in user.words()


@app_test
async def test_a_read_opens_as_a_whole_call(app):
    async with driving(app) as user:
        await user.click("read cart.py:3-7")
        await user.press("enter", "ctrl+n", "enter", "down")
        assert user.lines()[2].startswith('│ ❯ {"tool"')
        assert user.selected()[0].split()[1:3] == ["1", "step_1"]


@pytest.mark.ripgrep
@app_test
async def test_paths_in_a_command_are_relative_to_the_project(engine, home, root):
    command = f"cd {root} && rg -n step_7 {root}/cart.py {root}"
    log = write_log(home, [pi_header("a", str(root), 0), *called(root, "bash", command=command)])
    async with driving(app_on(engine, log)) as user:
        assert "$ rg -n step_7 cart.py . " in user.selected()[0]


@app_test
async def test_slash_searches_the_timeline_and_one_key_keeps_the_problem_calls(app):
    async with driving(app) as user:
        await user.choose("slash", "STEP_4")
        assert "1 match" in user.words()
        assert "read cart.py:3-7" in user.selected()[0]
        await user.press("escape")
        assert "read cart.py:3-7" in user.selected()[0]
        assert "‹route›" in user.words()
        await user.press("f")
        assert "2 empty, failed, capped or costly" in user.words()
        assert "read cart.py" not in user.words()
        await user.press("f")
        assert "read cart.py" in user.words()


@pytest.mark.parametrize("has_tree", [True, False])
@app_test
async def test_the_right_side_is_never_empty(engine, home, root, has_tree):
    log = write_log(home, [*misled(root), *called(root, "grep", pattern="absent_name")])
    async with driving(app_on(engine, log, root=str(root) if has_tree else None)) as user:
        await user.press("home")
        for _ in range(9):
            assert len(viewer_text(user).strip().splitlines()) > 1
            await user.press("down")
        assert "What call 4 told the agent" in viewer_text(user)
        assert "No matches found" in viewer_text(user)


@app_test
async def test_one_key_copies_a_finding_as_markdown_with_secrets_masked(engine, home, root):
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3lM6"
    records = misled(root)
    records[-1] = said(f"There is no tax_rate function in this repository, for token {secret}.")
    async with driving(app_on(engine, write_log(home, records), root=str(root))) as user:
        await user.press("c")
        for part in ("def tax_rate", "No matches found", "There is no tax", "ignored", "Remedy"):
            assert part in user.app.clipboard
        assert secret not in user.app.clipboard


@app_test
async def test_the_timeline_follows_a_log_that_grows(app, log, root):
    async with driving(app) as user:

        async def grow(records):
            log.write_text(log.read_text() + lines(records))
            user.pane.session.poll()
            await user.settle()

        await grow(called(root, "grep", pattern="step_30"))
        assert "4 of 4 verified" in user.words()
        assert "▲ call 3" in user.selected()[0]
        await user.press("ctrl+f")
        await grow([said("The last step is 30.")])
        assert "following" in user.words()
        assert "The last step is 30." in user.selected()[0]
        await user.press("up")
        assert "following" not in user.words()


@app_test
async def test_a_log_that_vanishes_stays_on_screen(app, log):
    async with driving(app) as user:
        log.unlink()
        user.pane.session.poll()
        await user.settle()
        assert "shown as last read" in user.notifications()
        assert "3 of 3 verified" in user.words()


@app_test
async def test_a_tree_can_be_given_from_inside(engine, log, root):
    async with driving(app_on(engine, log)) as user:
        await user.choose("ctrl+g", str(root / "nowhere"))
        assert "nowhere" in user.screen()
        assert len(user.app.screen_stack) == 2
        await user.type(str(root))
        await user.press("enter")
        assert "1 call misled the agent." in user.words()


@app_test
async def test_the_viewer_shows_a_file_as_it_was_at_the_call_and_names_the_commit(
    engine, home, root
):
    commit = commit_all(root, -60)
    edit = {
        "path": "cart.py",
        "edits": [{"oldText": "step_1 = 0\n", "newText": "# new\nstep_1 = 0\n"}],
    }
    records = [
        pi_header("a", str(root), 0),
        *called(root, "read", path="cart.py", offset=3, limit=2),
        *pi_call("edit", "edit", edit, "Successfully replaced 1 block(s) in cart.py."),
    ]
    (root / "cart.py").write_text("# new\n" + (root / "cart.py").read_text())
    log = write_log(home, [*records, *called(root, "grep", pattern="step_6 ")])
    (root / "cart.py").write_text("rewritten since\n")
    commit_all(root, 86_400)
    async with driving(app_on(engine, log)) as user:
        assert f"Files as at {commit[:9]}" in user.words()
        assert "at call 1" in viewer_text(user)
        assert "3 █ step_3 = 0" in viewer_text(user)
        await user.press("end")
        assert "1   # new" in viewer_text(user)
        assert "4 █ step_3 = 0" in viewer_text(user)
        copy = Path(user.viewer.location.engine.roots.cwd)
    assert not copy.exists()
    assert (root / "cart.py").read_text() == "rewritten since\n"


@app_test
async def test_another_starting_commit_can_be_chosen(app, root):
    commit_all(root, -60)
    (root / "cart.py").write_text("rewritten since\n")
    later = commit_all(root, 86_400)
    async with driving(app) as user:
        assert later[:9] not in user.words()
        await user.choose("ctrl+r", "HEAD")
        assert f"Files as at {later[:9]}" in user.words()


@app_test
async def test_the_viewer_says_when_a_file_may_not_be_what_the_agent_had(app, root):
    (root / "routes.py").write_text("route('/new')\n")
    async with driving(app) as user:
        assert "may have differed" not in viewer_text(user)
        await user.click("grep ‹route›")
        assert "may have differed: it was changed after" in " ".join(viewer_text(user).split())


@app_test
async def test_a_patchs_files_open_with_the_seen_lines_marked(engine, log, root, tmp_path):
    commit_all(root, -60)
    old = (root / "cart.py").read_text()
    (root / "cart.py").write_text(
        old.replace("step_4 = 0", "step_4 = 1").replace("20 = 0", "20 = 1")
    )
    patch = tmp_path / "fix.diff"
    patch.write_bytes(subprocess.check_output(["git", "-C", root, "diff"]))
    async with driving(app_on(engine, log, root=str(root), patch=str(patch))) as user:
        assert "The agent saw 1 of the 2 lines that the patch changes" in user.words()
        assert "✗ line 20 never seen" in user.selected()[0]
        assert "20   step_20 = 0" in viewer_text(user)
        await user.press("down")
        assert "✓ line 4 first seen in call 1" in user.selected()[0]
        assert "4 █ step_4 = 0" in viewer_text(user)
        await user.press("escape")
        await user.choose("P", "no-such-patch")
        assert "no-such-patch is neither a file nor a commit" in user.words()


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
async def test_ever_seen_lists_the_files_seen_and_takes_a_piece_of_text(app):
    async with driving(app) as user:
        await user.press("f4", "backspace")
        assert "it saw lines of 2 files" in user.words()
        assert (user.viewer.location.row.path, user.viewer.location.seen) == ("cart.py", [(3, 7)])
        await user.press("down", "enter")
        assert "saw lines 1-100 of routes.py" in user.words()
        await user.type("step_5")
        assert "saw “step_5” in 1 reply, first in call 1" in user.words()
        await user.type("/checkout")
        assert "never saw “/checkout”. It was at routes.py:121." in user.words()
        assert user.viewer.row.line == 121
        await user.press("escape")
        assert "misled 1 of 1" in user.words()


@app_test
async def test_on_a_small_screen_a_key_opens_the_file(app):
    async with driving(app, (80, 24)) as user:
        assert not user.viewer.display
        await user.press("right")
        assert user.viewer.view.has_focus
        assert "return 0.2" in user.screen()
        await user.press("escape")
        assert "▲ call 3" in user.selected()[0]


@pytest.mark.ripgrep
@pytest.mark.parametrize("size", [(120, 36), (80, 24)], ids=["wide", "small"])
def test_top_finding(app_matches, app, size):
    async def script(user):
        assert "1 call misled the agent. No wasted call was found. 3 of 3 verified." in user.words()
        assert "2 grep ‹route› 100 21 " in user.words()
        assert "[bold]tax_rate[/]" in user.words()
        assert 'Remedy: grep pattern="def tax_rate" path="build"' in user.words()

    assert app_matches(app, script, size)


@pytest.mark.ripgrep
def test_never_seen(app_matches, app):
    async def script(user):
        await user.press("f4")
        await user.type("routes.py:121")
        assert "never saw routes.py:121. Of that file it saw lines 1-100" in user.words()
        assert "2 grep ‹route›" in user.selected()[0]

    assert app_matches(app, script)


def test_no_tree(app_matches, engine, log):
    log.write_text(log.read_text() + '{"type": "mess')

    async def script(user):
        assert "No sign in the log alone" in user.words()
        assert "1 record skipped" in user.words()
        assert "/srv/shop, is not on this machine. ^G or --root" in user.words()
        assert "2 grep ‹route› 100 ? " in user.words()

    assert app_matches(app_on(engine, log), script, (80, 24))


def test_healthy(app_matches, engine, home, root):
    app = app_on(engine, write_log(home, healthy(root)), root=str(root))

    async def script(user):
        assert "No sign that search misled the agent." in user.words()
        assert "1 of 1 verified." in user.words()

    assert app_matches(app, script)

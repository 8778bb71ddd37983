"""An open session: its views, its cursor in time, and where Enter leads."""

import os
import subprocess
import time
from pathlib import Path

import pytest

from grepglass.search.sessions import open_audit, review_of

from support.app import app_test, driving, running
from support.repositories import DAY
from support.session_pane import Log, app_on, commit_all, misled, renaming, text_in, wasteful


def head(user):
    return text_in(user, user.pane.session.head)


def listed(user):
    return text_in(user, user.pane.session.box)


def detail(user):
    return text_in(user, user.pane.session.detail)


def selected(user):
    view = user.pane.session.view
    return " ".join(view.line(view.cursor, 70).plain.split())


async def go_to_call(user, number):
    user.pane.session.go_to_call(number)
    await user.settle()


@app_test
async def test_a_session_opens_on_the_review_that_the_command_gives(app, home, log):
    with open_audit(log.write(home)) as audit:
        summary = review_of(audit).summary
    async with driving(app, (200, 50)) as user:
        assert summary in head(user)
        assert "Rename issue_refund to [bold]refund_order[/] after call 6 of 6" in head(user)
        assert "context 2.3k at most · compacted once" in head(user)
        assert "Files changed 1" in listed(user)
        assert "4 of 4 searches and reads verified" in user.screen()


@app_test
async def test_the_cause_is_two_keys_from_launch_and_the_call_a_third(home, root):
    misled(root).write(home)
    async with running(root) as user:
        await user.press("ctrl+t", "enter")
        assert ".gitignore:1 build/" in detail(user)
        assert "def tax_rate(region):" in detail(user)
        await user.press("enter")
        assert (user.workspace.tab.name, user.pane.engine.profile.name) == ("grep", "claude-code")
        assert (user.pane.reply.shown, user.pane.reply.hidden_count) == (0, 1)
        assert "build/tax.py:1" in user.selected()[0]


@app_test
async def test_wasted_calls_stay_folded_until_enter(engine, home, root):
    async with driving(app_on(engine, wasteful(root).write(home))) as user:
        view = user.pane.session.view
        folded = view.length
        assert view.row.is_folded
        await user.press("enter")
        assert view.length > folded
        await user.press("enter")
        assert view.length == folded


@app_test
async def test_one_cursor_in_time_serves_every_view(app):
    async with driving(app) as user:
        await user.press("3", "left", "left", "left")
        assert "before call 4 of 6" in head(user)
        assert "saw 3 of 8" in listed(user)
        await user.press("2")
        assert selected(user).startswith("4 Edit shop/refunds.py")
        await user.press("up", "up", "4")
        assert "before call 2 of 6" in head(user)
        assert "Grep" not in listed(user)
        await user.press("3")
        assert "saw 1 of 8" in listed(user)
        await user.press(*["left"] * 3)
        assert "before call 1 of 6" in head(user)
        await user.press(*["right"] * 8)
        assert "after call 6 of 6" in head(user)


@app_test
async def test_playing_starts_over_follows_the_agent_and_stops_at_the_end(app, monkeypatch):
    monkeypatch.setattr("grepglass.tui.panes.sessions.session_view.PLAY_SECONDS", 3600)
    async with driving(app) as user:
        await user.press("3", "space")
        assert "▶ playing · before call 1 of 6" in head(user)
        visited = []
        while (session := user.pane.session).is_playing:
            session.play_on()
            await user.settle()
            visited.append(session.view.key)
        assert visited[:4] == [
            f"shop/{name}.py" for name in ("refunds", "routes", "cart", "refunds")
        ]
        assert len(visited) == 6


@app_test
async def test_a_click_on_the_sparkline_moves_in_time(app):
    async with driving(app) as user:
        await user.click("┊")
        assert "before call 5 of 6" in head(user)


@app_test
async def test_a_search_shows_what_it_got_above_the_line_and_what_it_did_not_below(app):
    async with driving(app, (120, 50)) as user:
        await go_to_call(user, 2)
        above, below = detail(user).split("the agent sees nothing below")
        assert (above.count("route("), below.count("◆ route(")) == (6, 18)
        assert "18 past the cap of 6" in below
        assert "CAPPED 6 of 24 │ hidden 18" in user.screen()
        await user.press("f3")
        assert "It was told" in detail(user)
        assert "route('/refund/7'" not in detail(user)


@app_test
async def test_the_log_decides_what_is_above_the_line_when_replay_differs(engine, home, root):
    path = Log(root, "Go").greps("route").write(home)
    (root / "shop/routes.py").write_text("route('/new')\n")
    async with driving(app_on(engine, path), (120, 50)) as user:
        await go_to_call(user, 1)
        assert "24 of ?" in selected(user)
        assert "route('/refund/24', issue_refund) what was hidden is not known" in detail(user)
        await user.press("f6")
        assert "routes.py changed after the call" in user.screen()


@pytest.mark.parametrize("has_tree", [True, False])
@app_test
async def test_an_edit_opens_as_a_diff(engine, home, root, has_tree):
    commit_all(root, -60)
    log = Log(root, "Go", cwd=None if has_tree else "/srv/shop")
    log.edits("shop/cart.py", "cart_step_9 = 0\n", "cart_step_9 = 1\nextra = 2\n")
    async with driving(app_on(engine, log.write(home))) as user:
        await go_to_call(user, 1)
        assert "shop/cart.py +2 −1" in detail(user)
        assert "− cart_step_9 = 0" in detail(user)
        assert ("10 + extra = 2 11 cart_step_10" in detail(user)) == has_tree


@app_test
async def test_a_failed_run_opens_at_the_line_that_it_names(app):
    async with driving(app) as user:
        await go_to_call(user, 5)
        assert detail(user).startswith("jobs/nightly.py never seen")
        assert "Call 5 $ python -m pytest jobs" in detail(user)
        assert user.pane.session.detail.view.place == ("jobs/nightly.py", 3, 5)


@app_test
async def test_a_compaction_lists_the_files_that_were_lost(app):
    async with driving(app) as user:
        await go_to_call(user, 4)
        await user.press("down")
        assert "lost lines of 2 files here. ▶ shop/refunds.py shop/routes.py" in detail(user)


@pytest.mark.parametrize("cwd", [None, "/srv/shop"], ids=["tree", "log-only"])
@app_test
async def test_the_detail_box_is_never_empty(engine, home, log, cwd):
    for record in log.records:
        record["cwd"] = cwd or record["cwd"]
    async with driving(app_on(engine, log.write(home))) as user:
        for key in "1234":
            await user.press(key, "home")
            view, last = user.pane.session.view, None
            while view.key != last:
                assert len(text_in(user, user.pane.session.detail.view)) > 10, selected(user)
                last = view.key
                await user.press("down")


@app_test
async def test_slash_keeps_the_entries_that_hold_some_text(app):
    async with driving(app) as user:
        await user.choose("slash", "CART_STEP_4")
        assert selected(user).startswith("3 ░ Read shop/cart.py")
        assert "Edit" not in listed(user)
        await user.press("escape")
        assert selected(user).startswith("3 ░ Read shop/cart.py")
        assert "Edit" in listed(user)
        await user.press("3")
        await user.choose("slash", "refunds")
        assert user.pane.session.files.keys_near_the_view == [
            "docs/refunds.md",
            "shop/refunds.py",
        ]


@app_test
async def test_enter_in_the_context_goes_to_the_call(app):
    async with driving(app) as user:
        await user.press("4")
        while not user.pane.session.view.call:
            await user.press("down")
        await user.press("enter")
        assert selected(user).startswith("1 Read shop/refunds.py")
        assert "before call 1 of 6" in head(user)


@app_test
async def test_enter_opens_a_file_as_it_was_and_its_copy_goes_with_the_app(app, root):
    async with driving(app) as user:
        await user.press("3", "left", "left", "left")
        await user.click("refunds.py")
        await user.press("enter")
        assert user.viewer.view.has_focus
        assert "1 █ def issue_refund(order):" in " ".join(user.screen().split())
        copy = Path(user.viewer.location.engine.roots.cwd)
        await user.press("escape")
        assert "before call 4 of 6" in head(user)
    assert not copy.exists()
    assert "refund_order" in (root / "shop/refunds.py").read_text()


@app_test
async def test_the_session_is_a_lens_on_grep_until_one_key_leaves(app):
    async with driving(app) as user:
        await user.go("grep")
        await user.type("def issue_refund|/refund/[67]'")
        assert "after call 6 of 6" in user.screen()
        assert "saw 1 of 2" in user.screen()
        await user.press(*["shift+left"] * 3)
        assert "before call 4 of 6" in user.screen()
        assert "saw 2 of 3" in user.screen()
        await user.press("ctrl+l")
        assert user.workspace.lens is None
        assert user.workspace.panes["sessions"].session is None
        assert user.pane.reply.shown == 2


@app_test
async def test_the_lens_says_about_where_a_files_past_is_not_known(app, root):
    """The ignored file was built after the session."""
    os.utime(root / "build/tax.py", (time.time() + 30 * DAY,) * 2)
    async with driving(app) as user:
        await user.go("grep")
        await user.type("def tax_rate")
        assert "hidden about 1" in user.screen()
        await user.press("ctrl+l")
        assert "hidden 1" in user.screen()


@app_test
async def test_the_status_bar_says_about_where_the_timeline_does(engine, home, root):
    commit_all(root, -60)
    log = misled(root).write(home)
    os.utime(root / "build/tax.py", (time.time() + 30 * DAY,) * 2)
    async with driving(app_on(engine, log)) as user:
        await go_to_call(user, 1)
        assert "0 of ~1" in selected(user)
        assert "hidden about 1" in user.screen()


@app_test
async def test_an_opened_search_has_its_rows_as_seen_and_coming_back_keeps_the_place(app):
    async with driving(app) as user:
        await go_to_call(user, 2)
        await user.press("enter")
        assert "saw 6 of 24" in user.screen()
        await user.press("ctrl+t")
        assert selected(user).startswith("2 Grep")


@app_test
async def test_f4_counts_the_places_of_a_text_and_lands_on_an_unseen_one(app):
    async with driving(app) as user:
        await user.choose("f4", "route('/refund/")
        assert "Lines that hold this very text saw 6 of 24" in listed(user)
        assert user.pane.session.detail.view.place == ("shop/routes.py", 7, None)
        await user.choose("f4", "shop/routes.py:9")
        assert "The calls that came closest 2 Grep" in listed(user)
        assert user.pane.session.detail.view.place[:2] == ("shop/routes.py", 9)


@app_test
async def test_a_patch_opens_with_the_lines_that_the_agent_never_saw(engine, home, root, tmp_path):
    commit_all(root, -60)
    path = Log(root, "Go").reads("shop/cart.py", offset=3, limit=5).write(home)
    cart = root / "shop/cart.py"
    cart.write_text(cart.read_text().replace("_4 = 0", "_4 = 1").replace("20 = 0", "20 = 1"))
    patch = tmp_path / "fix.diff"
    patch.write_bytes(subprocess.check_output(["git", "-C", root, "diff"]))
    async with driving(app_on(engine, path, patch=str(patch))) as user:
        assert "saw 1 of the 2 lines that the patch changes" in listed(user)
        assert selected(user).startswith("✗ line 20 never seen")
        assert "20 · cart_step_20 = 0" in detail(user)
        await user.press("end")
        assert selected(user) == "✓ line 4 first seen in call 1"
        assert "4 █ cart_step_4 = 0" in detail(user)
        await user.press("ctrl+x")
        await user.choose("P", "no-such-patch")
        assert "no-such-patch is neither a file nor a commit" in listed(user)


@app_test
async def test_one_key_copies_a_finding_as_markdown_with_secrets_masked(engine, home, root):
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3lM6"
    log = Log(root, "Where is tax_rate?").greps("def tax_rate")
    log.says(f"There is no tax_rate function in this repository, for token {secret}.")
    async with driving(app_on(engine, log.write(home))) as user:
        for view in "12":
            await user.press(view, "ctrl+y")
            assert "build/tax.py" in user.app.clipboard
            assert secret not in user.app.clipboard


@app_test
async def test_a_folder_or_a_commit_can_be_given_from_inside(engine, home, root):
    first = commit_all(root, -60)
    path = misled(root, cwd="/srv/shop").write(home)
    (root / "shop/cart.py").write_text("rewritten since\n")
    later = commit_all(root, 86_400)
    async with driving(app_on(engine, path)) as user:
        assert "! Only the log is checked; ^X T or --root" in user.screen()
        await user.press("ctrl+x")
        await user.choose("T", str(root / "nowhere"))
        assert len(user.app.screen_stack) == 2
        await user.type(str(root))
        await user.press("enter")
        assert f"files as at {first[:9]}" in user.screen()
        await user.press("ctrl+x")
        await user.choose("T", "HEAD")
        assert f"files as at {later[:9]}" in user.screen()


@app_test
async def test_a_bad_commit_is_named(engine, home, log):
    async with driving(app_on(engine, log.write(home), at="no-such-commit")) as user:
        assert "That session cannot be opened" in user.words()
        assert "no-such-commit" in user.words()


@app_test
async def test_the_screen_is_not_saved_in_the_sessions_tree(
    engine, home, log, monkeypatch, tmp_path
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    async with driving(app_on(engine, log.write(home), root=str(home))) as user:
        await user.press("f12")
    assert [len(list(folder.rglob("*.svg"))) for folder in (home, tmp_path)] == [0, 1]


@app_test
async def test_on_a_small_screen_tab_gives_the_detail_box_all_the_room(app):
    async with driving(app, (80, 24)) as user:
        await go_to_call(user, 1)
        assert "check_9(" not in user.screen()
        await user.press("tab")
        assert "check_9(" in user.screen()
        await user.press("escape")
        assert "Timeline" in user.screen()
        await user.press("escape")
        assert user.pane.session is None


@app_test
async def test_on_a_small_screen_the_map_has_all_the_room_until_tab(app):
    async with driving(app, (80, 24)) as user:
        await user.press("3")
        assert "routes.py" in listed(user)
        assert "no sign of being seen" not in user.screen()
        await user.press("tab")
        assert "no sign of being seen 4" in detail(user)
        await user.press("escape")
        assert "routes.py" in listed(user)


@app_test
async def test_on_a_small_screen_a_long_note_is_whole(engine, home, root):
    async with driving(app_on(engine, misled(root).write(home)), (60, 24)) as user:
        note = " ".join(user.pane.session.review.row.details)
        assert detail(user).count(note[:30]) == 1
        assert "…" not in detail(user)
        await user.press("tab")
        assert note in detail(user)


@app_test
async def test_a_long_command_and_a_long_match_wrap(engine, home, root):
    line = "total = " + " + ".join(f"price_{n}" for n in range(12))
    (root / "shop/long.py").write_text(line + "\n")
    command = "python -m pytest jobs shop --maxfail 1 --durations 10 --no-header --quiet"
    log = Log(root, "Go").greps("price_3").calls("Bash", "ok", command=command)
    async with driving(app_on(engine, log.write(home))) as user:
        await go_to_call(user, 1)
        assert line in detail(user).replace("↪ ", "")
        assert all(word in listed(user).split() for word in command.split())


@app_test
async def test_a_short_reply_stands_among_the_calls_around_it(engine, home, root):
    log = Log(root, "Go").calls("Bash", "built", command="make").greps("no_such_name")
    async with driving(app_on(engine, log.says("It is new.").write(home))) as user:
        await go_to_call(user, 2)
        assert "call 1 $ make built Call 2 Grep" in detail(user)
        assert "No matches found" in detail(user)
        assert "agent It is new." in detail(user)


@app_test
async def test_a_file_is_not_known_both_on_the_map_and_on_its_page(engine, home, root):
    (root / "AGENTS.md").write_text("Run the tests first.\n")
    async with driving(app_on(engine, renaming(root).write(home))) as user:
        await user.press("3")
        await user.click("AGENTS.md")
        assert selected(user).startswith("AGENTS.md ????")
        assert detail(user).startswith("AGENTS.md not known")


@app_test
async def test_a_change_opens_at_its_own_lines_and_a_deep_path_keeps_its_name(engine, home, root):
    deep = "shop/services/payments/providers/legacy/gateways/nightly_refunds.py"
    (root / deep).parent.mkdir(parents=True)
    (root / deep).write_text("from shop.fees import fee_of\n\nfee_of(1)\n")
    old = "RATE = 1\n" + "\n" * 60 + "def fee_of(order):\n    return 0\n"
    (root / "shop/fees.py").write_text(old)
    commit_all(root, -60)
    new = "import math\n" + old.replace("fee_of", "charge_of")
    log = Log(root, "Rename fee_of").edits("shop/fees.py", old, new).says("It is renamed.")
    async with driving(app_on(engine, log.write(home))) as user:
        assert "left behind a use at …/nightly_refunds.py:1" in listed(user)
        while "fee_of → charge_of" not in selected(user):
            await user.press("down")
        assert "+ def charge_of(order):" in detail(user)
        assert user.pane.session.detail.view.place.line == 63
        await user.press("2", "end")
        assert "+ import math" in detail(user)
        assert "updated successfully" not in detail(user)

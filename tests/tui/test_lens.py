"""The explorer under a lens. The session here is made up: at call N, the file has N + 4 lines."""

import pytest

from grepglass.search import Engine, ErrorKind, GrepglassError
from grepglass.tui.lens import Lens
from grepglass.tui.marks import Mark
from grepglass.tui.messages import LensChanged
from grepglass.tui.results import marking

from support.app import app_test, running
from support.trees import numbered, write_tree

MARKS = {1: Mark.IN_CONTEXT, 2: Mark.WRITTEN, 3: Mark.FORGOTTEN, 4: Mark.UNKNOWN}


def mark_of(path, line):
    if path != "a.py":
        return Mark.NEVER
    return MARKS.get(line, Mark.NEVER) if line else Mark.IN_CONTEXT


async def open_lens(user, folder):
    def open_engine(call):
        if call < 1:
            raise GrepglassError(ErrorKind.MISSING, "its commit is gone")
        files = {"a.py": numbered("refund({})", call + 4), ".hook.py": "refund(0)\n"}
        return Engine(write_tree(folder / f"call-{call}", files))

    def move_to(call):
        lens = Lens(
            "Rename refund",
            f"before call {call} of 9",
            lambda cancel: open_engine(call),
            mark_of,
            step=lambda step: move_to(call + step),
            leave=lambda: user.pane.post_message(LensChanged(None)),
        )
        user.pane.post_message(LensChanged(lens))

    move_to(1)
    await user.settle()


@pytest.mark.ripgrep
@app_test
async def test_rows_and_lines_are_marked_and_one_key_keeps_what_was_never_seen(shop, home):
    async with running(shop) as user:
        await open_lens(user, home)
        await user.type("refund")
        assert "complete 5 of 5 │ hidden 1 │ saw 3 of 6, 1 not known" in user.screen()
        for number, symbol in enumerate("█✎▒?·", 1):
            assert f"{symbol}   {number}  refund({number})" in user.screen()
            assert f"{number} {symbol} refund({number})" in user.screen()
        await user.press("ctrl+g")
        assert [row.line for row in user.pane.results.result_layout.reply.rows] == [5]
        assert "1  in dotfiles" in user.screen()
        assert "complete 5 of 5 │ hidden 1 │ saw 3 of 6" in user.screen()
        await user.go("find")
        await user.type("*.py")
        assert "█ a.py" in user.screen()
        assert "saw 1 of 2" in user.screen()


@pytest.mark.ripgrep
@app_test
async def test_keys_step_the_call_from_any_pane_and_one_key_leaves(shop, home):
    async with running(shop) as user:
        await user.type("refund")
        own_reply = user.pane.reply
        await open_lens(user, home)
        await user.press("enter", "j", "shift+right", "shift+right")
        assert (user.viewer.row.line, user.viewer.view.length) == (2, 7)
        assert "Rename refund" in user.lines()[1]
        assert "before call 3 of 9" in user.lines()[1]
        assert "saw 3 of 8" in user.screen()
        await user.go("find")
        await user.press("shift+left", "f8")
        assert "saw 3 of 7" in user.screen()
        await user.press("ctrl+l")
        assert "Rename refund" not in user.screen()
        assert "saw" not in user.screen()
        assert user.pane.reply.rows == own_reply.rows


@app_test
async def test_files_that_cannot_be_had_show_no_other_moments_results(shop, home):
    async with running(shop) as user:
        await open_lens(user, home)
        await user.type("refund")
        await user.press("shift+left")
        await user.type("refun")
        assert "its commit is gone" in user.screen()
        assert user.pane.reply is None
        await user.press("shift+right")
        assert "saw 3 of 6" in user.screen()


@pytest.mark.ripgrep
@app_test
async def test_hidden_results_that_were_not_checked_are_counted_apart(shop, home, monkeypatch):
    monkeypatch.setattr(marking, "_MOST_HIDDEN_ROWS", 1)
    async with running(shop, size=(140, 36)) as user:
        await open_lens(user, home)
        await user.type("refund")
        await user.fill("limit", "2")
        assert "saw 2 of 3, 3 more not checked" in user.screen()


@app_test
async def test_a_file_opened_by_name_is_the_sessions_and_its_copy_is_never_edited(shop, home):
    async with running(shop, tab="sessions") as user:
        await open_lens(user, home)
        await user.choose("ctrl+d", "a.py")
        assert "2 ✎ refund(2)" in user.screen()
        await user.press("ctrl+o")
        assert "a.py is not in the session's folder" in user.notifications()


@app_test
async def test_a_file_opened_by_name_follows_the_call(shop, home):
    async with running(shop) as user:
        await open_lens(user, home)
        await user.choose("ctrl+d", "a.py")
        await user.press("shift+right")
        assert "6 · refund(6)" in user.screen()
        await user.press("ctrl+l")
        assert not user.viewer.is_on_screen


@pytest.mark.ripgrep
def test_the_look_of_a_lens(root_matches, shop, home):
    async def script(user):
        await open_lens(user, home)
        await user.type("refund")
        assert "saw 3 of 6" in user.screen()

    assert root_matches(shop, script, (120, 24))

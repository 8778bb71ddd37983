import re

import pytest
from textual import events

from grepglass.search import Row
from grepglass.search.settings import load_settings

from support.app import app_test, running
from support.bundles import pdf_bytes
from support.trees import numbered


async def show(user, row):
    user.pane.show_file(row)
    await user.settle()


def viewer_rows(user):
    region = user.viewer.view.region
    rows = user.lines()[region.y : region.bottom]
    return [row[region.x : region.right - 1].rstrip() for row in rows]


@app_test
async def test_pages_turn_and_the_cursor_jumps_to_a_line_or_a_page(tree):
    # 64 bytes a line, so 800 lines a page.
    async with running(tree({"a.txt": numbered("line {:<58}", 2000)})) as user:
        await user.type("line 1 ")
        await user.press("enter", "n")
        assert user.viewer.row.line == 801
        assert "page 2 of 3" in user.screen()
        assert "the agent's page ends here; next page 2" in user.screen()
        await user.press("up")
        assert user.viewer.row.line == 800
        for where, line in {
            "p3": 1601,
            "1,234": 1234,
            "99999": 2000,
            "p9": 2000,
            "x": 2000,
        }.items():
            await user.choose("g", where)
            assert user.viewer.row.line == line
        assert "a.txt has no page 9" in user.notifications()
        assert "'x' is not a line" in user.notifications()
        await user.press("N", "N")
        assert user.viewer.row.line == 801


@app_test
async def test_the_pages_are_those_of_the_profiles_read_tool(tree):
    async with running(tree({"a.txt": numbered("{}", 4500)}), profile="pi") as user:
        await show(user, Row("a.txt", 2000))
        assert "page 1 of 3" in user.screen()
        assert "the agent's page ends here; next offset 2001" in user.screen()


@app_test
async def test_a_match_far_along_a_line_is_in_view_whether_lines_wrap_or_not(tree):
    root = tree({"near.txt": "x" * 300 + " wanted\n", "very_far.txt": "x" * 90_000 + " wanted\n"})
    async with running(root) as user:
        await user.type("wanted")
        for keys in ((), ("down",), ("enter", "w"), ("escape", "up")):
            await user.press(*keys)
            assert "wanted" in "".join(row[7:] for row in viewer_rows(user))
        assert viewer_rows(user)[0].startswith("▶  1   …x")


@app_test
async def test_long_lines_wrap_whole_or_are_cut_with_a_mark_and_the_choice_is_kept(tree):
    words = [f"word{number}" for number in range(30)]
    async with running(tree({"a.txt": "    " + " ".join(words) + "\nshort hit\n"})) as user:
        await user.type("hit")
        shown = " ".join(viewer_rows(user)).replace("↪", "").split()
        assert shown == ["1", *words, "▶", "2", "short", "hit"]
        await user.press("enter", "w")
        first, second, *_ = viewer_rows(user)
        assert first.endswith("…")
        assert second.endswith("short hit")
    assert load_settings().wrap is False


@app_test
async def test_a_long_line_breaks_at_punctuation_rather_than_within_a_name(tree):
    names = [f"attribute{number}" for number in range(20)]
    async with running(tree({"a.py": f"hit = {'.'.join(names)}\n"})) as user:
        await user.type("hit")
        assert "↪" in viewer_rows(user)[1]
        assert re.findall(r"attribute\d+", " ".join(viewer_rows(user))) == names


@app_test
async def test_a_result_lands_near_the_top_however_lines_wrap_and_after_the_viewer_was_away(tree):
    async with running(tree({"a.txt": numbered("pad " * 40 + "end{}", 180)})) as user:
        for pattern in ("end90$", "absent", "end120$"):
            await user.type(pattern)
        rows = viewer_rows(user)
        cursor = next(index for index, row in enumerate(rows) if row.startswith("▶"))
        assert 0 < cursor <= len(rows) // 3


@app_test
async def test_j_k_and_capital_g_move_and_the_last_wrapped_line_can_be_read(tree):
    async with running(tree({"a.txt": numbered("start " + "pad " * 40 + "end{}", 450)})) as user:
        await user.type("end1$")
        await user.press("enter", "j", "j", "k")
        assert user.viewer.row.line == 2
        for _ in range(12):
            await user.press("j")
            assert any(row.endswith(f"end{user.viewer.row.line}") for row in viewer_rows(user))
        await user.press("G")
        assert user.viewer.row.line == 450
        assert any(row.endswith("end450") for row in viewer_rows(user))
        await user.click("end449")
        assert user.viewer.row.line == 449


@app_test
async def test_slash_searches_the_file_and_n_goes_round_its_matches(tree):
    lines = ["filler"] * 900
    lines[0], lines[9], lines[499], lines[899] = "top", "a[b]", "A[b]", "a[b] a[b]"
    async with running(tree({"a.txt": "\n".join(lines)})) as user:
        await user.type("top")
        await user.press("enter")
        await user.choose("slash", "a[b]")
        assert "1 of 3 lines, as text" in user.screen()
        visited = [user.viewer.row.line]
        for key in "nnnN":
            await user.press(key)
            visited.append(user.viewer.row.line)
        assert visited == [10, 500, 900, 10, 900]
        await user.choose("slash", "A[b]")
        assert (user.viewer.row.line, "1 of 1 line" in user.screen()) == (500, True)
        await user.choose("slash", "absent")
        assert "no match" in user.screen()
        await user.press("escape")
        assert user.viewer.view.has_focus
        assert "no match" not in user.screen()
        assert user.pane.form.args == {"pattern": "top"}


@app_test
async def test_an_empty_viewer_takes_no_space_and_the_split_can_be_dragged(shop):
    async with running(shop) as user:
        assert user.pane.size.width == 120
        await user.type("def handle_")
        assert user.pane.size.width == 60
        await user.pilot.mouse_down(offset=(60, 10))
        await user.pilot.hover(offset=(84, 10))
        await user.pilot.mouse_up(offset=(84, 10))
        await user.settle()
        assert user.pane.size.width == 84
    async with running(shop) as user:
        await user.type("def handle_")
        assert user.pane.size.width == 84


@app_test
async def test_each_kind_of_file_opens_or_says_why_not(tree):
    files = {
        "a.bin": b"\0\1",
        "empty.txt": "",
        "a.pdf": pdf_bytes(["one"], ["two"]),
        "a.txt": "old\n",
    }
    root = tree(files)
    async with running(root) as user:
        for row, words in {
            ("a.bin",): "a binary file",
            ("empty.txt",): "empty.txt is empty",
            ("a.pdf", 99): "PDF page 2",
            ("a.txt", 1): "1   old",
        }.items():
            await show(user, Row(*row))
            assert words in user.screen()
        (root / "a.txt").write_text("edited\n")
        await show(user, Row("a.txt", 1))
        assert "1   edited" in user.screen()


@app_test
async def test_a_regex_typed_straight_after_enter_and_slash_is_searched_for(tree):
    async with running(tree({"a.txt": numbered("item {}", 30)})) as user:
        await user.type("item 1$")
        for key in ("enter", "slash", *"m 2.", "enter"):
            user.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await user.settle()
        assert user.pane.form.args == {"pattern": "item 1$"}
        assert (user.viewer.row.line, user.viewer.search_bar.field.text) == (20, "m 2.")
        assert "1 of 10 lines, as a regex" in user.screen()


@app_test
async def test_a_regex_that_would_never_end_is_given_up(tree):
    async with running(tree({"a.txt": "a" * 80 + "!\n"})) as user:
        await user.type("!")
        await user.press("enter")
        await user.choose("slash", "(a|aa)+$")
        assert "the regex is too slow" in user.screen()


@app_test
async def test_coloured_lines_that_are_indented_with_tabs_wrap_whole(tree):
    words = ['"one",', "\t", *(f"word{number}," for number in range(6)), "last)"]
    async with running(tree({"a.go": f"func a() {{\n\t\t\t\tf({' '.join(words)}\n}}\n"})) as user:
        await user.type("func")
        shown = " ".join(viewer_rows(user))
        assert "…" not in shown
        assert all(word.strip() in shown for word in words)


@app_test
async def test_lines_are_selected_by_key_or_mouse_and_copied_as_the_file_has_them(tree):
    async with running(tree({"a.txt": numbered("\tline {}", 9)})) as user:
        await user.type("line 2")
        await user.press("enter", "v", "j", "y")
        assert user.app.clipboard == "\tline 2\n\tline 3\n"
        await user.press("shift+up", "shift+up", "ctrl+y")
        assert user.app.clipboard == "\tline 1\n\tline 2\n\tline 3\n"
        x, y = user.viewer.view.region.offset
        await user.pilot.mouse_down(offset=(x + 9, y + 6))
        user.app.post_message(events.MouseMove(None, x + 9, y + 7, 0, 1, 1, False, False, False))
        await user.press("y")
        assert user.app.clipboard == "\tline 7\n\tline 8\n"
        await user.press("y")
        assert user.app.clipboard == "a.txt:8"


@app_test
async def test_the_viewer_can_take_the_whole_screen(shop):
    async with running(shop) as user:
        await user.type("handle_login")
        await user.press("ctrl+f")
        assert user.viewer.region.width == 120
        await user.press("escape", "x")
        assert (user.viewer.region.width, user.pane.form.main.text) == (0, "handle_loginx")


@pytest.mark.ripgrep
@app_test
async def test_a_small_screen_gives_the_viewer_only_the_rows_that_the_results_leave(shop):
    async with running(shop, size=(80, 24)) as user:
        await user.type("handle_login")
        assert user.viewer.region.height >= 10
        await user.type("def handle_")
        assert sum("def handle_" in line for line in user.lines()[3:]) >= 12
        await user.press("enter")
        assert user.viewer.region.height >= 20

import json
import os

import pytest

from grepglass.search import Call, Engine, Row
from grepglass.search.model import Backend, Reply
from grepglass.tui.messages import OpenCall

from support.app import app_test, running
from support.trees import Link, numbered, write_tree


@app_test
async def test_a_hidden_match_opens_in_the_viewer_and_why_brings_it_above_the_line(shop):
    async with running(shop) as user:
        await user.type("handle_login")
        assert "complete 1 of 1 │ hidden 1" in user.screen()
        await user.press("ctrl+n", "enter", "down")
        assert "build/auth.py:18  def handle_login" in user.selected()[0]
        assert user.viewer.row == Row("build/auth.py", 18)
        await user.press("f4")
        assert "NOT SEEN: ignored" in user.screen()
        await user.press("enter")
        assert user.pane.results.entry.path == "build/auth.py"


@app_test
async def test_keys_typed_in_a_burst_give_the_last_patterns_answer(shop):
    async with running(shop) as user:
        for key in ("z", "ctrl+u", *"rex", "backspace", *"fnd", "left", "left", "u", "end"):
            user.app.simulate_key(key)
        await user.settle()
        assert user.pane.reply.call == Call("grep", {"pattern": "refund"})
        await user.press("ctrl+u")
        assert user.pane.reply is None
        assert "Above the line is what the agent gets" in user.screen()


@app_test
async def test_a_huge_group_pages_in_only_the_rows_in_view(tree):
    async with running(tree({"big.txt": numbered("hit {}", 200_000)})) as user:
        await user.type("hit")
        assert "CAPPED 100 of 200,000 │ hidden 199,900" in user.screen()
        await user.click("past the cap")
        await user.press("end")
        assert "big.txt:200000  hit 200000" in user.selected()[0]
        assert "▾ 199,900  past the cap of 100" in user.screen()
        assert sum(map(len, user.pane.results._pages.values())) <= 300
        await user.press("left")
        assert "▶ ▸ 199,900" in user.screen()


@app_test
async def test_a_pattern_that_cannot_be_read_is_offered_as_plain_text(shop):
    async with running(shop) as user:
        await user.type("handle_logout(")
        assert "The pattern cannot be read" in user.screen()
        assert "↳ 1 line as plain text" in user.selected()[0]
        await user.press("enter")
        assert "complete 1 of 1" in user.screen()


@app_test
async def test_an_empty_result_offers_the_call_that_finds_something(shop):
    async with running(shop) as user:
        await user.type("HANDLE_LOGOUT")
        assert "↳ 1 line if case is ignored" in user.selected()[0]
        assert "Enter try it" in user.screen()
        assert "Looked at" not in user.screen()
        await user.press("enter")
        assert user.pane.form.args == {"pattern": "HANDLE_LOGOUT", "ignore_case": True}
        assert "complete 1 of 1" in user.screen()


@pytest.mark.ripgrep
@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
@app_test
async def test_a_search_that_nothing_would_mend_says_where_it_looked(tree, size):
    files = {"src/a.py": "a\n", "src/b.py": "b\n", "src/.env": "c\n", "top.py": "d\n"}
    async with running(tree(files), size) as user:
        await user.type("absent")
        await user.fill("path", "src")
        await user.press("escape")
        words = user.words()
        assert "Searched for absent as a regex, matching case Looked at 2 files in src" in words
        assert "Left out 1 file in dotfiles We searched those too" in words
        assert "Still nothing if case is ignored, outside the path" in words
        assert "See the command that ran" in words
        assert user.lines()[-1].startswith(" F4 why")
        await user.type("a")
        assert "Looked at" not in user.screen()


@app_test
async def test_bad_input_is_named_and_the_app_carries_on(tree):
    root = tree({"a.txt": "hit\n", "loop": Link("loop")})
    os.mkfifo(root / "pipe")
    async with running(root, size=(200, 50)) as user:
        await user.type("hit[")
        assert "The pattern cannot be read" in user.screen()
        assert "FAILED │ hidden unknown" in user.screen()
        await user.type('{"tool": "grep", "args": ')
        assert "not valid JSON" in user.screen()
        await user.type("hit")
        causes = {"gone": "no such file", "pipe": "FIFO", "loop": "loop", "..": "outside the"}
        for path, cause in causes.items():
            await user.fill("path", path)
            assert cause in user.pane.reply.error.message
            assert user.pane.reply.error.message in user.screen()
        await user.fill("path", ".")
        await user.fill("limit", "many")
        assert "limit must be of type integer, not 'many'" in user.screen()
        await user.fill("limit", "5")
        assert "complete 1 of 1" in user.screen()


@app_test
async def test_a_file_that_vanishes_is_said_to_be_gone(tree):
    root = tree({"a.txt": "hit\n", "b.txt": "hit\n", ".c.txt": "hit\n"})
    async with running(root, backend="python") as user:
        await user.type("hit")
        (root / "b.txt").unlink()
        (root / ".c.txt").unlink()
        await user.press("down")
        assert "b.txt: no such file or folder" in user.screen()
        await user.press("down", "enter")
        assert "no longer there" in user.screen()


@app_test
async def test_markup_control_codes_and_names_that_are_not_utf8_show_as_text(tree):
    text = "hit [/x] [bold]list[int] \x1b[2J\x07\n"
    root = tree({"[red]a\x1b.txt": text, os.fsdecode(b"caf\xe9.txt"): text})
    async with running(root) as user:
        await user.type("hit|\\[/x\x1b")
        assert user.pane.reply.call.args["pattern"] == "hit|\\[/x\x1b"
        for key in ("down", "f3", "f6"):
            assert "hit [/x] [bold]list[int] ␛[2J␇" in user.screen()
            assert "[red]a␛.txt" in user.screen()
            assert "caf\ufffd.txt" in user.screen()
            await user.press(key)
            assert user.screen().replace("\n", "").isprintable()


@pytest.mark.ripgrep
@app_test
async def test_a_profile_takes_over_the_values_in_its_own_arguments(shop):
    async with running(shop, size=(80, 24)) as user:
        await user.type("def handle_")
        await user.fill("glob", "*.py")
        await user.fill("limit", "7")
        await user.choose("f2", "opencode")
        assert user.pane.reply.call.args == {"pattern": "def handle_", "include": "*.py"}
        assert "grep has no limit argument" in user.screen()
        await user.choose("f2", "codex")
        assert "rg -n -g '*.py' 'def handle_' . | head -n 7" in user.screen()
        await user.choose("f2", "claude-code")
        assert user.pane.form.args["head_limit"] == user.pane.reply.shown == 7
        assert "glob *.py" in user.screen()
        await user.press("tab")
        assert all(param.name in user.screen() for param in user.pane.call_fields.params[1:])


@pytest.mark.ripgrep
@app_test
async def test_a_command_line_or_a_pasted_call_runs_as_it_is(shop):
    async with running(shop) as user:
        await user.type("rg -n 'def handle_' shop/views.py | head -n 5")
        assert "CAPPED 5 of 128" in user.screen()
        await user.choose("f2", "codex")
        assert user.pane.reply.call.args == {"cmd": "rg -n 'def handle_' shop/views.py | head -n 5"}
        await user.choose("f2", "default")
        call = {"tool": "read_file", "args": {"path": "shop/auth.py", "offset": 3, "limit": 2}}
        await user.type(json.dumps(call, indent=2))
        assert user.viewer.location.seen == [(3, 4)]
        assert "3 █ import hashlib" in user.screen()


@app_test
async def test_another_backend_can_be_picked_and_given_up(shop):
    async with running(shop) as user:
        await user.type("handle_login")
        own = user.pane.reply.backend
        await user.choose("ctrl+b", "python")
        assert "Python re │ complete 1 of 1" in user.screen()
        await user.choose("ctrl+b", "own")
        assert user.pane.reply.backend == own


@app_test
async def test_the_shell_can_be_chosen_and_lasts_through_a_change_of_profile(shop):
    async with running(shop) as user:
        await user.type("grep -rn --include=*.py handle_logout shop")
        assert "complete 1 of 1" in user.screen()
        await user.choose("ctrl+b", "zsh")
        assert "no matches found: --include=*.py" in user.pane.reply.text
        await user.choose("f2", "codex")
        assert "zsh ▾" in user.lines()[0]
        assert "no matches found: --include=*.py" in user.pane.reply.text


@app_test
async def test_a_ready_made_reply_from_other_roots_is_shown_until_it_is_run(shop, tmp_path):
    other = Engine(write_tree(tmp_path / "other", {"x.txt": "new\nnew\n"}))
    call = Call("grep", {"pattern": "new"})
    logged = Reply(call, "default", "x.txt:1:new", Backend("a log"), rows=(Row("x.txt", 1, "new"),))
    async with running(shop) as user:
        user.pane.post_message(OpenCall(other, call, logged, "As logged."))
        await user.settle()
        assert "As logged." in user.screen()
        assert "a log │ 1 of unknown │ hidden unknown" in user.screen()
        await user.press("f5")
        assert "complete 2 of 2" in user.screen()
        await user.click("↩ back")
        assert "~/shop" in user.lines()[0]


@app_test
async def test_the_viewer_is_beside_a_long_list_and_below_a_short_one(shop):
    async with running(shop, size=(120, 36)) as user:
        await user.type("def handle_")
        assert user.viewer.region.x == 60
        await user.type("login")
        assert (user.viewer.region.x, user.viewer.region.width) == (0, 120)
        assert user.viewer.region.height > 20
        await user.press("tab")
        assert user.pane.results.size.height >= user.pane.results.length


@pytest.mark.ripgrep
@app_test
async def test_with_nothing_to_list_the_pane_shows_the_agents_text_and_what_to_try(shop):
    async with running(shop) as user:
        await user.type("no_such_name")
        assert user.pane.reply.text in user.screen()
        assert "Ask why it missed" in user.screen()
        await user.fill("pattern", "handle_login")
        assert "Ask why it missed" not in user.screen()


@app_test
async def test_a_match_deep_in_a_file_has_the_lines_after_it_in_view(tree):
    async with running(tree({"a.py": numbered("line_{}_of_many", 5000)})) as user:
        await user.type("line_2_of")
        last_of_a_page = user.viewer.view.file.page(2).first_line - 1
    async with running(user.pane.engine.roots.cwd) as user:
        await user.type(f"line_{last_of_a_page}_of")
        assert f"line_{last_of_a_page + 5}_of" in user.screen()


@app_test
async def test_the_viewer_shows_what_a_suggested_call_would_find(shop):
    async with running(shop) as user:
        await user.type("HANDLE_login")
        assert "if case is ignored" in user.screen()
        assert "def handle_login(request):" in user.screen()
